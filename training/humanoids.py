"""Finds the landmarks of an artist's humanoid from its joints' names."""

import re
from collections import Counter
from typing import Any

import numpy as np
from artist import Artist, lineage
from layout import ARMS, CHEST, HEAD, HEAD_TIP, HIPS, LEGS, NECK, SPINE, TAIL, unit

# The names of the three main joints of an arm and of a leg. Earlier spellings win.
SPELLINGS = (
    ("upperarm", "uparm", "armupper", "arm", "shldr"),
    ("forearm", "lowerarm", "lowarm", "armlower", "elbow"),
    ("wrist", "hand", "palm", "fist"),
    ("upleg", "upperleg", "legupper", "thigh", "hip", "leg"),
    ("lowerleg", "lowleg", "leglower", "foreleg", "calf", "shin", "knee", "leg"),
    ("ankle", "foot", "upperfoot"),
)
NOISE = {"mixamorig", "def", "j", "bip", "c", "b", "cc", "base", "bone", "jnt", "joint", "armature"}
SIDES = {"l": 0, "left": 0, "r": 1, "right": 1}
PROPS = re.compile(r"(?i)weapon|sword|shield|gun\b|rifle|axe\b|trident|staff|backpack")


def main_joints(names: list[str], parents: list[int]) -> tuple[int, list[list[int]]]:
    """The head, and the three joints of the left arm, the right arm, the left leg and the right leg."""
    split = [re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name.split(":")[-1]) for name in names]
    words = [[word.lower() for word in name] for name in split]
    counts = Counter(word for name in words for word in set(name))
    skipped = NOISE | set(SIDES) | {word for word, count in counts.items() if count > 0.8 * len(words)}
    known: dict[tuple[int | None, str], int] = {}
    for joint in sorted(range(len(words)), key=lambda joint: len(lineage(parents, joint))):
        side = next((SIDES[word] for word in words[joint] if word in SIDES), None)
        known.setdefault((side, "".join(word for word in words[joint] if word not in skipped)), joint)
    left, right = (
        [next(known[side, word] for word in row if (side, word) in known) for row in SPELLINGS] for side in (0, 1)
    )
    return known[None, "head"], [left[:3], right[:3], left[3:], right[3:]]


def label_humanoid(artist: Artist, source: dict[str, Any]) -> None:
    head, limbs = (source["head"], source["limbs"]) if "limbs" in source else main_joints(artist.names, artist.parents)
    up = unit(artist.heads[head] - artist.heads[[limbs[2][2], limbs[3][2]]].mean(0))
    left = unit(artist.heads[limbs[0][0]] - artist.heads[limbs[1][0]])
    artist.stand(np.array([left, up, np.cross(left, up)]))
    at, spine = artist.heads, artist.lineage(head)[1:] or [head]
    hips, chest = at[[limbs[2][0], limbs[3][0]]].mean(0), at[[limbs[0][0], limbs[1][0]]].mean(0)
    middle = min(spine, key=lambda joint: float(np.linalg.norm(at[joint] - (hips + chest) / 2)))
    is_neck = chest[1] - 0.02 < at[spine[0], 1] < at[head, 1]
    artist.place(HIPS, artist.parents[limbs[2][0]], hips)
    artist.place(SPINE, middle, np.append((hips + chest)[:2] / 2, (at[middle, 2] * 2 + hips[2] + chest[2]) / 4))
    artist.place(CHEST, artist.parents[limbs[0][0]], chest)
    artist.place(NECK, spine[0], at[spine[0]] if is_neck else (chest + at[head]) / 2)
    artist.bones[:] = np.where(at[:, 1] > 0.7 * hips[1] + 0.3 * chest[1], SPINE, HIPS)
    artist.claim(HEAD, head)
    skull = (
        artist.points[artist.points[:, 1] > at[head, 1]]
        if len(skull := artist.flesh(artist.below(head))) < 20
        else skull
    )
    artist.place(HEAD_TIP, head, np.array([at[head, 0], np.quantile(skull[:, 1], 0.97), np.median(skull[:, 2])]))
    hand = min(
        np.linalg.norm(artist.flesh(artist.below(arm[2])) - at[arm[2]], axis=1).max(initial=0.05) for arm in limbs[:2]
    )
    for chain, joints in zip((*ARMS, *LEGS), limbs):
        for bone, joint in zip(chain, joints):
            artist.claim(bone, joint)
        end, flesh = at[joints[2]], artist.flesh(artist.below(joints[2]))
        way = unit(end - at[joints[1]]) if chain in ARMS else np.array([0, -0.3, 1])
        if chain in ARMS:
            # What reaches much further than the smaller hand is something that this hand holds.
            is_held = np.isin(artist.owners, artist.below(joints[2])) & (
                np.linalg.norm(artist.points - end, axis=1) > 1.25 * hand
            )
            artist.is_prop |= is_held
            flesh = flesh[np.linalg.norm(flesh - end, axis=1) <= 1.25 * hand]
        reach = (flesh - end) @ way
        tip = flesh[reach >= np.quantile(reach, 0.93)].mean(0) if len(flesh) > 20 else end + 0.03 * way
        ball = (end + tip) / 2 if chain in ARMS else (0.35 * end + 0.65 * tip) * (1, 0, 1) + (0, tip[1], 0)
        artist.place(chain[3], joints[2], ball)
        artist.place(chain[4], joints[2], tip)

    def is_trailing(joint: int) -> bool:
        below = artist.below(joint)
        return bool(
            len(artist.flesh([joint]))
            and set(artist.bones[below]) <= {HIPS, SPINE}
            and at[below, 2].min() < hips[2] - 0.3
        )

    tails = [
        j
        for j, name in enumerate(artist.names)
        if artist.bones[j] in (HIPS, SPINE) and ("tail" in name.lower() or is_trailing(j))
    ]
    if tails and len(artist.flesh(tails)) > 50:
        artist.follow(TAIL, min(tails, key=lambda joint: len(artist.lineage(joint))), (0, 0.5, 1))
    artist.is_prop |= np.isin(artist.owners, [joint for joint, name in enumerate(artist.names) if PROPS.search(name)])
    artist.is_prop |= (artist.bones[artist.owners] <= SPINE) & (np.abs(artist.points[:, 0] - hips[0]) > 0.3)
