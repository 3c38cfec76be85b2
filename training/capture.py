"""Reads a humanoid's stances from motion capture in BVH."""

from pathlib import Path

import numpy as np
from humanoids import main_joints
from layout import ARMS, CHEST, HIPS, LANDMARKS, LEGS, Array, about

# How many frames of a take are used.
FRAMES = 40


def captured(path: Path) -> list[Array]:
    """The limbs' and the trunk's landmarks in some frames, with Y up."""
    header, motion = path.read_text().split("MOTION")
    names: list[str] = []
    words, parents, offsets, channels, open_joints = header.split(), [], [], {}, [-1]
    for k, word in enumerate(words):
        if word == "{":
            parents.append(open_joints[-1])
            open_joints.append(len(names))
            names.append(words[k - 1])
            offsets.append(np.array(words[k + 2 : k + 5], float))
        elif word == "CHANNELS":
            channels[open_joints[-1]] = words[k + 2 : k + 2 + int(words[k + 1])]
        elif word == "}":
            open_joints.pop()
    head, limbs = main_joints(names, parents)
    rows, frames = motion.strip().splitlines()[2:], []
    for row in rows[:: max(len(rows) // FRAMES, 1)]:
        values, turns, at = iter(map(float, row.split())), {-1: np.eye(3)}, np.zeros((len(names) + 1, 3))
        for joint, parent in enumerate(parents):
            at[joint], turns[joint] = at[parent] + turns[parent] @ offsets[joint], turns[parent]
            for channel, value in zip(channels.get(joint, []), values):
                if channel.endswith("rotation"):
                    turns[joint] = turns[joint] @ about("XYZ".index(channel[0]), value)
        if at[head, 2] > at[head, 1]:
            at = at @ about(0, -90).T
        landmarks = np.zeros((LANDMARKS, 3))
        for chain, joints in zip((*ARMS, *LEGS), limbs):
            landmarks[chain[:3]] = at[joints]
        landmarks[CHEST], landmarks[HIPS] = (landmarks[[pair[0][0], pair[1][0]]].mean(0) for pair in (ARMS, LEGS))
        frames.append(landmarks)
    return frames
