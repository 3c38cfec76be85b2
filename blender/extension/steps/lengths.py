"""Lengths for imported bones. glTF and FBX store none, so Blender's importers guess."""

import bpy
from bpy.types import Object
from mathutils import Matrix

from ..scene import bones, models, objects, space
from ..scene.messages import Refusal

# The cosine within which a bone must already point at its true end.
ALONG = 0.5


def fit_lengths(armature: Object) -> str:
    """No bone is turned, so poses and clips mean what they did."""
    objects.require_editable_bones(armature)
    character = models.Character(armature, use_tails=False)
    if not character.meshes:
        raise Refusal(f"No mesh follows '{armature.name}'", "bind one to it first")
    if not bones.point_along(character.bones):
        raise Refusal(f"The bones of '{armature.name}' point sideways", "import it with automatic bone orientation")
    ends = space.moved(character.from_library, character.model.joint_tails)
    lengths = {
        bone.name: space.length(end - bone.head)
        for bone, end in zip(character.bones, ends, strict=True)
        if space.unit(end - bone.head) @ space.unit(bone.tail - bone.head) > ALONG
        and not any(child.use_connect for child in armature.data.bones[bone.name].children)
    }

    # An object hangs from its bone's tail, and must not move with it.
    for child in armature.children:
        bone = armature.data.bones.get(child.parent_bone)
        if child.parent_type == "BONE" and bone and bone.name in lengths and not bone.use_relative_parent:
            shift = Matrix.Translation((0, bone.length - lengths[bone.name], 0))
            child.matrix_parent_inverse = shift @ child.matrix_parent_inverse
    with objects.editing_bones(armature) as edit_bones:
        for name, length in lengths.items():
            edit_bones[name].length = length
    bpy.context.view_layer.update()
    return f"Measured {len(lengths)} bones"
