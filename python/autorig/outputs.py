"""What a model tells of its body and its animations. A joint is an index into `Model.joint_names`."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Side = Literal["left", "right"]
Part = Literal[
    "hips", "spine", "neck", "head", "tail",
    "clavicle", "upper-arm", "lower-arm", "hand", "finger",
    "upper-leg", "lower-leg", "foot", "toe",
    "twist", "other",
]  # fmt: skip


@dataclass(frozen=True)
class Label:
    """What a joint is to the body. Front legs, wings and fins have the parts of arms."""

    part: Part
    side: Side | None
    limb: int | None
    """Its place in `Body.limbs`."""
    digit: int | None
    """Which finger or toe. The thumb is 0."""
    place: int | None
    """Its place in a spine, neck, tail, finger or toe, from 0 outward."""


@dataclass(frozen=True)
class Limb:
    """One arm, leg, wing or fin."""

    kind: Literal["arm", "leg", "wing", "fin"]
    """A quadruped's front limbs are legs."""
    side: Side
    is_front: bool
    """False for hind legs, which are a humanoid's only legs."""
    girdle: list[int]
    """The joints between the trunk and the long bones, such as a clavicle."""
    bones: list[int]
    """The long bones: the upper, the lower, and any more below a hock."""
    end: int | None
    """The hand or the foot."""
    is_end_detached: bool
    """Whether `end` hangs from something else, such as an IK control."""
    tip: list[float]
    """Where `end` is, or would be."""
    digits: list[list[int]]
    """Fingers or toes, each from base to tip, from the thumb's side on."""
    has_thumb: bool
    twists: list[int]


@dataclass(frozen=True)
class Body:
    """A skeleton read as a body, whoever made it. What it lacks is None or empty."""

    plan: Literal["humanoid", "quadruped", "bird", "fish", "snake", "other"]
    up: list[float]
    forward: list[float]
    hips: int | None
    spine: list[int]
    """After the hips, up to and including the chest."""
    neck: list[int]
    head: int | None
    tail: list[int]
    limbs: list[Limb]
    """In pairs, left then right: the hind legs first."""
    labels: list[Label | None]
    """One for each joint."""


@dataclass(frozen=True, eq=False)
class Track:
    """The keys of one property of one node, in its parent node's space, as glTF has them."""

    node: str
    joint: int | None
    """None if the node is no joint."""
    property: Literal["translation", "rotation", "scale", "weights"]
    interpolation: Literal["step", "linear", "cubic"]
    times: NDArray[np.float64]
    """In seconds."""
    values: NDArray[np.float64]
    """Keys × width, with rotations as X, Y, Z, W. If cubic, keys × 3 × width: in-tangent, value and out-tangent."""


@dataclass(frozen=True, eq=False)
class Clip:
    """An animation. `Model.sample` plays it."""

    name: str
    seconds: float
    tracks: list[Track]
