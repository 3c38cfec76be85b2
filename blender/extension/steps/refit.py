"""The fit again, with the bones that the user has moved as its markers."""

from dataclasses import replace

import numpy as np
from bpy.types import Object

from ..controls import layout, lifecycle
from ..scene import bones, models, objects, records, space, vertex_groups
from ..scene.bones import Bone
from ..scene.messages import Refusal, warn
from ..scene.space import Array
from . import bind, fitting
from .fitting import Record


def refit(armature: Object) -> str:
    objects.require_editable_bones(armature)
    record = Record(**records.read(armature, fitting.RECORD))
    meshes = [mesh for mesh in objects.meshes_of(armature) if models.has_faces(mesh)]
    if not meshes:
        raise Refusal(f"No mesh follows '{armature.name}'", "bind one to it first")
    objects.require_local(meshes)
    controls = layout.read(armature) if layout.exists(armature) else None

    before = bones.read(armature)
    own = _bones_of_joints(armature, before, record)
    moved = {joint for joint, bone in own.items() if _differs(bone, bone.head, record.heads[joint])}
    marker_of = record.markers or {joint: joint for joint in own}
    record.pinned = sorted({*moved, *record.pinned} & own.keys() & marker_of.keys())
    to_library = space.to_library(armature)
    markers = {marker_of[joint]: space.moved(to_library, own[joint].head).tolist() for joint in record.pinned}
    fit = fitting.fit(meshes, to_library, {**record.options, "markers": markers or None})

    names = {bone.name: own[bone.name].name for bone in fit.bones if bone.name in own}
    taken = {bone.name for bone in before}
    names |= {bone.name: bone.name for bone in fit.bones if bone.name not in {*record.heads, *taken}}
    after, is_edited = _merged(before, own, fit.bones, names, record)
    if is_edited or any(vertex_groups.locked(mesh, list(names.values())) for mesh in meshes):
        joints = bones.deforming(after)
        if not joints:
            raise Refusal(f"'{armature.name}' has no bone that deforms", "turn on Deform in the bones' properties")
        options = {key: value for key, value in record.options.items() if key in ("falloff", "max_influences")}
        weights = bind.solve(meshes, armature, joints, True, options)
    else:
        joints, weights = [replace(bone, name=names[bone.name]) for bone in fit.bones], fit.weights

    if controls:
        lifecycle.strip(armature, controls)
    fitting.place(armature, after, {name: joint for joint, name in names.items()})
    record.store(armature, fit.bones)
    bind.store(weights, joints)
    if controls:
        try:
            lifecycle.add(armature)
        except Refusal as refusal:
            warn(f"The control rig was not made again. {refusal}")
    return f"{fit.summary()}. Pinned bones: {len(record.pinned)}"


def _bones_of_joints(armature: Object, found: list[Bone], record: Record) -> dict[str, Bone]:
    """A duplicated bone has its original's mark. The one that kept the name, or else the first, is the joint."""
    own: dict[str, Bone] = {}
    for bone in found:
        joint = armature.data.bones[bone.name].get(fitting.JOINT)
        if joint in record.heads and (joint not in own or bone.name == joint):
            own[joint] = bone
    return own


def _differs(bone: Bone, point: Array, recorded: list[float]) -> bool:
    return space.length(point - np.array(recorded)) > fitting.SAME * space.length(bone.tail - bone.head)


def _merged(
    before: list[Bone], own: dict[str, Bone], fitted: list[Bone], names: dict[str, str], record: Record
) -> tuple[list[Bone], bool]:
    """The armature's bones at the fit's places, and whether they differ from the fit in more than their names.

    Deleted bones stay deleted. Added bones, parents, Deform flags and the moved tails of last bones stay too.
    """
    after = {bone.name: bone for bone in before}
    parents = {bone.name: bone.parent for bone in fitted}
    inner = {bone.parent for bone in before}
    is_edited = len(names) != len(fitted)
    for bone in (each for each in fitted if each.name in names):
        parent = bone.parent
        while parent and parent not in names:
            parent = parents[parent]
        new = replace(bone, name=names[bone.name], parent=names[parent] if parent else None)
        if old := own.get(bone.name):
            keeps_tail = old.name not in inner and _differs(old, old.tail, record.tails[bone.name])
            is_edited |= keeps_tail or old.parent != new.parent or not old.deforms
            new = replace(new, parent=old.parent, deforms=old.deforms, tail=old.tail if keeps_tail else new.tail)
        after[new.name] = new
    is_edited |= any(bone.deforms and bone.name not in names.values() for bone in before)
    return bones.parents_first(list(after.values())), is_edited
