"""Brings what a caller gives into the few types that the library takes, and names what has the wrong type or shape."""

from __future__ import annotations

import numbers as abstract
import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from .errors import Error
from .inputs import Mesh, Skeleton

# An option is at most a table of tables of lists. The limit stops a list that holds itself.
_DEEPEST = 6
_LARGEST_INDEX = 2**32 - 1


def text(value: object, what: str) -> str:
    if not isinstance(value, str) or not value or any("\ud800" <= letter <= "\udfff" for letter in value):
        raise Error(f"{what} is {value!r:.60}", "give a text that is not empty")
    return value


def path(value: Any) -> str:
    try:
        return os.fsdecode(os.fsencode(value))
    except (TypeError, UnicodeError):
        raise Error(f"{value!r:.60} is no path", "give a str or a pathlib.Path") from None


def _is_several(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def several(value: Any) -> list[Any]:
    """The items of a collection, or the one thing that stands for a collection."""
    return [] if value is None else list(value) if _is_several(value) else [value]


def options(given: Mapping[str, object], asset_of: Callable[[object], _native.Asset | None]) -> dict[str, object]:
    def plain(value: object, keyword: str, depth: int) -> object:
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if isinstance(value, str | bytes | os.PathLike):
            return path(value)
        if isinstance(value, int | float):
            return value
        if isinstance(value, abstract.Real):
            return float(value)
        if isinstance(value, Mapping) and depth < _DEEPEST:
            return {str(key): plain(item, keyword, depth + 1) for key, item in value.items()}
        if (_is_several(value) or hasattr(value, "__len__") and hasattr(value, "__getitem__")) and depth < _DEEPEST:
            return [plain(item, keyword, depth + 1) for item in iter(value)]  # type: ignore[call-overload]
        if asset := asset_of(value):
            return asset
        raise Error(f"{keyword}: it cannot take a {type(value).__name__} there", "give a text, a number or a path")

    return {keyword: plain(value, keyword, 0) for keyword, value in given.items() if value is not None}


def numbers(value: Any, what: str, *shape: int | str) -> NDArray[Any]:
    """`value` as an array of real numbers. In `shape`, a text stands for any length."""
    wanted = " × ".join(map(str, shape))
    try:
        array = np.asarray(value)
        if array.dtype == object and array.ndim > 0:
            array = array.astype(float)
    except (TypeError, ValueError, OverflowError) as error:
        raise Error(f"{what} are no array of numbers: {error}", f"give {wanted} numbers") from None
    if array.dtype.kind not in "biuf":
        found = type(value).__name__ if array.ndim == 0 else f"array of {array.dtype}"
        raise Error(f"{what} are no array of real numbers, but a {found}", f"give {wanted} numbers")
    if array.shape == (0,) and not isinstance(shape[0], int):
        return array.reshape([size if isinstance(size, int) else 0 for size in shape])
    sizes = zip(shape, array.shape, strict=False)
    if array.ndim != len(shape) or any(isinstance(size, int) and size != found for size, found in sizes):
        raise Error(f"{what} have the shape {array.shape}", f"give {wanted} numbers")
    return array


def _floats(value: Any, what: str, *shape: int | str) -> NDArray[np.float32]:
    # What is too large becomes infinite, which the library names.
    with np.errstate(over="ignore"):
        return numbers(value, what, *shape).astype(np.float32, copy=False)


def _indices(array: NDArray[Any], what: str, least: int = 0) -> NDArray[np.int64]:
    exact = array.astype(np.float64, copy=False)
    is_index = (exact >= least) & (exact <= _LARGEST_INDEX) & (exact == np.floor(exact))
    if not is_index.all():
        place = np.argwhere(~is_index)[0]
        raise Error(f"{what}: row {place[0]} has {array[tuple(place)]}", "give whole numbers that count from 0")
    return exact.astype(np.int64)


def mesh(given: object, joint_count: int, model: str) -> _native._Mesh:
    if not isinstance(given, Mesh):
        raise Error(f"{model}: a {type(given).__name__} is no mesh", "give autorig.Mesh(name, vertices, triangles)")
    name = text(given.name, f"{model}: a mesh's name")
    place = model if name == model else f"{model}: mesh '{name}'"
    vertices = _floats(given.vertices, f"{place}: the vertices", "N", 3)
    triangles = _indices(numbers(given.triangles, f"{place}: the triangles", "N", 3), f"{place}: the triangles")
    weights = None if given.weights is None else _weights(given.weights, len(vertices), joint_count, place)
    return name, vertices.tobytes(), triangles.astype(np.uint32).tobytes(), weights


def _weights(given: Any, vertex_count: int, joint_count: int, place: str) -> tuple[bytes, bytes]:
    if joint_count == 0:
        raise Error(f"{place}: it has weights, and there is no skeleton", "give the joints that they refer to")
    if isinstance(given, tuple) and len(given) == 2:
        values = _floats(given[1], f"{place}: the weights' values", vertex_count, "N")
        indices = numbers(given[0], f"{place}: the weights' indices", *values.shape)
        # An empty slot may hold anything, such as -1.
        indices = _indices(np.where(values == 0, 0, indices), f"{place}: the weights' indices")
    else:
        dense = _floats(given, f"{place}: the weights", vertex_count, joint_count)
        width = int(np.count_nonzero(dense, axis=1).max(initial=0))
        indices = np.argsort(dense == 0, axis=1, kind="stable")[:, :width]
        values = np.take_along_axis(dense, indices, axis=1)
    return indices.astype(np.uint32).tobytes(), values.tobytes()


def joints(given: object, model: str) -> tuple[list[_native._Joint], list[str]]:
    """Also gives the names of those that must get no weight."""
    if given is None:
        return [], []
    if not isinstance(given, Skeleton):
        fix = "give autorig.Skeleton(names, parents, heads)"
        raise Error(f"{model}: a {type(given).__name__} is no skeleton", fix)
    names = [str(text(name, f"{model}: a joint's name")) for name in several(given.names)]
    if not names:
        raise Error(f"{model}: the skeleton has no joints", "give at least one")
    count, what, nothing = len(names), f"{model}: the skeleton's", [None] * len(names)
    listed = [-1 if parent is None else parent for parent in several(given.parents)]
    indices = _indices(numbers(listed, f"{what} parents", count), f"{what} parents", least=-1)
    parents = [None if parent < 0 else int(parent) for parent in indices]
    heads = _floats(given.heads, f"{what} heads", count, 3).tolist()
    tails = nothing if given.tails is None else _floats(given.tails, f"{what} tails", count, 3).tolist()
    axes = nothing if given.axes is None else _floats(given.axes, f"{what} axes", count, 3, 3).swapaxes(1, 2).tolist()
    deform = np.ones(count) if given.deform is None else numbers(given.deform, f"{what} deform flags", count)
    # As a pattern, a name with a wildcard would match other joints too. `NAME#1` matches none, and so means the name.
    exact = [f"{name}#1" if "*" in name or "?" in name else name for name in names]
    weightless = [name for name, deforms in zip(exact, deform, strict=True) if not deforms]
    return list(zip(names, parents, heads, tails, axes, strict=True)), weightless
