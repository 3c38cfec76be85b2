"""What Rig and Refit share: the library's fit as bones, and the record of it."""

from dataclasses import asdict, dataclass, field
from typing import Any

import autorig
import numpy as np
from bpy.types import Object

from ..scene import bones, models, objects, records, space, surfaces
from ..scene.bones import Bone
from ..scene.space import Array
from .bind import Weights, of_meshes

RECORD = "autorig_fit"
# The custom property that holds a bone's name in the fit, so that it may be renamed.
JOINT = "autorig_joint"
# Points that are nearer than this share of a bone's length are the same.
SAME = 1e-3


@dataclass
class Record:
    """The last fit, by its own names of the joints. Positions are in the armature's space."""

    options: dict[str, Any]
    markers: dict[str, str] | None
    """The joints that can be pinned, each with its marker's name. Without it, each joint is its own marker."""
    heads: dict[str, list[float]] = field(default_factory=dict)
    tails: dict[str, list[float]] = field(default_factory=dict)
    pinned: list[str] = field(default_factory=list)

    def store(self, armature: Object, fitted: list[Bone]) -> None:
        self.heads |= {bone.name: bone.head.tolist() for bone in fitted}
        self.tails |= {bone.name: bone.tail.tolist() for bone in fitted}
        records.write(armature, RECORD, asdict(self))


@dataclass(frozen=True)
class Fit:
    bones: list[Bone]
    weights: Weights
    report: autorig.RigReport

    def summary(self) -> str:
        report = self.report
        text = f"Fitted {len(self.bones)} bones ({report.body}), with a confidence of {report.confidence:.0%}"
        return text + (f". Look at {', '.join(report.doubtful)}" if report.doubtful else "")


def fit(meshes: list[Object], to_library: Array, options: dict[str, Any]) -> Fit:
    """`to_library` leads from the armature's space."""
    names = models.plain_names(mesh.name for mesh in meshes)
    given = [
        surfaces.for_library(surfaces.read(mesh), name, space.to_library(mesh))
        for mesh, name in zip(meshes, names, strict=True)
    ]
    model = autorig.from_meshes(given, name=meshes[0].name)
    report = model.rig(**options)

    back, joints = np.linalg.inv(to_library), model.joint_names
    heads, tails = space.moved(back, model.joint_positions), space.moved(back, model.joint_tails)
    rolls = model.joint_matrices[:, :3, 2] @ back[:3, :3].T
    fitted = [
        Bone(name, joints[parent] if parent >= 0 else None, head, tail, z)
        for name, parent, head, tail, z in zip(joints, model.joint_parents, heads, tails, rolls, strict=True)
    ]
    return Fit(fitted, of_meshes(model, meshes), report)


def markers(fitted: Fit, meshes: list[Object], to_library: Array, options: dict[str, Any]) -> dict[str, str] | None:
    """Markers are the joints of a plain fit. A root, and the joints that a naming scheme adds, follow from those."""
    if options["names"] == "humanoid" and not options["root"]:
        return None
    plain = fit(meshes, to_library, options | {"names": "humanoid", "root": False})
    # An IK joint may stand on the joint that it copies, and only one of them has weight.
    loads = sum(np.bincount(at.ravel(), share.ravel(), len(fitted.bones)) for at, share in fitted.weights.values())
    ranked = [fitted.bones[place] for place in np.argsort(-loads, kind="stable")]
    heads = np.array([bone.head for bone in ranked])
    return {ranked[np.linalg.norm(heads - bone.head, axis=1).argmin()].name: bone.name for bone in plain.bones}


def place(armature: Object, placed: list[Bone], joints: dict[str, str]) -> None:
    """Makes the armature's bones these. `joints` has the fit's name for each bone that is of the fit."""
    with objects.editing_bones(armature) as edit_bones:
        names = {bone.name for bone in placed}
        was_connected = {bone.name: bone.use_connect for bone in edit_bones}
        for bone in list(edit_bones):
            bone.use_connect = False
            if bone.name not in names:
                edit_bones.remove(bone)
        for bone in bones.parents_first(placed):
            edited = edit_bones.get(bone.name) or edit_bones.new(bone.name)
            edited.head, edited.tail = bone.head, bone.tail
            edited.align_roll(space.axes(bone.tail - bone.head, bone.z)[:, 2])
            edited.parent = parent = edit_bones[bone.parent] if bone.parent else None
            if bone.name in joints:
                edited[JOINT] = joints[bone.name]
            # What hangs from a top bone stays free, since the hips must be able to leave a root.
            if parent and was_connected.get(bone.name, bool(parent.parent)):
                edited.use_connect = (parent.tail - edited.head).length < SAME * parent.length
