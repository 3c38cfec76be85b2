"""Gives a body new proportions and a pose."""

from dataclasses import replace

import numpy as np
from layout import (
    ARMS,
    CHEST,
    ENDS,
    HEAD,
    HIPS,
    LANDMARKS,
    LEGS,
    MIRRORED,
    NECK,
    PARENTS,
    SIGNS,
    SPINE,
    TAIL,
    WINGS,
    Array,
    Body,
    Kind,
    Random,
    about,
    compiled,
    unit,
    vec,
)

# The bones that a humanoid's stance aims: the upper and lower bone of each limb.
LONG_BONES = [bone for chain in (*ARMS, *LEGS) for bone in chain[:2]]
# The bones that grow in all directions alike, and not along and across apart.
ROUND_BONES = [HEAD, *(bone for chain in (*ARMS, *LEGS) for bone in chain[2:])]
TWIN_OR_SELF = np.minimum(np.arange(LANDMARKS), MIRRORED)


def stance_of(landmarks: Array) -> Array:
    """The directions of a humanoid's long bones and of its trunk, as seen from the heading of its hips."""
    left = landmarks[LEGS[0][0]] - landmarks[LEGS[1][0]]
    bones = [*(landmarks[ENDS[LONG_BONES]] - landmarks[LONG_BONES]), landmarks[CHEST] - landmarks[HIPS]]
    stance: Array = unit(np.array(bones)) @ about(1, np.degrees(np.arctan2(left[2], left[0]))).T
    return stance


def made_up_stance(rng: Random, is_rest: bool) -> Array:
    u = rng.uniform
    bent, rows = u(0, 1) ** 2, []
    arm, leg = (u(-8, 84), u(-8, 12), u(-10, 20), u(0, 25)), (u(-3, 6), u(-2, 12), u(0, 10))
    for sign in SIGNS:
        if not is_rest and (sign > 0 or rng.random() < 0.8):
            arm = (u(-80, 70) if rng.random() < 0.55 else u(35, 85), u(-55, 80), u(-85, 95), u(0, 125))
        down, forward, roll, elbow = arm
        turn = (about(1, -forward) if down < 30 else about(0, -forward)) @ about(2, -down) @ about(0, -roll)
        rows += [turn[:, 0] * vec(sign, 1, 1), (turn @ about(1, -elbow))[:, 0] * vec(sign, 1, 1)]
    sits_on_floor = not is_rest and rng.random() < 0.05
    for sign in SIGNS:
        if sits_on_floor:
            leg = (u(75, 95), u(5, 30), u(0, 25))
        elif not is_rest:
            leg = (
                min(95, 100 * bent * u(0.6, 1.4)) + u(-32, 30),
                u(-4, 24),
                min(125, 110 * bent * u(0.4, 1.3)) + u(0, 45),
            )
        turn = about(0, -leg[0]) @ about(2, sign * leg[1])
        rows += [-turn[:, 1], -(turn @ about(0, leg[2]))[:, 1]]
    return np.array([*rows, about(0, u(-3, 6) if is_rest else u(-10, 28))[:, 1]])


def posed(body: Body, rng: Random, stances: Array | None) -> Body:
    """With `stances` to pick from, a humanoid takes a new one; without, it stays near its own."""
    aims, turns = np.zeros((LANDMARKS, 3)), np.zeros((LANDMARKS, 3))
    keeps_level, style = np.zeros(LANDMARKS, bool), rng.random()
    if body.kind == Kind.HUMANOID and stances is not None:
        is_rest = style < 0.27
        stance = stances[rng.integers(len(stances))] if style > 0.8 else made_up_stance(rng, is_rest)
        aims[LONG_BONES] = stance[:8]
        turns[SPINE] = np.cross((0, 1, 0), stance[8])
        if not is_rest:
            turns[SPINE, 1], turns[HEAD] = rng.normal(0, 0.25), rng.normal(0, (0.2, 0.35, 0.08))
            turns[[arm[2] for arm in ARMS]] = rng.normal(0, 0.3, (2, 3))
            turns[[leg[2] for leg in LEGS]] = rng.normal(0, (0.15, 0.25, 0.05), (2, 3))
        keeps_level[[leg[2] for leg in LEGS]] = is_rest or rng.random() < 0.5
    elif body.kind == Kind.HUMANOID:
        turns[1:] = rng.normal(0, 0.08 * (style < 0.5), (LANDMARKS - 1, 3))
    elif style > 0.3:
        turns[[SPINE, CHEST, NECK, HEAD]] = rng.normal(0, [(0.06, 0.12, 0.03)] * 2 + [(0.25, 0.22, 0.06)] * 2)
        turns[TAIL] = rng.normal(0, (0.15 if body.kind == Kind.FISH else 0.35, 0.3, 0.05), (3, 3))
        for chain in (*ARMS, *LEGS):
            turns[chain[:4]] = rng.normal(0, (0.35, 0.06, 0.07), (4, 3)) * style
        flap = rng.normal(0, (0.1, 0.2, 0.45), (3, 3))
        turns[WINGS[0]], turns[WINGS[1]] = flap, flap * (1, -1, -1)
    variety = rng.uniform(0.2, 1.1) * (body.kind not in (Kind.SNAKE, Kind.CRAWLER))
    lengths = rng.normal(0, 0.12, LANDMARKS)
    girths = rng.normal(0, 0.1, LANDMARKS) + rng.normal(0, 0.15)
    lengths[LEGS[0]] += (leg := rng.normal(-0.03, 0.15))
    lengths[ARMS[0]] += leg if body.kind == Kind.QUADRUPED else rng.normal(0, 0.1)
    lengths[HEAD] = rng.normal(0.05, 0.25)
    girths[ROUND_BONES] = lengths[ROUND_BONES]
    lengths, girths = (np.exp(variety * sizes[TWIN_OR_SELF]) for sizes in (lengths, girths))
    matrices, landmarks = bone_matrices(body.landmarks, aims, turns, keeps_level, lengths, girths)
    swell = rng.uniform(0, 0.012) * (rng.random() < 0.5)
    points = skin(body.points, body.normals, body.bones, body.weights, matrices.astype(np.float32), swell)
    return replace(body, points=points, landmarks=landmarks)


@compiled
def rotation(vector: Array) -> Array:
    """The matrix of a rotation vector, by Rodrigues' formula."""
    angle = np.sqrt((vector**2).sum()) + 1e-12
    x, y, z = vector / angle
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    matrix: Array = np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross
    return matrix


@compiled
def bone_matrices(
    rest: Array, aims: Array, turns: Array, keeps_level: Array, lengths: Array, girths: Array
) -> tuple[Array, Array]:
    """Each bone's skinning matrix, and where its landmark goes. A bone with an aim points that way."""
    rotations, matrices, moved = np.zeros((LANDMARKS, 3, 3)), np.zeros((LANDMARKS, 3, 4)), rest.copy()
    for bone in range(LANDMARKS):
        parent = PARENTS[bone]
        turn = np.eye(3) if parent < 0 or keeps_level[bone] else rotations[parent].copy()
        if np.isnan(rest[bone, 0]):
            rotations[bone], matrices[bone] = turn, matrices[parent] if parent >= 0 else np.eye(4)[:3].copy()
            continue
        along = np.nan_to_num(rest[ENDS[bone]] - rest[bone])
        along /= np.sqrt((along**2).sum()) + 1e-12
        turn = turn @ rotation(turns[bone])
        if aims[bone].any():
            axis = np.cross(turn @ along, aims[bone])
            sine = np.sqrt((axis**2).sum()) + 1e-12
            turn = rotation(axis / sine * np.arctan2(sine, ((turn @ along) * aims[bone]).sum())) @ turn
        if parent >= 0:
            moved[bone] = (matrices[parent, :, :3] * rest[bone]).sum(1) + matrices[parent, :, 3]
        linear = turn @ (girths[bone] * np.eye(3) + (lengths[bone] - girths[bone]) * np.outer(along, along))
        rotations[bone], matrices[bone, :, :3], matrices[bone, :, 3] = turn, linear, moved[bone] - linear @ rest[bone]
    return matrices, moved


@compiled
def skin(points: Array, normals: Array, bones: Array, weights: Array, matrices: Array, swell: float) -> Array:
    out = np.empty_like(points)
    for i in range(len(points)):
        x, y = points[i, 0] + swell * normals[i, 0], points[i, 1] + swell * normals[i, 1]
        z, a, b, weight = points[i, 2] + swell * normals[i, 2], bones[i, 0], bones[i, 1], weights[i]
        for k in range(3):
            first = matrices[a, k, 0] * x + matrices[a, k, 1] * y + matrices[a, k, 2] * z + matrices[a, k, 3]
            second = matrices[b, k, 0] * x + matrices[b, k, 1] * y + matrices[b, k, 2] * z + matrices[b, k, 3]
            out[i, k] = weight * first + (1 - weight) * second
    return out
