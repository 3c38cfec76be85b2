"""Weights in vertex groups."""

from itertools import pairwise
from typing import Any

import autorig
import numpy as np
from bpy.types import Object

from .space import Array

# Blender takes one weight for many vertices in a call, so weights are rounded to two digits of this base.
BASE = 32
STEPS = BASE * BASE


def read(mesh: Object, joints: dict[str, int]) -> autorig.SparseWeights:
    """The weights of the groups that `joints` names, as they are."""
    joint_of = np.array([joints.get(group.name, -1) for group in mesh.vertex_groups] + [-1])
    vertices = mesh.data.vertices
    found = [
        (index, each.group, each.weight)
        for index, vertex in enumerate(vertices if joint_of.max() >= 0 else [])
        for each in vertex.groups
    ]
    rows, groups, weights = np.array(found).reshape(-1, 3).T
    columns = joint_of[np.minimum(groups.astype(int), len(joint_of) - 1)]
    keep = (columns >= 0) & (weights > 0)
    rows = rows[keep].astype(int)
    slots = np.arange(len(rows)) - np.searchsorted(rows, rows)
    shape = (len(vertices), slots.max(initial=0) + 1)
    indices, values = np.zeros(shape, np.int32), np.zeros(shape, np.float32)
    indices[rows, slots], values[rows, slots] = columns[keep], weights[keep]
    return autorig.SparseWeights(indices, values)


def locked(mesh: Object, names: list[str]) -> list[str]:
    groups = {group.name for group in mesh.vertex_groups if group.lock_weight}
    return [name for name in names if name in groups]


def write(mesh: Object, names: list[str | None], weights: autorig.SparseWeights) -> None:
    """Fills each joint's group, unless its name is None. Locked groups stay, and the others share what is left."""
    kept = locked(mesh, list(filter(None, names)))
    is_free = np.array([name is not None and name not in kept for name in names])
    left = 1 - read(mesh, dict.fromkeys(kept, 0)).values.sum(axis=1) if kept else np.ones(1, np.float32)
    steps = _rounded(weights.values * is_free[weights.indices], left.clip(0))

    groups = {}
    everything = list(range(len(steps)))
    for joint in np.flatnonzero(is_free).tolist():
        if group := mesh.vertex_groups.get(names[joint]):
            group.remove(everything)
        groups[joint] = group or mesh.vertex_groups.new(name=names[joint])

    # A call costs as much as twenty vertices in it, so the two digits of a weight are added one after the other.
    used = np.flatnonzero(steps)
    vertices, joints = used // steps.shape[1], weights.indices.ravel()[used]
    for digits, worth in zip(np.divmod(steps.ravel()[used], BASE), (1 / BASE, 1 / STEPS), strict=True):
        _add(groups, vertices, joints * (BASE + 1) + digits, worth)


def _add(groups: dict[int, Any], vertices: Array, keys: Array, worth: float) -> None:
    """One call for all vertices with the same key, which is a joint and a digit."""
    # In their smallest type, the keys get numpy's radix sort.
    order = np.argsort(keys.astype(np.min_scalar_type(keys.max(initial=0))), kind="stable")
    ends = np.bincount(keys).cumsum().tolist()
    ordered = vertices[order].data
    for key, (start, end) in enumerate(pairwise([0, *ends])):
        joint, digit = divmod(key, BASE + 1)
        if digit and end > start:
            groups[joint].add(ordered[start:end].tolist(), digit * worth, "ADD")


def _rounded(values: Array, totals: Array) -> Array:
    """Whole steps that add up to each row's total, since it is the running sum that is rounded."""
    running = np.ascontiguousarray(values.T).cumsum(axis=0)
    running *= totals * STEPS / np.maximum(running[-1], 1e-20)
    return np.ascontiguousarray(np.diff(np.rint(running).astype(np.int32), axis=0, prepend=np.int32(0)).T)


def remove(mesh: Object, names: set[str]) -> None:
    for name in names:
        if (group := mesh.vertex_groups.get(name)) and not group.lock_weight:
            mesh.vertex_groups.remove(group)


def make_own(mesh: Object) -> bool:
    """Weights belong to the mesh data, so an object that shares it needs a copy. Says whether it got one."""
    is_shared: bool = mesh.data.users - mesh.data.use_fake_user > 1
    if is_shared:
        mesh.data = mesh.data.copy()
    return is_shared
