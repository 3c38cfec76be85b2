"""A foot's IK control, its roll and its toes."""

import autorig
import numpy as np

from ..scene import space
from ..scene.space import Array
from .plan import FINGERS, IK, ROOT, Driver, Look, Plan

# The radians for which a rolling foot bends at the ball, before it rises onto the tips of its toes.
BALL_BEND = 0.8
# A rounded sole has no edge to turn on. Its pivots are where it still touches the floor at this roll, in radians.
USUAL_ROLL = 0.5


def add(plan: Plan, limb: autorig.Limb, foot: int, name: str) -> tuple[str, str, str, list[str]]:
    """Returns the IK control, the bone that carries the ankle, the roll control, and the toes that stay flat."""
    figure = plan.figure
    ankle, flesh = figure.heads[foot], figure.flesh(figure.subtree(foot))
    toward_toes = space.across(figure.tails[limb.digits[0][-1] if limb.digits else foot] - ankle, figure.up)
    is_long = space.length(toward_toes) > 0.02 * figure.size
    # With Z down, a positive turn about X lifts the heel.
    axes = space.axes(toward_toes if is_long else figure.forward, -figure.up)
    points = (flesh - ankle) @ axes
    low, high = _sole(points, 0.01 * figure.size)
    middle, half = (low + high) / 2, (high - low) / 2

    def on_floor(x: float, y: float) -> Array:
        return np.asarray(ankle + axes @ [x, y, high[2]])

    size = 2 * half[1]
    look = Look("sole", IK, on_floor(middle[0], middle[1]), axes, (1.35 * half[0], 1.25 * half[1], 1))
    target = plan.add(name.format("ik"), ROOT, ankle, plan.bones[ROOT].axes, size, look)
    behind = on_floor(middle[0], low[1] - 0.2 * size) + figure.up * 0.25 * size
    look = Look("arc", IK, behind, axes, (0.25 * size, -0.25 * size, 0.25 * size))
    roll = plan.add(name.format("roll"), target, behind, axes, 0.3 * size, look, "euler")

    angles = {axis.lower(): ("angle", roll, axis) for axis in "XYZ"}
    at_ball = f"min(max(x, 0), {BALL_BEND if limb.digits else 0})"
    inset = (high[2] - points[:, 2:]) / np.tan(USUAL_ROLL)
    first = np.minimum((points + inset).min(axis=0), middle)
    last = np.maximum((points - inset).max(axis=0), middle)
    pivots = [
        ("edge_1", on_floor(first[0], middle[1]), {1: "max(y, 0)"}),
        ("edge_2", on_floor(last[0], middle[1]), {1: "min(y, 0)"}),
        ("heel", on_floor(middle[0], first[1]), {0: "min(x, 0)"}),
        ("tiptoe", on_floor(middle[0], last[1]), {0: f"max(x, 0) - {at_ball}", 2: "z"}),
        *(("ball", figure.heads[digit[0]], {0: at_ball}) for digit in limb.digits[:1]),
    ]
    holder = target
    for part, head, turns in pivots:
        holder = plan.add(name.format(part), holder, head, axes, 0.3 * size)
        plan.drivers += [
            Driver(holder, ("rotation_euler", axis), expression, dict(angles)) for axis, expression in turns.items()
        ]

    toes = []
    for number, digit in enumerate(limb.digits, 1):
        flat = plan.add(
            name.format(f"toe_{number}_flat"), plan.followers[foot], figure.heads[digit[0]], axes, 0.3 * size
        )
        plan.drivers.append(
            Driver(flat, ("rotation_euler", 0), f"-ik * {at_ball}", {"x": angles["x"], "ik": ("switch", target)})
        )
        toes += plan.add_chain(name.format(f"toe_{number}_{{}}"), flat, digit, -figure.up, FINGERS)[:1]
    return target, holder, roll, toes


def _sole(points: Array, least: float) -> tuple[Array, Array]:
    """The corners of the box around a foot's lowest part. The points are from the ankle, with Z down."""
    floor = points[:, 2].max()
    lowest = points[points[:, 2] >= floor - max(0.4 * floor, least)]
    low, high = lowest.min(axis=0), lowest.max(axis=0)
    lack = np.maximum(2 * least - (high - low), 0) * [0.5, 0.5, 0]
    return low - lack, high + lack
