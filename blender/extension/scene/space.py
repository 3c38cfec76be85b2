"""Vectors and matrices as arrays, and the way from Blender's spaces to the library's."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from numpy.typing import NDArray

from .messages import Refusal

Array = NDArray[Any]

Z_UP_TO_Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


def world_to_library() -> Array:
    """The library's world is in metres, with Y up."""
    units = bpy.context.scene.unit_settings
    metres = 1.0 if units.system == "NONE" else units.scale_length
    return np.asarray(np.diag([metres, metres, metres, 1.0]) @ Z_UP_TO_Y_UP)


def to_library(item: Object) -> Array:
    """From an object's own space to the library's world."""
    matrix = np.array(item.matrix_world)
    if not np.isfinite(matrix).all() or np.linalg.matrix_rank(matrix[:3, :3]) < 3:
        raise Refusal(f"'{item.name}' is scaled flat", "give it a scale that is not zero on any axis")
    return np.asarray(world_to_library() @ matrix)


def evenly_scaled(matrix: Array) -> Array:
    """The nearest matrix that keeps angles. Rotations found through it are rotations in the object's space too."""
    left, scales, right = np.linalg.svd(matrix[:3, :3])
    even = matrix.copy()
    even[:3, :3] = left @ right * np.cbrt(scales.prod())
    return even


def moved(matrix: Array, points: Array) -> Array:
    # `@` would wake a pool of BLAS threads, which then spin while the library needs the cores.
    x, y, z = points.T.astype(float, order="C")
    return np.stack([row[0] * x + row[1] * y + row[2] * z + row[3] for row in matrix[:3]], axis=-1)


def length(vector: Array) -> float:
    return float(np.linalg.norm(vector))


def unit(vector: Array) -> Array:
    return vector / max(length(vector), 1e-30)


def across(vector: Array, axis: Array) -> Array:
    """The part of a vector that is at right angles to an axis."""
    return np.asarray(vector - unit(axis) * (vector @ unit(axis)))


def axes(y: Array, toward_z: Array) -> Array:
    """A rotation whose columns are X, Y and Z. Y is exact, and Z as near as it can be."""
    z = across(unit(toward_z), y)
    if length(z) < 1e-4:
        z = across(np.eye(3)[np.abs(y).argmin()], y)
    return np.stack([np.cross(unit(y), unit(z)), unit(y), unit(z)], axis=1)
