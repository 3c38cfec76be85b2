"""Adds what real meshes have besides a body: things held and worn, and a base to stand on."""

from dataclasses import replace

import numpy as np
from clay import Clay
from generated import X, Y, Z, tail, wings
from layout import (
    ARMS,
    CHEST,
    HEAD,
    HEAD_TIP,
    HIPS,
    LEGS,
    SPINE,
    TAIL,
    WINGS,
    Array,
    Body,
    Kind,
    Part,
    Random,
    spread,
    unit,
    vec,
)


def cluttered(body: Body, rng: Random) -> Body:
    u, at, some = rng.uniform, body.landmarks, body.points[::40]
    clay, low, high = Clay(float(rng.random() < 0.3)), some.min(0), some.max(0)
    size = float((high - low).max())
    if body.kind == Kind.HUMANOID and rng.random() < 0.55:
        for arm in ARMS:
            if rng.random() < 0.25:
                held(clay, rng, at[arm[3]], size, low[1])
        worn(clay, rng, at, size)
    elif body.kind == Kind.QUADRUPED and rng.random() < 0.06:
        clay.add(at[SPINE], at[SPINE] + Y * size * u(0.05, 0.15), (size * u(0.05, 0.12),) * 2, SPINE, wide=u(1, 2))
    if body.kind != Kind.THING and rng.random() < 0.11:
        centre, half = (low + high) / 2, (high - low) / 2
        radius = max(half[2] * u(0.7, 1.3), size * u(0.18, 0.45))
        top, wide = vec(centre[0], low[1] + 0.006 * size, centre[2]), 1 if rng.random() < 0.7 else u(0.6, 1.5)
        radii, cap = (radius * u(1, 1.15), radius), 0.01 if rng.random() < 0.75 else u(0.05, 0.2)
        clay.add(top - Y * size * spread(rng, 0.008, 0.25), top, radii, HIPS, Part.BASE, wide=wide, cap=cap)
    if not clay.rows:
        return body
    extra = clay.body(body.kind, 30_000 if clay.rows[-1][-1] == Part.BASE else 12_000)
    points, parts = np.concatenate([body.points, extra.points]), np.concatenate([body.parts, extra.parts])
    return replace(body, points=points, parts=parts, landmarks=np.where(np.isnan(at), clay.landmarks, at))


def held(clay: Clay, rng: Random, grip: Array, size: float, floor: float) -> None:
    """A shield, a staff, or a sword, gun or hammer."""
    u, style = rng.uniform, rng.random()
    way, thick = unit(rng.normal(size=3) + vec(np.sign(grip[0]) * 0.4, 0.2, 0.8)), size * u(0.007, 0.02)
    if style < 0.2:
        way, radius = unit(way * vec(1, 0.3, 1)), size * u(0.09, 0.2)
        start = grip + way * 0.03 * size
        clay.add(
            start, start + way * thick, (radius, radius), HIPS, Part.PROP, wide=u(1, 1.5), toward=(0, 1, 0), cap=0.1
        )
        return
    start, end = grip - way * size * u(0.03, 0.12), grip + way * size * u(0.15, 0.6)
    if style < 0.45:
        way = unit(Y + rng.normal(0, 0.15, 3))
        start, end = grip - way * min(grip[1] - floor, 0.6 * size), grip + way * size * u(0.2, 0.55)
    clay.add(
        start, end, (thick, thick * u(0.5, 1.5)), HIPS, Part.PROP, wide=spread(rng, 1, 3), toward=rng.normal(size=3)
    )
    if rng.random() < 0.4:
        across = unit(np.cross(way, rng.normal(size=3))) * size * u(0.01, 0.08)
        clay.add(end - across, end + across, (size * u(0.02, 0.06),) * 2, HIPS, Part.PROP, wide=u(0.3, 1))


def worn(clay: Clay, rng: Random, at: Array, size: float) -> None:
    u, chance = rng.uniform, rng.random(9)
    broad = float(np.linalg.norm(at[ARMS[0][0]] - at[ARMS[1][0]])) / 2
    head, back = float(np.linalg.norm(at[HEAD_TIP] - at[HEAD])), -Z * (0.6 * broad + size * u(0, 0.06))
    if chance[0] < 0.22:  # A pack.
        radius = size * u(0.04, 0.11)
        clay.add(
            at[SPINE] + back - Z * radius / 2,
            at[CHEST] + back + Y * size * u(-0.05, 0.1),
            (radius, radius),
            CHEST,
            Part.PROP,
            wide=u(1, 1.6),
            cap=0.6,
        )
    if chance[1] < 0.15:  # A cape.
        hem = at[HIPS] + back * u(1, 2.5) - Y * size * u(0, 0.4)
        clay.add(at[CHEST] + back * 0.6, hem, (size * 0.01, size * u(0.01, 0.02)), CHEST, wide=broad / size * 100)
    if chance[2] < 0.25:  # A skirt or a robe.
        knees, ankles = (at[[leg[k] for leg in LEGS]] for k in (1, 2))
        hem = knees.mean(0) + (ankles.mean(0) - knees.mean(0)) * u(-0.4, 1.15)
        radius = max(float(np.linalg.norm(knees[0] - knees[1])) / 2 + 0.04 * size, broad) * u(0.9, 1.6)
        clay.add(at[HIPS] + Y * 0.06 * size, hem, (broad * 0.7, radius), HIPS, wide=u(1, 1.25), cap=0.05)
    if chance[3] < 0.2:  # Hair.
        start, radius = (at[HEAD] + at[HEAD_TIP]) / 2 - Z * head * u(0.1, 0.5), head * u(0.2, 0.6)
        clay.add(
            start, start + vec(0, -u(0, 0.3), -u(0, 0.08)) * size, (radius, radius * u(0.3, 1)), HEAD, wide=u(1, 1.5)
        )
    if chance[4] < 0.2:  # A hat.
        brim, radius = at[HEAD] + (at[HEAD_TIP] - at[HEAD]) * 0.75, head * u(0.5, 1.3)
        clay.add(brim, brim + Y * 0.01 * size, (radius, radius), HEAD, cap=0.08)
        clay.add(brim, brim + Y * head * u(0.3, 1.3), (head * 0.45, head * u(0.03, 0.45)), HEAD, cap=0.3)
    if chance[5] < 0.15:  # Shoulder armour.
        radius = size * u(0.04, 0.09)
        for arm in ARMS:
            clay.add(at[arm[0]] + Y * radius * 0.3, 0.7 * at[arm[0]] + 0.3 * at[arm[1]], (radius, radius * 0.8), arm[0])
    if chance[6] < 0.1:  # A weapon on the back or at the belt.
        middle, way = (
            at[SPINE] + back if rng.random() < 0.5 else at[HIPS] + X * broad * 1.2,
            unit(rng.normal(size=3) * (0.5, 1, 0.2)),
        )
        clay.add(middle - way * size * 0.25, middle + way * size * u(0.05, 0.35), (size * 0.015,) * 2, HIPS, Part.PROP)
    if chance[7] < 0.07 and np.isnan(at[WINGS[0][0], 0]):
        wings(clay, rng, vec(0.04 * size, at[CHEST, 1], at[CHEST, 2]) + back * 0.6, size * u(0.3, 0.8))
    if chance[8] < 0.08 and np.isnan(at[TAIL[0], 0]):
        tail(clay, rng, at[HIPS] + back * 0.5, size * u(0.2, 0.6), size * u(0.012, 0.05))
