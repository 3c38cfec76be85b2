"""Weights in vertex groups."""

import autorig
import numpy as np
from bpy.types import Object

from .space import Array

# Blender takes one weight for many vertices in a call, so weights are rounded to this many steps.
STEPS = 1024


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

    used = np.flatnonzero(steps)
    keys = weights.indices.ravel()[used] * (STEPS + 1) + steps.ravel()[used]
    # In their smallest type, the keys of up to 63 joints get numpy's radix sort.
    order = np.argsort(keys.astype(np.min_scalar_type(keys.max(initial=0))), kind="stable")
    keys, vertices = keys[order], (used[order] // steps.shape[1]).tolist()
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    adders = {joint: group.add for joint, group in groups.items()}
    for key, start, end in zip(keys[starts].tolist(), starts.tolist(), [*starts[1:].tolist(), None], strict=False):
        joint, step = divmod(key, STEPS + 1)
        adders[joint](vertices[start:end], step / STEPS, "REPLACE")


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
