"""An armature's bones at rest, in its own space."""

from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from . import space
from .space import Array

# The custom property that marks a bone of the control rig.
CONTROL = "autorig_control"
# The cosine within which a bone points at its child.
AIMED = 0.95


@dataclass(frozen=True)
class Bone:
    name: str
    parent: str | None
    head: Array
    tail: Array
    z: Array
    """Roughly its Z axis, which sets its roll."""
    deforms: bool = True


def read(armature: Object) -> list[Bone]:
    """Parents come first. The control rig's bones are left out."""
    found = [bone for bone in armature.data.bones if CONTROL not in bone]
    return parents_first(
        [
            Bone(
                bone.name,
                bone.parent.name if bone.parent and CONTROL not in bone.parent else None,
                np.array(bone.head_local),
                np.array(bone.tail_local),
                np.array(bone.matrix_local)[:3, 2],
                bone.use_deform,
            )
            for bone in found
        ]
    )


def children(bones: list[Bone]) -> dict[str | None, list[Bone]]:
    """Each bone's children by its name, and the top bones under None."""
    below: dict[str | None, list[Bone]] = {None: [], **{bone.name: [] for bone in bones}}
    for bone in bones:
        below[bone.parent].append(bone)
    return below


def parents_first(bones: list[Bone]) -> list[Bone]:
    below = children(bones)
    ordered, waiting = [], below[None][::-1]
    while waiting:
        ordered.append(waiting.pop())
        waiting += below[ordered[-1].name][::-1]
    return ordered


def deforming(bones: list[Bone]) -> list[Bone]:
    """The bones that deform, and those that they hang from."""
    needed: set[str | None] = set()
    for bone in reversed(bones):
        if bone.deforms or bone.name in needed:
            needed |= {bone.name, bone.parent}
    return [bone for bone in bones if bone.name in needed]


def without_strays(bones: list[Bone], box: Array) -> list[Bone]:
    """Leaves out bones far from both the meshes and most other bones, as roots that a converter left at the origin are.

    They would pass for a huge body. `box` has the meshes' corners.
    """
    heads = np.array([bone.head for bone in bones])
    from_others = np.linalg.norm(heads - np.median(heads, axis=0), axis=1)
    from_meshes = np.linalg.norm(heads - heads.clip(box.min(axis=0), box.max(axis=0)), axis=1)
    are_strays = (from_others > 10 * np.median(from_others)) & (from_meshes > space.length(np.ptp(box, axis=0)))
    stand_ins: dict[str | None, str | None] = {None: None}
    for bone, is_stray in zip(bones, are_strays, strict=True):
        stand_ins[bone.name] = stand_ins[bone.parent] if is_stray else bone.name
    return [replace(bone, parent=stand_ins[bone.parent]) for bone in bones if stand_ins[bone.name] == bone.name]


def have_true_tails(bones: list[Bone]) -> bool:
    """glTF and FBX store no lengths, and Blender's importers give each last bone that of its parent."""
    below, lengths = children(bones), {bone.name: space.length(bone.tail - bone.head) for bone in bones}
    ratios = [lengths[bone.name] / lengths[bone.parent] for bone in bones if bone.parent and not below[bone.name]]
    return point_along(bones) and 2 * sum(abs(ratio - 1) < 1e-3 for ratio in ratios) <= len(ratios)


def point_along(bones: list[Bone]) -> bool:
    """An importer that kept another program's axes leaves bones that point past their children."""
    below = children(bones)
    aims = [
        max(space.unit(bone.tail - bone.head) @ space.unit(child.head - bone.head) for child in below[bone.name])
        for bone in bones
        if below[bone.name]
    ]
    return 3 * sum(1 for aim in aims if aim > AIMED) >= len(aims)


def carriers(armature: Object, name: str) -> list[str]:
    """A connected bone cannot leave its parent's tail. These are the bones above it that must move in its place."""
    bone, above = armature.data.bones[name], []
    while bone.use_connect and bone.parent:
        bone = bone.parent
        above.append(bone.name)
    return above
