"""A new armature for bare meshes."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..scene import models, objects, space, vertex_groups
from ..scene.messages import Refusal
from . import bind, fitting


def rig(meshes: list[Object], replace: bool, options: dict[str, Any]) -> str:
    objects.require_local(meshes)
    models.require_faces(meshes)
    old = {mesh: armature for mesh in meshes if (armature := objects.armature_of(mesh))}
    for mesh, armature in () if replace else old.items():
        raise Refusal(f"'{mesh.name}' already follows '{armature.name}'", "use Refit or Bind, or turn on Replace")
    # A model is mirrored about its origin, and an armature at the same place can be edited with X-Axis Mirror.
    main = max(meshes, key=lambda mesh: len(mesh.data.vertices))
    place = np.eye(4)
    place[:3, 3] = main.matrix_world.translation
    to_library = space.world_to_library() @ place
    fit = fitting.fit(meshes, to_library, options)
    names = [bone.name for bone in fit.bones]
    for mesh in () if replace else meshes:
        if taken := next((name for name in names if name in mesh.vertex_groups), None):
            raise Refusal(f"'{mesh.name}' has a vertex group '{taken}'", "rename it, or turn on Replace")
    record = fitting.Record(options, fitting.markers(fit, meshes, to_library, options))

    armature = _new_armature(main, meshes, list(old.values()))
    fitting.place(armature, fit.bones, {name: name for name in names})
    record.store(armature, fit.bones)
    bind.store(fit.weights, fit.bones)
    for mesh, replaced in old.items():
        vertex_groups.remove(mesh, {bone.name for bone in replaced.data.bones if bone.use_deform} - set(names))
    objects.attach(meshes, armature)
    return fit.summary()


def _new_armature(main: Object, meshes: list[Object], replaced: list[Object]) -> Object:
    """It takes the main mesh's place in the scene: its collection, and its parent."""
    name = f"{main.name} Rig"
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    armature.location = main.matrix_world.translation
    armature.show_in_front = True
    collection = next((each for each in main.users_collection if each.is_editable), bpy.context.scene.collection)
    collection.objects.link(armature)
    bpy.context.view_layer.update()
    if not armature.visible_get():
        bpy.context.scene.collection.objects.link(armature)
    parent = main.parent
    while parent in meshes or parent in replaced:
        parent = parent.parent
    if parent:
        objects.set_parent(armature, parent)
    bpy.context.view_layer.update()
    return armature
