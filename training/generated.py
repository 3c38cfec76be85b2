"""Makes up humanoids and creatures, with far more varied proportions than the real ones have."""

import numpy as np
from clay import Clay
from layout import (
    ARMS,
    CHEST,
    HEAD,
    HEAD_TIP,
    HIPS,
    LEGS,
    NECK,
    SIGNS,
    SPINE,
    TAIL,
    WINGS,
    Array,
    Body,
    Kind,
    Part,
    Random,
    about,
    spread,
    unit,
    vec,
)

# How many points a generated body's surface gets.
POINTS = 40_000
X, Y, Z = np.eye(3)


def generate(kind: Kind, rng: Random) -> Body:
    clay = Clay(rng.uniform(0.5, 1) if rng.random() < 0.15 else 0)
    makers = {Kind.HUMANOID: humanoid, Kind.FISH: fish, Kind.SNAKE: snake, Kind.CRAWLER: crawler, Kind.THING: thing}
    if kind in makers:
        makers[kind](clay, rng)
    else:
        walker(clay, rng, kind)
    return clay.body(kind, POINTS)


def pitched(degrees: float) -> Array:
    """The direction that is so far above forward."""
    return vec(0, np.sin(np.radians(degrees)), np.cos(np.radians(degrees)))


def curl(start: Array, way: Array, length: float, turn: Array, steps: int) -> list[Array]:
    points = [start]
    for _ in range(steps):
        points.append(points[-1] + way * length / steps)
        way = turn @ way
    return points


def humanoid(clay: Clay, rng: Random) -> None:
    u = rng.uniform
    # A brute has a broad back, a sunken head and thick arms that reach nearly to the floor.
    is_brute = rng.random() < 0.25
    leg, bulk = (u(0.6, 1.3), u(0.3, 0.55)) if is_brute else (spread(rng, 0.5, 2.1), spread(rng, 0.16, 0.6))
    head, limb = (
        spread(rng, 0.17, 0.4) if rng.random() < 0.6 else u(0.4, 1.1),
        min(bulk * u(0.25, 0.6), 0.17 * leg + 0.03),
    )
    wide, top, neck = u(1, 1.5), bulk * u(0.75, 1.3), u(0.12, 0.35)
    if is_brute:
        head, top, neck, limb = u(0.15, 0.3), bulk * u(1, 1.4), u(0, 0.2), u(0.13, 0.3)
    hips, chest = vec(0, leg, 0), vec(0, leg + 1, u(-0.05, 0.1 + 0.3 * is_brute))
    middle, skull = (hips + chest) / 2, chest + vec(0, neck, u(0, 0.1 + 0.3 * is_brute))
    clay.landmarks[:6] = [hips, middle, chest, 0.55 * chest + 0.45 * skull, skull, skull + Y * 1.75 * head]
    waist = bulk * u(0.7, 1.25)
    clay.add(hips + Y * 0.1, middle, (bulk * u(0.8, 1), waist), HIPS, wide=wide, cap=min(1, 0.22 / bulk))
    clay.add(middle, chest - Y * 0.08, (waist, top), SPINE, wide=wide, cap=min(1, 0.22 / top))
    clay.add(chest, skull, (min(head, top) * u(0.3, 0.7),) * 2, NECK)
    clay.add(
        skull + vec(0, 0.65, 0.15) * head, skull + vec(0, 0.8, 0.1) * head, (head * 0.9, head), HEAD, wide=u(0.8, 1.2)
    )
    if rng.random() < 0.5:
        clay.add(
            skull + Y * 0.5 * head, skull + vec(0, 0.45, u(0.9, 1.5)) * head, (head * u(0.15, 0.5), head * 0.2), HEAD
        )
    if rng.random() < 0.3:
        ears(clay, rng, skull + Y * head, head)
    arm, thin, fist, foot = u(0.8, 1.1) * (0.55 + 0.3 * leg), limb * u(0.6, 1.1), u(0.8, 1.7), u(0.1, 0.45)
    stance, ankle, shin, reach = (
        max(bulk * wide * u(0.45, 0.65), limb * 0.9),
        u(0.07, 0.13) * leg,
        u(0.65, 1.15),
        u(0.2, 0.4),
    )
    broad, pad = max(top * wide * 0.95, 0.22), u(1.1, 2) if is_brute and rng.random() < 0.6 else 1.1
    if is_brute:
        arm, thin, broad = u(0.5, 0.8) * (leg + 1), u(0.14, 0.3), broad + u(0, 0.3)
    elif clay.boxy or rng.random() < 0.2:
        broad += thin * rng.random()
    for sign, arms, legs in zip(SIGNS, ARMS, LEGS):
        shoulder = chest + X * sign * broad
        points = [shoulder + X * sign * x for x in (0, 0.52 * arm, arm, arm + 0.5 * reach, arm + reach)]
        clay.chain(arms, points, [thin * pad, thin * 0.9, thin * 0.7, thin * 0.7 * fist, thin * 0.5 * fist])
        clay.add(chest, shoulder, (thin, thin), CHEST)
        if rng.random() < 0.6:
            clay.add(points[2], points[3] + Z * reach * 0.45, (thin * 0.35, thin * 0.25), arms[2])
        places = (
            (leg, 0),
            ((leg + ankle) / 2, 0.02),
            (ankle, -0.02),
            (ankle / 2, 0.65 * foot),
            (ankle / 2, foot + 0.03),
        )
        radii = [limb * 1.25, limb * 0.95, limb * 0.8 * shin, ankle * 0.6, ankle * 0.5]
        clay.chain(legs, [vec(sign * stance, y, z) for y, z in places], radii)
    if rng.random() < 0.12:
        tail(clay, rng, hips - Z * bulk * 0.7, u(0.6, 2), bulk * u(0.15, 0.6))


def ears(clay: Clay, rng: Random, centre: Array, head: float) -> None:
    """Ears, horns or antlers."""
    u = rng.uniform
    way, length, radius = unit(vec(u(0.2, 1.2), u(-0.5, 1.2), u(-0.6, 0.3))), head * u(0.4, 2), head * u(0.08, 0.3)
    bend, wide, branches = about(2, u(-10, 35)), u(1, 2.2), rng.random() < 0.15
    for sign in SIGNS:
        points = [
            centre + (p - centre) * vec(sign, 1, 1) for p in curl(centre + way * head * 0.8, way, length, bend, 2)
        ]
        clay.add(points[0], points[1], (radius, radius), HEAD, wide=wide, toward=(1, 1, 0))
        clay.add(points[1], points[2], (radius, radius * 0.3), HEAD, wide=wide, toward=(1, 1, 0))
        for point in points[1:] * 2 * branches:
            clay.add(point, point + unit(rng.normal(size=3) + Y) * length * 0.7, (head * 0.08, head * 0.05), HEAD)


def tail(clay: Clay, rng: Random, base: Array, length: float, radius: float, rise: float | None = None) -> None:
    u = rng.uniform
    bend = about(0, rng.normal(0, 16 if rise is None else 6)) @ about(1, rng.normal(0, 8))
    points = curl(base, pitched(180 - (u(-80, 95) if rise is None else rise)), length, bend, 4)
    radii = np.linspace(radius, radius * u(0.1, 0.6), 5) * (
        vec(1, 1.8, 2.6)[[0, 1, 2, 2, 1]] if rng.random() < 0.2 and rise is None else 1
    )
    clay.landmarks[TAIL] = points[::2]
    for k in range(4):
        clay.add(points[k], points[k + 1], (radii[k], radii[k + 1]), TAIL[k // 2])


def wings(clay: Clay, rng: Random, root: Array, span: float, is_folded: bool = False) -> None:
    u = rng.uniform
    rise, droop, sweep, chord, has_ribs = u(-25, 65), u(-45, 10), u(-10, 35), span * u(0.2, 0.55), rng.random() < 0.4
    inner, outer = (
        about(2, a) @ about(1, b) @ X * span / 2 for a, b in ((rise, sweep - 20), (rise + droop, sweep + 10))
    )
    back, thick = unit(vec(0, u(-0.8, 0.1), -1)), span * u(0.012, 0.035)
    if is_folded:
        inner, outer, back, has_ribs = vec(0.06, -0.1, -0.45) * span, vec(-0.04, -0.1, -0.5) * span, -Y, False
    for sign, bones in zip(SIGNS, WINGS):
        flip = vec(sign, 1, 1)
        points = [root * flip, (root + inner) * flip, (root + inner + outer) * flip]
        clay.chain(bones, points, [thick * 1.8, thick * 1.3, thick * 0.6])
        for k, taper in enumerate((1, 0.25)):
            ends = points[k] + back * chord * 0.45, points[k + 1] + back * chord * 0.45 * taper
            clay.add(*ends, (thick / 2, thick * taper / 2), bones[k], wide=chord / thick, toward=back)
        for share in (0.3, 0.7) * has_ribs:
            clay.add(
                points[1], points[1] + back * chord * 1.3 + outer * flip * share, (thick, thick / 2), bones[1], wide=3
            )


def walker(clay: Clay, rng: Random, kind: Kind) -> None:
    """A quadruped, a bird or a two-legged dinosaur. Its hips and its chest are one unit apart."""
    u, on_fours, is_bird = rng.uniform, kind == Kind.QUADRUPED, kind == Kind.BIRD
    rear = spread(rng, 0.15, 0.55) if on_fours else u(0.3, 0.75)
    front, wide = rear * u(0.75, 1.35 if on_fours else 1.05), u(0.7, 1.15)
    sprawls, sits = on_fours and rng.random() < 0.15, on_fours and rng.random() < 0.14
    height = rear + (u(0.02, 0.2) if sprawls or sits else spread(rng, 0.15, 1.1) * (1 if on_fours else 1.4))
    pitch = u(30, 60) if sits and not sprawls else rng.normal(2, 7) if on_fours else u(-5, 65 if is_bird else 40)
    if on_fours and not sits and rng.random() < 0.12:
        pitch = u(-40, -10)  # It bows or grazes.
    hips = vec(0, height, 0)
    chest, lift = hips + pitched(pitch), pitched(pitch + 90) * 0.3
    chest[1] = max(chest[1], front + 0.02)
    middle, belly = (hips + chest) / 2, (rear + front) / 2 * u(0.8, 1.25)
    clay.add(hips, middle, (rear, belly), HIPS, wide=wide, cap=u(0.6, 1))
    clay.add(middle, chest, (belly, front), SPINE, wide=wide, cap=u(0.6, 1))
    head = min(front * u(0.35, 0.8), 0.42) if rng.random() < 0.8 else front * u(0.8, 1.5)
    rise = u(-30, 75) if on_fours else u(10, 90)
    neck = front * 0.7 + (spread(rng, 0.08, 0.7) if rng.random() < 0.87 else u(0.7, 1.8))
    top = chest + lift * front
    skull = top + pitched(max(rise, pitch - 10, -15 / neck)) * neck
    face, snout = pitched(u(-55, 12)), head * u(1.3, 3.2)
    nape = (top + skull) / 2 + pitched(rise + 90) * neck * u(-0.12, 0.08)
    clay.landmarks[:6] = [
        hips + lift * rear,
        middle + lift * belly,
        top,
        nape,
        skull,
        skull + face * (snout + 0.3 * head),
    ]
    throat = head * u(0.45, 0.95)
    clay.add(chest, nape, (max(front * u(0.5, 0.9), throat), throat * 1.15), CHEST, wide=wide)
    clay.add(nape, skull, (throat * 1.15, throat), NECK, wide=wide)
    clay.add(skull + face * head * 0.3, skull + face * head * 0.5, (head, head), HEAD, wide=u(0.8, 1.1))
    clay.add(skull, skull + face * snout, (head * 0.8, head * u(0.05, 0.2 if is_bird else 0.65)), HEAD)
    if rng.random() < 0.2:
        clay.add(skull - Y * head * 0.4, skull + about(0, u(20, 45)) @ face * snout, (head * 0.5, head * 0.2), HEAD)
    for _ in range(rng.choice(3, p=(0.15, 0.6, 0.25)) * on_fours):
        ears(clay, rng, skull + face * head * 0.2, head)
    if on_fours and rear > 0.3 and rng.random() < 0.25:
        elephant_face(clay, rng, skull + face * snout, head)
    for k in range(rng.integers(1, 6) * (rng.random() < 0.2)):
        foot = hips + (chest - hips) * rng.random() + Y * belly * 0.7
        clay.add(foot, foot + Y * u(0.1, 0.4), (belly * u(0.2, 0.6), 0.04), SPINE, wide=u(0.2, 1))
    base = hips + lift * rear - pitched(pitch) * rear * 0.7
    if kind == Kind.BIPED or (on_fours and rng.random() < (0.8 if sprawls else 0.15)):
        tail(clay, rng, base, u(1, 2.8), rear * u(0.45, 0.8), u(-25, 10))
    elif is_bird:
        end = base + pitched(180 + pitch * 0.6 + u(-55, 10)) * spread(rng, 0.2, 1.5)
        clay.landmarks[TAIL] = [base, (base + end) / 2, end]
        clay.add(base, end, (rear * 0.25, rear * 0.12), TAIL[0], wide=u(1.5, 6))
    elif rng.random() < 0.85:
        tail(clay, rng, base, spread(rng, 0.2, 1.7), spread(rng, 0.025, 0.12))
    thick = rear * (u(0.07, 0.16) if is_bird else spread(rng, 0.15, 0.5))
    zigzag = u(0, 0.17) if on_fours else u(0.1, 0.25)
    legs(clay, rng, LEGS, hips + X * rear * wide * 0.6, (rear * u(0.35, 0.65), thick), 0.9 if sits else zigzag, sprawls)
    if on_fours:
        root = chest + vec(front * wide * 0.6, -0.1 * front, 0)
        is_stretched = root[1] < front + 0.15 and not sprawls and rng.random() < 0.6
        legs(clay, rng, ARMS, root, (front * u(0.3, 0.5), thick), -zigzag * 0.6, sprawls, u(1, 2.5) * is_stretched)
    elif not is_bird and rng.random() < 0.85:
        reach = u(0.3, 1.1)
        steps = np.array([(0, 0, 0), (0.15, -0.4, 0), (0.15, -0.55, 0.35), (0.15, -0.62, 0.45), (0.15, -0.72, 0.5)])
        for sign, bones in zip(SIGNS, ARMS):
            points = (chest + vec(front * wide * 0.75, -0.3 * front, 0) + steps * reach) * vec(sign, 1, 1)
            clay.chain(bones, list(points), list(np.linspace(0.13, 0.05, 5) * reach))
    if is_bird or rng.random() < 0.17:
        is_folded = is_bird and rng.random() < 0.5
        root = chest + vec(front * wide * (u(0.6, 0.95) if is_folded else 0.55), front * 0.45, -0.1)
        wings(clay, rng, root, u(1.2, 1.8) if is_folded else u(1.2, 3.8), is_folded)


def elephant_face(clay: Clay, rng: Random, nose: Array, head: float) -> None:
    u = rng.uniform
    clay.strand(
        curl(nose, pitched(u(-85, -40)), nose[1] * u(0.6, 1.05), about(0, u(-35, 12)), 4),
        (head * 0.45, head * 0.2),
        HEAD,
    )
    tusk, ear = (
        curl(nose + X * head * 0.45, unit(vec(0.2, -0.8, 0.6)), head * u(0.5, 3), about(0, -25), 3),
        head * u(0.6, 1.3),
    )
    for sign in SIGNS:
        clay.strand([point * vec(sign, 1, 1) for point in tusk], (head * 0.14, head * 0.05), HEAD)
        centre = clay.landmarks[HEAD] + X * sign * (head + ear * 0.6)
        clay.add(centre, centre - Y * ear * 0.5, (ear, ear * 0.7), HEAD, wide=0.12, toward=(sign * 0.5, 0, 1))


def legs(
    clay: Clay,
    rng: Random,
    pair: tuple[range, range],
    root: Array,
    radii: tuple[float, float],
    zigzag: float,
    sprawls: bool,
    stretch: float = 0,
) -> None:
    """Two legs from `root` down to the floor. A positive `zigzag` puts the knee forward and the hock back.

    With a `stretch`, they lie that many times their height forward along the floor.
    """
    u, (thigh, thick), height = rng.uniform, radii, root[1]
    out, toe, ahead = u(0.25, 0.55) if sprawls else u(-0.02, 0.1) * height, u(0.3, 2.5) * thick, rng.normal(0, 0.08)
    knee, hock = (0.95, 0.25) if sprawls else (u(0.58, 0.68), u(0.25, 0.36))
    steps = [
        (0, 1, 0),
        (0.8 * out, knee, zigzag),
        (out, hock, ahead - min(zigzag, 0.3)),
        (out, 0.08, ahead + max(zigzag - 0.3, 0)),
    ]
    if stretch:
        steps = [(0, 1, 0), (out, 0.3, 0.1 * stretch), (out, 0.18, 0.7 * stretch), (out, 0.14, stretch)]
    points = [vec(root[0] + x, y * height, root[2] + z * height) for x, y, z in steps]
    points.append(vec(points[3][0], 0.03 * height, points[3][2] + toe + 0.02))
    sizes = [max(thigh, thick), (max(thigh, thick) + 2 * thick) / 3, thick, thick * u(0.8, 1.2), thick * u(0.5, 1)]
    for sign, bones in zip(SIGNS, pair):
        clay.chain(bones, [point * vec(sign, 1, 1) for point in points], sizes)


def fish(clay: Clay, rng: Random) -> None:
    u = rng.uniform
    deep, wide = spread(rng, 0.07, 0.33), u(0.35, 1.15) if rng.random() < 0.9 else u(2, 4)
    places, radii = (
        (0.5 - deep * 0.5, 0.28, 0.19, 0.1, 0, -0.15, -0.38, -0.52),
        (u(0.3, 0.7), 0.92, 1, 1, 0.9, 0.68, 0.22, 0.08),
    )
    bones = (HEAD_TIP, HEAD, NECK, CHEST, SPINE, HIPS, TAIL[1], TAIL[2])
    clay.landmarks[[*bones, TAIL[0]]] = [Z * z for z in (0.5, *places[1:], -0.24)]
    for k, bone in enumerate((HEAD, NECK, CHEST, SPINE, HIPS, TAIL[0], TAIL[1])):
        clay.add(Z * places[k], Z * places[k + 1], (deep * radii[k], deep * radii[k + 1]), bone, wide=wide)
    fluke, size = X if rng.random() < 0.3 else Y, u(0.08, 0.22) + deep * u(0, 0.5)
    for sign in SIGNS:
        end = Z * -u(0.5, 0.62) + fluke * sign * size
        clay.add(Z * -0.42, end, (0.008, 0.004), TAIL[1], wide=u(5, 9), toward=(0, 0, 1))
        if rng.random() < (0.85 if sign > 0 else 0.4):
            root = vec(0, sign * deep * 0.8, u(-0.15, 0.12))
            clay.add(
                root,
                root + vec(0, sign * u(0.06, 0.2), -0.1),
                (0.01, 0.004),
                SPINE,
                Part.FIN,
                wide=u(5, 14),
                toward=(0, 0, 1),
            )
    for z, length in ((0.2, u(0.08, 0.32)), (-0.1, u(0.04, 0.2)))[: rng.integers(1, 3)]:
        root, way = vec(deep * wide * 0.7, -deep * 0.4, z), unit(vec(1, u(-0.9, 0), u(-0.9, -0.1)))
        for sign in SIGNS:
            ends = root * vec(sign, 1, 1), (root + way * length) * vec(sign, 1, 1)
            clay.add(*ends, (0.011, 0.005), CHEST if z > 0 else HIPS, Part.FIN, wide=5, toward=(0, 0, 1))


def snake(clay: Clay, rng: Random) -> None:
    u, steps = rng.uniform, 24
    radius, wave, waves, phase = spread(rng, 0.01, 0.075), u(0, 85) * (rng.random() < 0.7), u(0.5, 3), u(0, 7)
    coil, rise, rears_from = (
        rng.normal(0, 12) * (rng.random() < 0.3),
        u(30, 115) * (rng.random() < 0.5),
        rng.integers(6, 18),
    )
    points = [np.zeros(3)]
    for k in range(steps):
        yaw = wave * np.sin(phase + waves * 6.28 * k / steps) * min(1, (steps - k) / 5) + coil * (steps - k)
        pitch = rise * np.clip(min(k - rears_from, 22 - k) / 2, 0, 1) * (1 + 0.3 * np.sin(phase + k / 2))
        points.append(points[-1] + about(1, yaw) @ pitched(pitch) / steps)
    blunt, head = u(0.1, 0.6), radius * u(0.9, 1.7)
    for k in range(steps):
        first, last = (radius * min(1, blunt + at / 9, 1.0 - 0.03 * (at - 16)) for at in (k, k + 1))
        clay.add(points[k], points[k + 1], (first, last), HIPS, Part.TAIL if k < 10 else Part.TRUNK)
    nose = points[-2] + unit(points[-1] - points[-2]) * max(head * u(1, 2.2), 1 / steps)
    clay.add(points[-2], nose, (head, head * 0.55), HIPS, Part.HEAD, wide=u(1, 1.4))
    if rng.random() < 0.4:
        clay.add(points[-2] - Y * head * 0.6, nose - Y * head * u(1, 2), (head * 0.5, head * 0.25), HIPS, Part.HEAD)
    clay.landmarks[:9] = [*(points[k] for k in (12, 16, 19, 21, 23)), nose, *(points[k] for k in (10, 5, 0))]


def crawler(clay: Clay, rng: Random) -> None:
    """A spider, an insect, a crab, a scorpion or an octopus."""
    u, pairs, is_soft = rng.uniform, int(rng.choice([3, 3, 4, 4, 4, 5, 6])), rng.random() < 0.15
    radius, height, length, wide = u(0.12, 0.3), u(0.2, 0.6), spread(rng, 0.15, 0.8), u(0.9, 1.5)
    hips, chest, head = vec(0, height, -length / 2), vec(0, height, length / 2), radius * u(0.4, 0.9)
    skull = chest + Z * radius * 0.8
    clay.landmarks[:6] = [hips, (hips + chest) / 2, chest, (chest + skull) / 2, skull, skull + Z * head * 1.4]
    clay.add(hips, chest, (radius, radius), HIPS, wide=wide)
    clay.add(skull, skull + Z * head * 0.4, (head, head), HEAD)
    base, style = hips - Z * radius * 0.7, rng.random()
    if is_soft:
        clay.add(Y * height, vec(0, height + u(0.3, 0.7), -0.15), (radius, radius * u(1.1, 1.8)), HIPS)
    elif style < 0.55:
        size, way = radius * u(0.8, 1.9), pitched(180 - u(-10, 30))
        points = [base, base + way * size * 1.3, base + way * size * u(2.2, 3.2)]
        clay.landmarks[TAIL] = points
        clay.add(base + way * size, points[2] - way * size * 0.8, (size, size * 0.8), TAIL[0])
    elif style < 0.8:
        points = curl(base, pitched(170), u(1, 2.2), about(0, u(0, 38)), 6)
        clay.landmarks[TAIL] = points[::3]
        clay.strand(points, (radius * 0.5, radius * 0.2), TAIL[0])
    reach, thick, arch, fan, claws = u(0.5, 1.4), spread(rng, 0.018, 0.07), u(0, 0.5), u(30, 70), rng.random() < 0.3
    for k, share in enumerate(np.linspace(1, -1, pairs)):
        for sign in SIGNS:
            root = vec(sign * radius * wide * 0.7, height, share * length / 2)
            way = about(1, -share * fan + rng.normal(0, 6)) @ X * vec(sign, 1, 1) * reach
            lifts = (0, arch * reach * 0.7, arch * reach * 0.5 - 0.3 * height, max(rng.normal(0, 0.08), 0) - height)
            points = [root + way * out + Y * lift for out, lift in zip((0, 0.4, 0.75, 1), lifts)]
            if is_soft:
                points = curl(
                    root,
                    unit(unit(way) - Y * u(0.2, 1.5)),
                    reach * 1.3,
                    about(2, sign * u(5, 25)) @ about(1, u(-20, 20)),
                    5,
                )
            clay.strand(points, (thick * (1.3 + is_soft), thick * 0.5), HIPS, Part.LIMB)
            if claws and k == 0:
                clay.add(points[-2], points[-1] + Z * 0.2, (thick * 2.5, thick), HIPS, Part.LIMB)
    if rng.random() < 0.4:
        ears(clay, rng, skull + Z * head * 0.5, head)


def thing(clay: Clay, rng: Random) -> None:
    """No character: a piece of furniture, a plant or a heap."""
    u, style = rng.uniform, rng.random()
    clay.boxy = float(rng.random() < 0.6)
    if style < 0.3:
        deep, wide, height, thick = u(0.3, 0.6), u(1, 2), u(0.4, 1.2), u(0.03, 0.08)
        clay.add(Y * height, Y * (height + u(0.04, 0.3)), (deep, deep), HIPS, Part.PROP, wide=wide, cap=0.05)
        for x, z in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
            foot = vec(x * deep * wide, 0, z * deep) * 0.8
            clay.add(foot, foot + Y * height * (2 if z < 0 and style < 0.15 else 1), (thick, thick), HIPS, Part.PROP)
        return
    starts = [np.zeros(3)]
    for _ in range(rng.integers(1, 8)):
        start = starts[rng.integers(len(starts))]
        starts.append(start + (np.eye(3)[rng.integers(3)] if clay.boxy else unit(rng.normal(size=3) + Y)) * u(0.1, 1))
        radius = spread(rng, 0.05, 0.6)
        clay.add(
            start, starts[-1], (radius, radius * u(0.6, 1)), HIPS, Part.PROP, wide=spread(rng, 0.2, 2), cap=u(0, 1)
        )
