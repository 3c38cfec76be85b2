"""Finds the landmarks of an artist's creature from the shape of its skeleton."""

import re
from typing import Any

import numpy as np
from artist import Artist
from layout import ARMS, CHEST, HEAD, HEAD_TIP, HIPS, LEGS, NECK, SPINE, TAIL, WINGS, Array, Kind, Part, about
from scipy.spatial import KDTree

HEADS = re.compile(r"(?i)head|^hed|kopf|golova")
WING_NAMES = re.compile(r"(?i)wing|^w0")
# Along a leg from its root to its toe: the knee, the hock, the toes.
LEG_SHARES = (0, 0.35, 0.66, 0.87, 1)


def label_creature(artist: Artist, kind: Kind, source: dict[str, Any]) -> None:
    """`source` may give the `head` by its joint's number, and a `turn` about X and Y."""
    used = [joint for joint in range(len(artist.names)) if (artist.owners == joint).sum() >= 5]
    root = min(used, key=lambda joint: len(artist.lineage(joint)))
    pitch, yaw = source.get("turn", (0, 0))
    axes = artist.file.skinning()[root, :3, :3]
    artist.stand(about(1, yaw) @ about(0, pitch) @ axes)
    named = [
        joint
        for joint in range(len(artist.names))
        if HEADS.search(artist.names[joint]) and len(artist.flesh(artist.below(joint)))
    ]
    head = source["head"] if "head" in source else min(named, key=lambda joint: len(artist.lineage(joint)))
    if "turn" not in source:
        x, _, z = artist.heads[head] - artist.points.mean(0)
        artist.stand(about(1, -np.degrees(np.arctan2(x, z))))
    if kind == Kind.SNAKE:
        label_snake(artist, head, used)
        return
    join_loose_feet(artist, used)
    limbs = limb_roots(artist, head, used)
    pairs = sort_limbs(artist, kind, limbs)
    in_limbs = {joint for limb in limbs for joint in artist.below(limb)}
    axial = [joint for joint in used if joint not in in_limbs and joint not in artist.below(head)]
    label_trunk(artist, kind, head, axial, pairs)
    for chains, roots in pairs.items():
        for chain, limb in zip(chains, roots):
            artist.follow(chain, limb, (0, 0.5, 1) if chains == WINGS else LEG_SHARES, 0.13)
    if kind in (Kind.FISH, Kind.CRAWLER):
        artist.parts.update({joint: Part.FIN if kind == Kind.FISH else Part.LIMB for joint in in_limbs})


def join_loose_feet(artist: Artist, used: list[int]) -> None:
    """Rigs with inverse kinematics hang their feet from the root. Each goes under the joint whose flesh it touches."""
    for joint in used:
        flesh = artist.flesh([joint])
        above = next((other for other in artist.lineage(joint)[1:] if other in used), None)
        is_foot = flesh[:, 1].mean() < 0.08 and abs(flesh[:, 0].mean()) > 0.02
        if is_foot and (above is None or (abs(artist.heads[above, 0]) < 0.01 and flesh[:, 1].max() < 0.1)):
            others = np.isin(artist.owners, [other for other in used if other not in artist.below(joint)])
            higher = others & (artist.points[:, 1] > flesh[:, 1].mean())
            artist.parents[joint] = artist.owners[higher][KDTree(artist.points[higher]).query(artist.heads[joint])[1]]


def limb_roots(artist: Artist, head: int, used: list[int]) -> list[int]:
    """The highest joints that are off the middle with all their flesh on that side, but for collar and hip bones."""
    roots: list[int] = []
    for joint in sorted(set(range(len(artist.names))) - set(artist.below(head)), key=lambda j: len(artist.lineage(j))):
        across = artist.flesh(artist.below(joint))[:, 0]
        if len(across) < 100 or set(roots) & set(artist.lineage(joint)) or joint in artist.lineage(head):
            continue
        is_sided = abs(np.sign(across).mean()) > 0.85
        is_out = abs(artist.heads[joint, 0]) > min(0.5 * abs(np.median(across)), 0.03)
        if is_sided and is_out and joint in used and np.ptp(artist.path_from(joint)[1], axis=0).max() > 0.06:
            roots.append(joint)
    return roots


def sort_limbs(artist: Artist, kind: Kind, limbs: list[int]) -> dict[tuple[range, range], list[int]]:
    """The left and the right root of the legs, the arms and the wings, where there are such."""
    pairs: dict[tuple[range, range], list[int]] = {LEGS: [], ARMS: [], WINGS: []}
    for sign in (1, -1) * (kind not in (Kind.FISH, Kind.CRAWLER)):
        lines = {
            limb: artist.path_from(limb)[1]
            for limb in limbs
            if sign * artist.flesh(artist.below(limb))[:, 0].mean() > 0
        }
        widest = sorted(lines, key=lambda limb: -abs(lines[limb][-1, 0]))
        wings = [
            limb
            for limb in widest
            if kind == Kind.BIRD or any(WING_NAMES.search(artist.names[j]) for j in artist.below(limb))
        ][:1]
        lowest = sorted((limb for limb in lines if limb not in wings), key=lambda limb: lines[limb][-1, 1])
        legs = lowest[:1] if kind == Kind.BIRD else sorted(lowest[:2], key=lambda limb: lines[limb][0, 2])
        for chains, found in ((LEGS, legs[:1]), (ARMS, legs[1:]), (WINGS, wings)):
            pairs[chains] += found
    return {chains: roots for chains, roots in pairs.items() if len(roots) == 2}


def label_trunk(
    artist: Artist, kind: Kind, head: int, axial: list[int], pairs: dict[tuple[range, range], list[int]]
) -> None:
    at = artist.heads
    central = [joint for joint in axial if abs(at[joint, 0]) < 0.02] or axial
    last = min(
        axial,
        key=lambda joint: (artist.flesh([joint]).mean(0) @ (0, 0.1, 1) + abs(at[joint, 0]))
        - 0.02 * len(artist.lineage(joint)),
    )
    up, down = artist.lineage(last), artist.lineage(head)
    route = [j for j in up if j not in down] + [j for j in down if j in up][:1] + [j for j in down[::-1] if j not in up]
    route = [joint for joint in route if joint in (*central, *up[:-1], head) and joint in (*axial, head)]
    tip = artist.path_from(last)[1][-1]
    line = np.vstack([tip, at[route]])
    along = np.append(0, np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum())
    fine = np.linspace(0, along[-1], 200)
    curve = np.stack([np.interp(fine, along, line[:, axis]) for axis in range(3)], 1)

    def nearest(point: Array) -> float:
        return float(fine[np.linalg.norm(curve - point, axis=1).argmin()])

    fore = pairs.get(ARMS) or pairs.get(WINGS)
    hips = nearest(at[pairs[LEGS]].mean(0)) if LEGS in pairs else along[-1] * (0.5 if kind == Kind.FISH else 0.65)
    chest = nearest(at[fore].mean(0)) if fore else hips + 0.6 * (along[-1] - hips)
    base = max(hips - 0.06, 0)
    places = {HIPS: hips, SPINE: (hips + chest) / 2, CHEST: chest, NECK: (chest + along[-1]) / 2}
    if base > 0.03:
        places |= dict(zip(TAIL, (base, base / 2, 0)))
    for landmark, place in places.items():
        carrier = route[int(np.abs(along[1:] - place).argmin())]
        artist.place(landmark, carrier, curve[np.abs(fine - place).argmin()])
    for joint in axial:
        place = nearest(artist.flesh([joint]).mean(0))
        forward = [bone for bone in (HIPS, SPINE, CHEST, NECK) if places[bone] <= place]
        artist.bones[joint] = (
            TAIL[int(place < base / 2)] if place < base and base > 0.03 else max(forward, default=HIPS)
        )
    artist.claim(HEAD, head)
    face = artist.flesh(artist.below(head))
    reach = (
        (face - at[head]) @ (0, -0.3, 1)
        - np.abs(face[:, 0] - at[head, 0])
        - 5 * np.maximum(np.linalg.norm(face - at[head], axis=1) - 0.22, 0)
    )
    artist.place(HEAD_TIP, head, face[reach >= np.quantile(reach, 0.97)].mean(0))


def label_snake(artist: Artist, head: int, used: list[int]) -> None:
    label_trunk(artist, Kind.FISH, head, [joint for joint in used if joint not in artist.below(head)], {})
    artist.parts.update(
        {joint: Part(int(part)) for joint, part in enumerate(np.array([0, 0, 0, 0, 1, 1, 2, 2, 2])[artist.bones])}
    )
    artist.bones[:] = HIPS
