"""The controls' wire shapes, from -1 to 1 with Y along the bone. They are in no scene, so no exporter sees them."""

from itertools import pairwise

import bpy
import numpy as np
from bpy.types import Object

from ..scene.space import Array

MARK = "autorig_shape"


def _lines() -> dict[str, list[Array]]:
    angles = np.linspace(0, 2 * np.pi, 33)
    cos, sin, zero = np.cos(angles), np.sin(angles), np.zeros_like(angles)
    ring = np.stack([cos, zero, sin], axis=1)
    square = np.array([(1, 1), (1, -1), (-1, -1), (-1, 1), (1, 1)])
    rounded = np.sign([cos, sin]) * np.abs([cos, sin]) ** 0.5
    return {
        "ring": [ring],
        "saddle": [np.stack([cos, 0.2 * np.cos(2 * angles), sin], axis=1)],
        "ball": [np.roll(ring, turn, axis=1) for turn in range(3)],
        "box": [np.insert(square, axis, side, axis=1) for axis in (0, 1) for side in (-1, 1)],
        "compass": [np.stack([cos, sin, zero], axis=1), np.array([(-0.2, -0.98, 0), (0, -1.25, 0), (0.2, -0.98, 0)])],
        "sole": [np.stack([*rounded, zero], axis=1)],
        "arc": [np.stack([0.3 * np.sign(sin.round(9)), np.cos(1.3 * cos), np.sin(1.3 * cos)], axis=1)],
        "lever": [np.array([(0, 0, 0), (0, 0.3, -0.4), (0, 0.9, -0.4)]), ring[:, [0, 2, 1]] * 0.08 + (0, 0.98, -0.4)],
    }


def shape(name: str) -> Object:
    """All control rigs of a file share one object for each shape."""
    if found := next((item for item in bpy.data.objects if item.get(MARK) == name and not item.library), None):
        return found
    points: list[list[float]] = []
    edges: list[tuple[int, int]] = []
    for line in _lines()[name]:
        edges += pairwise(range(len(points), len(points) + len(line)))
        points += line.tolist()
    mesh = bpy.data.meshes.new(f"WGT-{name}")
    mesh.from_pydata(points, edges, [])
    item = bpy.data.objects.new(mesh.name, mesh)
    item[MARK] = name
    return item


def remove_unused() -> None:
    used = {bone.custom_shape for item in bpy.data.objects if item.pose for bone in item.pose.bones}
    unused = [item for item in bpy.data.objects if MARK in item and item not in used and not item.library]
    bpy.data.batch_remove([*unused, *(item.data for item in unused)])
