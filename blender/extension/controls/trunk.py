"""The controls of the root, the hips, the spine, the head and the tail."""

from itertools import pairwise

import numpy as np

from ..scene import space
from ..scene.space import Array
from .plan import BODY, DETAIL, ROOT, Look, Plan


def add(plan: Plan, hips: int) -> tuple[str, str]:
    """Returns the torso's control, and the bone that moves as the chest does."""
    figure, body = plan.figure, plan.figure.body
    # These are Blender's own axes if the character faces -Y.
    level = space.axes(-figure.forward, figure.up)
    centre = _centre(plan, hips)
    ground = centre + figure.up * (figure.floor() - centre @ figure.up)
    reach = 0.3 * figure.size
    plan.add("root", None, ground, level, reach, Look("compass", BODY, ground, level, (reach, reach, reach)))

    spine = [joint for joint in body.spine if joint not in (hips, body.head)]
    above = [*body.neck, *([] if body.head is None else [body.head])]
    top = figure.heads[above[0]] if above else figure.tails[spine[-1] if spine else hips]
    toward_z = figure.forward - figure.up
    along = space.axes(figure.aim(centre, top), toward_z)
    girth = max(figure.radius(joint, figure.heads[joint] + along[:, 1] * reach) for joint in [hips, *spine[:1]])
    look = Look("box", BODY, centre, along, (1.15 * girth, 0.08 * girth, 1.15 * girth))
    torso = plan.add("torso", ROOT, centre, level, girth, look)

    # The hips swing about the base of the spine, so that the chest stays where it is.
    waist = figure.heads[spine[0]] if spine else centre
    look = Look("saddle", BODY, centre - along[:, 1] * 0.3 * girth, along, (girth, -girth, girth))
    swing = plan.add("hips", torso, waist, level, girth, look, "turn")
    chest = plan.drive(hips, swing, torso)
    _add_carriers(plan, hips)

    if controls := plan.add_chain("spine_{}", torso, spine, toward_z, DETAIL, top):
        chest, last = plan.layout.followers[controls[-1]], plan.bones[controls[-1]]
        radius = 1.15 * max(figure.radius(spine[-1], top), 0.8 * girth)
        middle = (last.head + top) / 2
        look = Look("saddle", BODY, middle, along, (radius, radius, radius), drawn_at=controls[-1])
        plan.spread(
            plan.add("chest", torso, last.head, last.axes, last.length, look, "turn"), controls, 1 / len(controls)
        )
    _add_head(plan, chest, toward_z)
    _add_tail(plan, plan.followers[hips], toward_z)
    return torso, chest


def _centre(plan: Plan, hips: int) -> Array:
    """The hips' joint, unless it is far from the legs, as a root on the floor is."""
    figure = plan.figure
    own: Array = figure.heads[hips]
    legs = [limb.bones[0] for limb in figure.body.limbs if limb.kind == "leg" and not limb.is_front]
    between = np.mean(figure.heads[legs], axis=0) if legs else own
    return own if space.length(own - between) < 0.2 * figure.size else between


def _add_carriers(plan: Plan, hips: int) -> None:
    """Bones above the hips come along if they are of the body, as an abdomen is, or if the hips are connected to them.

    Their controls hang from the hips. A free root on the floor stays where it is.
    """
    figure, level, size = plan.figure, plan.bones[ROOT].axes, 0.02 * plan.figure.size
    heights = figure.heads @ figure.up - figure.floor()
    for number, (below, joint) in enumerate(pairwise([hips, *figure.ancestors(hips)]), 1):
        if not figure.is_connected[below] and heights[joint] < 0.4 * heights[hips]:
            break
        look = Look("ball", DETAIL, figure.heads[joint], level, (size, size, size))
        control = plan.add(f"carrier_{number}", plan.followers[below], figure.heads[below], level, size, look, "turn")
        plan.drive(joint, control, control)


def _add_head(plan: Plan, chest: str, toward_z: Array) -> None:
    figure, head = plan.figure, plan.figure.body.head
    neck = [joint for joint in figure.body.neck if joint != head]
    controls = plan.add_chain("neck_{}", chest, neck, toward_z, BODY, None if head is None else figure.heads[head])
    if head is not None and head not in plan.followers:
        parent = plan.layout.followers[controls[-1]] if controls else chest
        # An imported head's tail is a guess, so the ring goes by the skull.
        start, skull = figure.heads[head], figure.flesh(figure.subtree(head))
        way = figure.aim(start, figure.tails[head])
        end = start + way * max(np.quantile((skull - start) @ way, 0.98), 0.02 * figure.size)
        radius, axes = figure.radius(head, end), space.axes(way, toward_z)
        look = Look("saddle", BODY, start + 0.7 * (end - start), axes, (radius, radius, radius))
        control = plan.add("head", parent, start, axes, space.length(end - start), look)
        plan.drive(head, control, control)


def _add_tail(plan: Plan, hips: str, toward_z: Array) -> None:
    if controls := plan.add_chain("tail_{}", hips, plan.figure.body.tail, toward_z, DETAIL):
        first = plan.bones[controls[0]]
        radius = 1.2 * first.look.size[0] if first.look else first.length
        look = Look("saddle", BODY, first.head + first.axes[:, 1] * first.length, first.axes, (radius, radius, radius))
        master = plan.add("tail", hips, first.head, first.axes, first.length, look, "turn")
        plan.spread(master, controls, min(2 / len(controls), 1))
