"""What the network is asked about a body. `src/rigging/fit/network/layout.rs` lists the same, in the same order."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numba import njit
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Random: TypeAlias = np.random.Generator
Function = TypeVar("Function", bound=Callable[..., Any])

Kind = IntEnum("Kind", "HUMANOID QUADRUPED BIPED BIRD FISH SNAKE CRAWLER THING", start=0)
# A LIMB is one of a crawler's many legs, or a tentacle. Front legs are arms.
Part = IntEnum("Part", "TRUNK HEAD TAIL LEFT_ARM RIGHT_ARM LEFT_LEG RIGHT_LEG WING FIN LIMB PROP BASE", start=0)

# Each landmark starts a bone. The last of a chain is its tip: a fingertip, a toe, the crown or a creature's nose.
HIPS, SPINE, CHEST, NECK, HEAD, HEAD_TIP = range(6)
TAIL = range(6, 9)
ARMS = (range(9, 14), range(14, 19))
LEGS = (range(19, 24), range(24, 29))
WINGS = (range(29, 32), range(32, 35))
LANDMARKS = 35
CHAINS = (range(6), TAIL, *ARMS, *LEGS, *WINGS)

PARENTS = np.arange(LANDMARKS) - 1
PARENTS[[chain[0] for chain in CHAINS]] = [-1, HIPS, CHEST, CHEST, HIPS, HIPS, CHEST, CHEST]
# The landmark at the end of each one's bone; a tip is its own.
ENDS = np.arange(LANDMARKS) + 1
ENDS[[chain[-1] for chain in CHAINS]] -= 1
MIRRORED = np.array([*range(9), *ARMS[1], *ARMS[0], *LEGS[1], *LEGS[0], *WINGS[1], *WINGS[0]])
MIRRORED_PARTS = np.array([0, 1, 2, 4, 3, 6, 5, 7, 8, 9, 10, 11], np.int8)
PART_OF_BONE = np.repeat(np.array([0, 1, 2, 3, 4, 5, 6, 7], np.int8), [4, 2, 3, 5, 5, 5, 5, 6])
# The sign of X on the left and on the right. Y is up and Z is forward.
SIGNS = (1.0, -1.0)


@dataclass
class Body:
    """Points on a character's surface, skinned to the landmarks' bones."""

    kind: Kind
    points: Array
    normals: Array
    # Two for each point, and the first one's weight.
    bones: Array
    weights: Array
    parts: Array
    # NaN where the body lacks one.
    landmarks: Array


def compiled(function: Function) -> Function:
    """Has Numba compile a function of arrays and numbers."""
    return cast(Function, njit(cache=True, fastmath={"arcp", "contract", "reassoc"})(function))


def unit(vector: Array) -> Array:
    scaled: Array = vector / np.maximum(np.sqrt((vector * vector).sum(-1, keepdims=True)), 1e-12)
    return scaled


def vec(x: float, y: float, z: float) -> Array:
    return np.array([x, y, z], float)


def about(axis: int, degrees: float) -> Array:
    """The matrix of a turn about X, Y or Z."""
    cos, sin, a, b = np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), (axis + 1) % 3, (axis + 2) % 3
    matrix = np.eye(3)
    matrix[a, a], matrix[a, b], matrix[b, a], matrix[b, b] = cos, -sin, sin, cos
    return matrix


def spread(rng: Random, low: float, high: float) -> float:
    """A random size whose logarithm is uniform."""
    return float(low * (high / low) ** rng.random())
