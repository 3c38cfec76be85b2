"""Poses as arrays.

A bone's *motion* is the matrix that takes what it holds from rest to the pose, in the armature's space. It does not
depend on the bone's axes, so bones that move together have the same one. Its *basis* is its own location, rotation
and scale. Both come as frames × 4 × 4.
"""

from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Euler, Matrix, Quaternion

from . import surfaces
from .space import Array

Frames = dict[str, Array]


def rest(armature: Object, name: str) -> Array:
    return np.array(armature.data.bones[name].matrix_local)


def matrices(evaluated: Object) -> Array:
    """Of all pose bones, in their order."""
    return surfaces.values(evaluated.pose.bones, "matrix", np.float32, 16).reshape(-1, 4, 4).transpose(0, 2, 1)


def motions(armature: Object, posed: Array) -> Frames:
    """`posed` is frames × pose bones × 4 × 4."""
    names = armature.pose.bones.keys()
    return {name: posed[:, place] @ np.linalg.inv(rest(armature, name)) for place, name in enumerate(names)}


def current(armature: Object) -> Frames:
    """The motions of all bones now, with their constraints."""
    position, armature.data.pose_position = armature.data.pose_position, "POSE"
    posed = matrices(armature.evaluated_get(bpy.context.evaluated_depsgraph_get()))
    armature.data.pose_position = position
    return motions(armature, posed[None])


def bases(armature: Object, wanted: Frames, names: Iterable[str]) -> Frames:
    """The bases that give these bones their wanted motions. A bone that is not in `wanted` moves with its parent."""
    found = {}
    for name in names:
        bone, own = armature.data.bones[name], rest(armature, name)
        above = next((wanted[each.name] for each in bone.parent_recursive if each.name in wanted), np.eye(4)[None])
        if bone.use_inherit_rotation and bone.use_local_location and bone.inherit_scale == "FULL":
            found[name] = _inverse(above @ own) @ wanted[name] @ own
        else:
            parent = rest(armature, bone.parent.name) if bone.parent else np.eye(4)
            pairs = zip(*np.broadcast_arrays(wanted[name] @ own, above @ parent), strict=True)
            found[name] = np.array([_basis_by_blender(bone, pose, parent_pose, parent) for pose, parent_pose in pairs])
    return found


def _inverse(frames: Array) -> Array:
    """Clips hide a part by scaling its bone to nothing, and then any basis will do below it."""
    is_flat = np.abs(np.linalg.det(frames)) < 1e-24
    return np.linalg.inv(np.where(is_flat[:, None, None], np.eye(4), frames))


def _basis_by_blender(bone: Any, pose: Array, parent_pose: Array, parent_rest: Array) -> Any:
    return bone.convert_local_to_pose(
        Matrix(pose),
        bone.matrix_local,
        parent_matrix=Matrix(parent_pose),
        parent_matrix_local=Matrix(parent_rest),
        invert=True,
    )


def as_set(armature: Object) -> Frames:
    """The bases of all bones now."""
    return {bone.name: np.array(bone.matrix_basis)[None] for bone in armature.pose.bones}


def apply(armature: Object, pose: Frames) -> None:
    """Gives bones the bases of the first frame."""
    for name, basis in pose.items():
        armature.pose.bones[name].matrix_basis = Matrix(basis[0])


def rotation_property(pose_bone: Any) -> str:
    properties = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
    return properties.get(pose_bone.rotation_mode, "rotation_euler")


def channels(pose_bone: Any, basis: Array) -> dict[str, Array]:
    """Frames × components for its location, rotation and scale. Rotations take the short way from frame to frame."""
    scales = np.linalg.norm(basis[:, :3, :3], axis=1) * np.where(np.linalg.det(basis) < 0, -1, 1)[:, None]
    turns = _quaternions(basis[:, :3, :3] / np.where(scales == 0, 1, scales)[:, None])
    if pose_bone.rotation_mode == "AXIS_ANGLE":
        turns = np.array([(Quaternion(turn).angle, *Quaternion(turn).axis) for turn in turns])
    elif pose_bone.rotation_mode != "QUATERNION":
        eulers = [Euler((0, 0, 0), pose_bone.rotation_mode)]
        for turn in turns:
            eulers.append(Quaternion(turn).to_euler(pose_bone.rotation_mode, eulers[-1]))
        turns = np.array(eulers[1:])
    return {"location": basis[:, :3, 3], rotation_property(pose_bone): turns, "scale": scales}


def _quaternions(rotations: Array) -> Array:
    """W, X, Y, Z by Shepperd's method: each row of `rows` is a multiple of the quaternion, and the longest is used."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = rotations.transpose(1, 2, 0)
    rows = np.array(
        [
            [1 + xx + yy + zz, zy - yz, xz - zx, yx - xy],
            [zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx],
            [xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy],
            [yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz],
        ]
    ).transpose(2, 0, 1)
    turns = rows[np.arange(len(rows)), rows.diagonal(axis1=1, axis2=2).argmax(axis=1)]
    turns /= np.linalg.norm(turns, axis=1, keepdims=True)
    agreement = np.concatenate([turns[:1, 0], (turns[1:] * turns[:-1]).sum(axis=1)])
    return np.asarray(turns * np.where(agreement < 0, -1, 1).cumprod()[:, None])
