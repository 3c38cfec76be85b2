"""A mesh object's surface for the library: as its shape keys show it, and with its mirrored halves."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import autorig
import bpy
import numpy as np
from bpy.types import Object

from . import space, vertex_groups
from .space import Array


@dataclass(frozen=True)
class Surface:
    """In the object's space. Its own vertices come first, then each mirrored copy of them in the same order."""

    vertices: Array
    triangles: Array
    weights: autorig.SparseWeights | None


def read(mesh: Object, joints: dict[str, int] | None = None) -> Surface:
    """The mesh must have faces. With `joints`, it has the weights of those groups."""
    weights = None if joints is None else vertex_groups.read(mesh, joints)
    surface = Surface(_shaped(mesh), _triangles(mesh), weights)
    for modifier in mesh.modifiers:
        if modifier.type == "MIRROR" and modifier.show_viewport:
            for axis in np.flatnonzero(list(modifier.use_axis)).tolist():
                surface = _mirrored(surface, mesh, modifier, axis, joints or {})
    return surface


def for_library(surface: Surface, name: str, matrix: Array) -> autorig.Mesh:
    is_inside_out = np.linalg.det(matrix) < 0
    triangles = surface.triangles[:, ::-1] if is_inside_out else surface.triangles
    return autorig.Mesh(name, space.moved(matrix, surface.vertices), triangles, surface.weights)


def corners(mesh: Object) -> Array:
    """Of the box around its vertices. Blender's own box is that of the posed mesh."""
    columns = np.ascontiguousarray(_positions(mesh).T)
    return np.array(list(product(*zip(columns.min(axis=1), columns.max(axis=1), strict=True))))


def _positions(mesh: Object) -> Array:
    return values(mesh.data.attributes["position"].data, "vector", np.float32, 3)


def values(items: Any, attribute: str, kind: type, width: int = 1) -> Array:
    """One attribute of all items of a Blender collection."""
    flat: Array = np.empty(len(items) * width, kind)
    items.foreach_get(attribute, flat)
    return flat.reshape(-1, width) if width > 1 else flat


def _triangles(mesh: Object) -> Array:
    """Blender's own triangles are slow to read, and only faces with more than four corners need its care."""
    vertices = values(mesh.data.attributes[".corner_vert"].data, "value", np.int32)
    starts = values(mesh.data.polygons, "loop_start", np.int32)
    sizes = np.diff(starts, append=len(vertices))
    if sizes.max() > 4:
        return vertices[values(mesh.data.loop_triangles, "loops", np.int32, 3)]
    first = np.stack([vertices[starts + corner] for corner in (0, 1, 2)], axis=1)
    quads = starts[sizes == 4]
    return np.concatenate([first, np.stack([vertices[quads + corner] for corner in (0, 2, 3)], axis=1)])


def _shaped(mesh: Object) -> Array:
    keys = mesh.data.shape_keys
    if not keys or not keys.use_relative:
        return _positions(mesh)
    shape = values(keys.reference_key.data, "co", np.float32, 3)
    for key in keys.key_blocks[1:]:
        if key.value and not key.mute:
            offsets = values(key.data, "co", np.float32, 3) - values(key.relative_key.data, "co", np.float32, 3)
            is_masked = key.vertex_group in mesh.vertex_groups
            shape += offsets * key.value * (vertex_groups.read(mesh, {key.vertex_group: 0}).values if is_masked else 1)
    return shape


def _mirrored(surface: Surface, mesh: Object, modifier: Any, axis: int, joints: dict[str, int]) -> Surface:
    to_plane = np.eye(4)
    if modifier.mirror_object:
        to_plane = np.array(modifier.mirror_object.matrix_world.inverted_safe() @ mesh.matrix_world)
    points, triangles = space.moved(to_plane, surface.vertices), surface.triangles
    if modifier.use_mirror_merge:
        points[2 * np.abs(points[:, axis]) < modifier.merge_threshold, axis] = 0
    if modifier.use_bisect_axis[axis]:
        kept_side = -1 if modifier.use_bisect_flip_axis[axis] else 1
        triangles = triangles[(points[triangles, axis] * kept_side > 0).any(axis=1)]
    both = np.concatenate([points, points * np.where(np.arange(3) == axis, -1, 1)])
    doubled = Surface(
        space.moved(np.linalg.inv(to_plane), both),
        np.concatenate([triangles, triangles[:, ::-1] + len(points)]),
        None,
    )
    if surface.weights is None:
        return doubled

    twins = np.arange(max(joints.values(), default=0) + 1, dtype=np.int32)
    for name, joint in joints.items() if modifier.use_mirror_vertex_groups else ():
        twins[joint] = joints.get(bpy.utils.flip_name(name), joint)
    indices, shares = surface.weights
    # A vertex on the plane is merged with its copy, so the two cannot differ.
    flipped = np.where(points[:, [axis]] == 0, indices, twins[indices])
    return replace(doubled, weights=autorig.SparseWeights(np.concatenate([indices, flipped]), np.tile(shares, (2, 1))))
