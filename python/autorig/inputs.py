"""Meshes and skeletons as arrays. Any numeric type and memory layout will do, and so will nested lists."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray


class SparseWeights(NamedTuple):
    """Each vertex's joints and their weights. A slot with a weight of 0 is empty."""

    indices: NDArray[np.int32]
    """Vertices × slots."""
    values: NDArray[np.float32]
    """Vertices × slots. A model gives the heaviest first."""


@dataclass(frozen=True, eq=False)
class Mesh:
    """One mesh, in the world and in the bind pose."""

    name: str
    """What options such as `mesh=` and findings call it."""
    vertices: ArrayLike
    """Vertices × 3."""
    triangles: ArrayLike
    """Triangles × 3, counting this mesh's vertices from 0."""
    weights: SparseWeights | ArrayLike | None = None
    """The weights that it has, sparse or vertices × joints. They are taken as they are, for `check` and `lock=`."""


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Joints in the world and in the bind pose. A parent comes before its children."""

    names: Sequence[str]
    """No two are alike."""
    parents: ArrayLike | Sequence[int | None]
    """Each joint's parent's index; -1 or None for a top joint."""
    heads: ArrayLike
    """Joints × 3."""
    tails: ArrayLike | None = None
    """Joints × 3: where each bone ends. They aim the joints' Y axes, and give the last bones their lengths."""
    deform: ArrayLike | None = None
    """One flag for each joint. `bind` gives no weight to those that are false, and judges the rest as in a file."""
    axes: ArrayLike | None = None
    """Joints × 3 × 3: rotations whose columns are each joint's X, Y and Z axes."""
