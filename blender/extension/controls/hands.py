"""The controls of fingers."""

import autorig
import numpy as np

from ..scene import space
from ..scene.space import Array
from .figure import Figure
from .plan import DETAIL, FINGERS, Look, Plan

# The share of a curl that the thumb's first bone takes. It lies in the palm.
THUMB_BASE = 0.3


def add_fingers(plan: Plan, limb: autorig.Limb, hand: int, name: str) -> None:
    """Each finger gets a curl. Its turn about X bends every joint, and its other turns spread the finger."""
    figure = plan.figure
    if not limb.digits:
        return
    palm, toward_thumb = _palm(figure, limb, hand)
    for place, digit in enumerate(limb.digits):
        is_thumb = limb.has_thumb and place == 0
        finger = "thumb" if is_thumb else f"finger_{place + (not limb.has_thumb)}"
        inward = palm - toward_thumb if is_thumb else palm
        parent = plan.holder(digit[0], plan.followers[hand])
        controls = plan.add_chain(name.format(f"{finger}_{{}}"), parent, digit, inward, DETAIL)
        if not controls:
            continue
        first = plan.bones[controls[0]]
        length = sum(plan.bones[control].length for control in controls)
        look = Look("lever", FINGERS, first.head, first.axes, (length, length, length))
        curl = plan.add(name.format(f"{finger}_curl"), parent, first.head, first.axes, length, look, "euler")
        plan.spread(curl, controls[:1], THUMB_BASE if is_thumb and len(controls) > 2 else 1)
        for control in controls[1:]:
            plan.constrain(
                plan.bend_of(control), "COPY_ROTATION", curl, "LOCAL", target_space="LOCAL", use_y=False, use_z=False
            )


def _palm(figure: Figure, limb: autorig.Limb, hand: int) -> tuple[Array, Array]:
    """The way that the palm faces, and the way across it to the thumb's side."""
    knuckles = figure.heads[[digit[0] for digit in limb.digits]]
    fingers = knuckles[1:] if limb.has_thumb and len(knuckles) > 1 else knuckles
    along = figure.aim(figure.heads[hand], fingers.mean(axis=0))
    if len(fingers) > 1:
        sideways = fingers[0] - fingers[-1]
    else:
        sideways = figure.tails[limb.digits[0][-1]] - fingers[0] if len(knuckles) > 1 else figure.forward
    toward_thumb = space.axes(along, sideways)[:, 2]
    return np.cross(along, toward_thumb) * (1 if figure.side(limb) == "Left" else -1), toward_thumb
