"""An endless supply of training examples."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from characters import Character
from clutter import cluttered
from generated import generate
from layout import ARMS, LEGS, MIRRORED, MIRRORED_PARTS, TAIL, WINGS, Array, Body, Kind, Random, about
from patches import GLANCE, LOOK, patches_of
from posing import posed, stance_of
from torch import Tensor

# For each kind of body: its share of the examples, and the share of those that are generated.
MIX = {
    Kind.HUMANOID: (0.51, 0.3),
    Kind.QUADRUPED: (0.25, 0.5),
    Kind.BIPED: (0.05, 0.55),
    Kind.BIRD: (0.05, 0.75),
    Kind.FISH: (0.04, 0.65),
    Kind.SNAKE: (0.03, 0.9),
    Kind.CRAWLER: (0.05, 0.7),
    Kind.THING: (0.02, 1.0),
}
# An example keeps at most this many patches, chosen at random.
MOST_PATCHES = 320
# Turns that take +Y to +X, +Y, +Z, -X, -Y and -Z.
UPS = (about(2, -90), np.eye(3), about(0, 90), about(2, 90), about(0, 180), about(0, -90))


@dataclass
class Batch:
    inputs: Tensor
    centres: Tensor
    valid: Tensor
    parts: Tensor
    landmarks: Tensor
    # How much each landmark counts: 0 where the body lacks it or does not stand upright.
    counts: Tensor
    kind: Tensor
    up: Tensor
    # In radians about +Y, from +Z.
    heading: Tensor
    has: Tensor


class Supply:
    def __init__(self, characters: list[Character], capture: list[Array], rng: Random) -> None:
        self.rng = rng
        self.real = {kind: [one for one in characters if one.rest.kind == kind] for kind in Kind}
        frames = capture + [frame for one in self.real[Kind.HUMANOID] for frame in one.motion]
        self.stances = np.array([stance for stance in map(stance_of, frames) if stance[8, 1] > 0.6])

    def body(self) -> Body:
        rng = self.rng
        kind = Kind(rng.choice(len(MIX), p=[share for share, _ in MIX.values()]))
        if rng.random() < MIX[kind][1] or not self.real[kind]:
            return cluttered(posed(generate(kind, rng), rng, self.stances), rng)
        one, style = self.real[kind][rng.integers(len(self.real[kind]))], rng.random()
        if one.frames and style < (0.1 if kind == Kind.HUMANOID else 0.45):
            return cluttered(posed(one.frames[rng.integers(len(one.frames))], rng, None), rng)
        return cluttered(posed(one.rest, rng, None if style > 0.9 else self.stances), rng)

    def example(self, body: Body, is_glance: bool) -> list[Array]:
        """A glance sees the body any way round. A close look mostly sees it from the front, as it will when in use."""
        rng, style = self.rng, self.rng.random()
        up = int(rng.choice([0, 2, 3, 4, 5])) if style < (0.25 if is_glance else 0.02) else 1
        heading = rng.normal(0, 14) * (rng.random() < 0.75)
        if style < (0.55 if is_glance else 0.12):
            heading = rng.uniform(-180, 180) if rng.random() < 0.5 else heading + 90 * rng.integers(4)
        tilt = about(0, rng.normal(0, 4)) @ about(2, rng.normal(0, 2)) if rng.random() < 0.5 else np.eye(3)
        matrix = UPS[up] @ about(1, heading) @ tilt * np.exp(rng.normal(0, 0.06, 3))
        landmarks, parts = body.landmarks, body.parts
        if rng.random() < 0.5:
            matrix, landmarks, parts = matrix * (-1, 1, 1), landmarks[MIRRORED], MIRRORED_PARTS[parts]
        points, fineness = (
            body.points @ matrix.T.astype(np.float32),
            (GLANCE if is_glance else LOOK) * rng.uniform(0.92, 1.08),
        )
        inputs, centres, octants, origin, unit = patches_of(points, parts, fineness, rng.random(3))
        kept = rng.permutation(len(inputs))[:MOST_PATCHES]
        present = ~np.isnan(landmarks[:, 0])
        counts = present * (up == 1) * (1 if np.cos(np.radians(heading)) > 0.6 else 0.25)
        return [
            inputs[kept],
            centres[kept],
            np.ones(len(kept), bool),
            octants[kept] + 1 if up == 1 else np.zeros_like(octants[kept]),
            np.nan_to_num((landmarks @ matrix.T - origin) / unit).astype(np.float32),
            counts.astype(np.float32),
            np.array([body.kind]),
            np.array([up]),
            np.array([np.radians(heading)], np.float32),
            present[[TAIL[0], ARMS[0][0], LEGS[0][0], WINGS[0][0]]].astype(np.float32),
        ]

    def batches(self, size: int, glances: float) -> Iterator[Batch]:
        """Eight batches. Examples with a similar number of patches go together, so that little is padding."""
        rows = [self.example(self.body(), self.rng.random() < glances) for _ in range(8 * size)]
        rows = sorted((row for row in rows if len(row[0]) > 4), key=lambda row: len(row[0]))
        for first in self.rng.permutation(np.arange(0, len(rows), size)):
            yield batch_of(rows[first : first + size])


def batch_of(rows: list[list[Array]]) -> Batch:
    columns = ([torch.from_numpy(array) for array in column] for column in zip(*rows))
    return Batch(*(torch.nn.utils.rnn.pad_sequence(column, batch_first=True) for column in columns))
