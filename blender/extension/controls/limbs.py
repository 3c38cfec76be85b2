"""The controls of an arm, a leg or a wing.

A hidden chain copies the FK controls, and IK bends it from there. So a limb has no pose that the user cannot see, and
IK controls can match any FK pose exactly, whatever the number of bones.
"""

import math
from itertools import pairwise

import autorig
import numpy as np

from ..scene import space
from ..scene.space import Array
from . import feet, hands, matching
from .figure import Figure
from .layout import Limb
from .plan import BODY, FK, IK, ROOT, Driver, Look, Plan

# A knee that is off the limb's line by this share of its length, about 10 degrees, shows how it bends.
CLEARLY_BENT = 0.045
# Below this share, a bend may be an accident of modelling.
SLIGHTLY_BENT = 0.008
# IK cannot fold a straight limb. A chain that must shorten by the share s bends by about sqrt(8 s), so it starts there.
HEAD_START = "ik * max(0, min(1.5, sqrt(8 * max(0, 1 - wanted / reach))) - max(0, bend))"


def add(plan: Plan, limb: autorig.Limb, torso: str, chest: str) -> None:
    figure = plan.figure
    joints = [*limb.bones, *([] if limb.end is None else [limb.end])]
    points = [*figure.heads[limb.bones], figure.tails[joints[-1]] if limb.end is None else figure.heads[limb.end]]
    lengths = [space.length(end - start) for start, end in pairwise(points)]
    if any(joint in plan.followers for joint in joints):
        return
    if min(*lengths, space.length(points[-1] - points[0])) < 1e-3 * figure.size:
        return
    label = _label(figure, limb)
    name = f"{label.lower().replace(' ', '_')}_{{}}.{figure.side(limb)[0]}"

    parent = plan.holder(joints[0], chest if limb.is_front else plan.layout.followers[torso])
    for control in plan.add_chain(name.format("base_{}"), parent, limb.girdle, figure.up, BODY, points[0]):
        parent = plan.layout.followers[control]
    knee, is_straight = _knee(figure, limb, points, sum(lengths))
    hinge = np.cross(knee, points[-1] - points[0])

    fk: list[str] = []
    solved: list[str] = []
    ends = [*points[1:], figure.tails[joints[-1]]]
    for number, (joint, end) in enumerate(zip(joints, ends, strict=False), 1):
        toward_z = np.cross(hinge, end - figure.heads[joint])
        fk.append(plan.add_ring(name.format(f"fk_{number}"), fk[-1] if fk else parent, joint, end, toward_z, FK))
        solved.append(plan.add_twin(name.format(f"solved_{number}"), solved[-1] if solved else parent, fk[-1]))
        plan.constrain(solved[-1], "COPY_TRANSFORMS", fk[-1], "LOCAL", mix_mode="AFTER_FULL")
        plan.drive(joint, solved[-1], fk[-1])

    tip, last = points[-1], plan.bones[fk[-1]]
    target, holder, roll, toes = _add_target(plan, limb, name, tip, fk[-1], 0.08 * sum(lengths))
    goal = plan.add(name.format("goal"), holder, tip, last.axes, last.length)
    upper_z = plan.bones[fk[0]].axes[:, 2]
    side = 1 if upper_z @ knee > 0 else -1
    at = matching.pole_position(points[0], tip, side * upper_z, np.array(sum(lengths)))
    level, size = plan.bones[ROOT].axes, 0.035 * sum(lengths)
    pole = plan.add(
        name.format("pole"), torso, at, level, size, Look("ball", IK, at, level, (size, size, size)), "move"
    )

    count, switch = len(limb.bones), {"ik": ("switch", target)}
    settings = {"chain_count": count, "use_stretch": False, "pole_subtarget": pole, "pole_angle": side * math.pi / 2}
    plan.constrain(solved[count - 1], "IK", goal, None, name="IK", **settings)
    plan.drivers.append(Driver(solved[count - 1], "IK", "ik", dict(switch)))
    if limb.end is not None:
        plan.constrain(solved[-1], "COPY_ROTATION", goal, "POSE", name="IK")
        plan.drivers.append(Driver(solved[-1], "IK", "ik", dict(switch)))
    if is_straight:
        fk_tip = plan.add_twin(name.format("fk_tip"), fk[count - 1], goal)
        distances = {"wanted": ("distance", fk[0], goal), "reach": ("distance", fk[0], fk_tip)}
        variables = {**switch, **distances, "bend": ("angle", fk[1], "X")}
        plan.drivers.append(Driver(solved[1], ("rotation_euler", 0), HEAD_START, variables))
    # Past the knee, the FK controls of long bones still set how the limb folds.
    for control in (*fk[:2], *fk[count:]):
        plan.show_while(control, "ik < 1", target)
    for control in filter(None, (pole, roll)):
        plan.show_while(control, "ik > 0", target)
    plan.layout.limbs.append(Limb(f"{figure.side(limb)} {label}", fk, solved, count, target, pole, side, roll, toes))


def _add_target(
    plan: Plan, limb: autorig.Limb, name: str, tip: Array, last: str, size: float
) -> tuple[str, str, str | None, list[str]]:
    """The IK control, the bone that carries the limb's tip, the foot's roll, and the toes that stay flat."""
    if limb.kind == "leg" and limb.end is not None:
        return feet.add(plan, limb, limb.end, name)
    axes, centre = plan.bones[ROOT if limb.kind == "leg" else last].axes, tip
    if limb.end is not None:
        hands.add_fingers(plan, limb, limb.end, name)
        radius = plan.figure.radius(limb.end, plan.figure.tails[limb.end], with_all_below=True)
        size = min(max(0.6 * size, 0.8 * radius), max(1.5 * size, 0.03 * plan.figure.size))
        centre = tip + axes[:, 1] * 0.5 * size
    target = plan.add(name.format("ik"), ROOT, tip, axes, size, Look("box", IK, centre, axes, (size, size, size)))
    return target, target, None, []


def _label(figure: Figure, limb: autorig.Limb) -> str:
    """Such as "Arm", "Front Leg" or "Leg 3"."""
    alike = [each for each in figure.body.limbs if (each.kind, each.side) == (limb.kind, limb.side)]
    alike.sort(key=lambda each: -figure.heads[each.bones[0]] @ figure.forward)
    if len(alike) == 2 and limb.kind == "leg":
        return "Front Leg" if limb is alike[0] else "Hind Leg"
    return limb.kind.title() + (f" {alike.index(limb) + 1}" if len(alike) > 1 else "")


def _knee(figure: Figure, limb: autorig.Limb, points: list[Array], length: float) -> tuple[Array, bool]:
    """The way that the knee or elbow points, and whether the limb is nearly straight."""
    line = space.unit(points[-1] - points[0])
    offset = space.across(points[1] - points[0], line)
    bend = space.length(offset) / length
    if bend > CLEARLY_BENT:
        return space.unit(offset), False
    # Knees point forward and elbows back. On a limb that reaches that way, they point up and down.
    sign = 1 if limb.kind == "leg" and not limb.is_front else -1
    usual = sign * (figure.forward + figure.up * (line @ figure.forward) ** 2)
    if limb.kind == "leg" and abs(line @ figure.up) < 0.5:
        usual = figure.up
    usual = space.axes(line, usual)[:, 2]
    is_meant = bend > SLIGHTLY_BENT and (figure.body.plan != "humanoid" or space.unit(offset) @ usual > 0.85)
    return space.unit(offset) if is_meant else usual, True
