"""Builds bodies and clutter from tapered, flattened and boxy capsules."""

import numpy as np
from layout import LANDMARKS, PART_OF_BONE, Array, Body, Kind, Part, compiled

# The turn between neighbours of a Fibonacci lattice, in radians, which spreads points evenly round an axis.
GOLDEN_ANGLE = 2.399963229728653


class Clay:
    def __init__(self, boxy: float = 0) -> None:
        self.boxy = boxy
        self.rows: list[tuple[float, ...]] = []
        self.landmarks = np.full((LANDMARKS, 3), np.nan)

    def add(
        self,
        start: Array,
        end: Array,
        radii: tuple[float, float],
        bone: int,
        part: Part | None = None,
        *,
        wide: float = 1,
        toward: Array | tuple[float, float, float] = (1, 0, 0),
        cap: float = 1,
    ) -> None:
        """A capsule, `wide` times as wide `toward` one side, with ends `cap` times as long as half a ball."""
        label = PART_OF_BONE[bone] if part is None else part
        self.rows.append((*start, *end, *radii, *toward, wide, self.boxy, cap, bone, label))

    def chain(self, bones: range, points: list[Array], radii: list[float]) -> None:
        """Landmarks, with flesh between them. The flesh ends at the last."""
        self.landmarks[bones] = points
        for k, bone in enumerate(bones[:-1]):
            self.add(points[k], points[k + 1], (radii[k], radii[k + 1]), bone, cap=0.5 if bone == bones[-2] else 1)

    def strand(self, points: list[Array], radii: tuple[float, float], bone: int, part: Part | None = None) -> None:
        """A tapering tube without landmarks."""
        sizes = np.linspace(*radii, len(points))
        for k in range(len(points) - 1):
            self.add(points[k], points[k + 1], (sizes[k], sizes[k + 1]), bone, part)

    def body(self, kind: Kind, count: int) -> Body:
        points, bones, parts = sample_capsules(np.array(self.rows, float), count)
        return Body(kind, points, np.zeros_like(points), bones, np.ones(len(points), np.float32), parts, self.landmarks)


@compiled
def sample_capsules(rows: Array, count: int) -> tuple[Array, Array, Array]:
    """About `count` points, spread by area, with each one's bones and part."""
    lengths = np.sqrt(((rows[:, 3:6] - rows[:, :3]) ** 2).sum(1)) + 1e-9
    girths = rows[:, 6] + rows[:, 7]
    areas = (lengths + girths * (0.5 + 0.5 * rows[:, 13])) * girths * (1 + rows[:, 11])
    counts = (areas / areas.sum() * count).astype(np.int64) + 30
    points, bones = np.empty((counts.sum(), 3), np.float32), np.empty((counts.sum(), 2), np.int8)
    parts, at = np.empty(counts.sum(), np.int8), 0
    step_cos, step_sin = np.cos(GOLDEN_ANGLE), np.sin(GOLDEN_ANGLE)
    for k in range(len(rows)):
        row, length = rows[k], lengths[k]
        first, last, wide, boxy, cap = row[6], row[7], row[11], row[12], row[13]
        along = (row[3:6] - row[:3] + np.array([0, 1e-9, 0])) / length
        ahead = np.cross(along, row[8:11] + np.array([1e-4, 2e-4, 3e-4]))
        ahead /= np.sqrt((ahead**2).sum())
        side, cos, sin = np.cross(ahead, along), 1.0, 0.0
        for i in range(counts[k]):
            cos, sin = cos * step_cos - sin * step_sin, sin * step_cos + cos * step_sin
            height = (i + 0.5) / counts[k] * (length + first + last) - first
            if height < 0:
                radius, height = np.sqrt(max(first**2 - height**2, 0.0)), height * cap * (1 - 0.7 * boxy)
            elif height > length:
                over = height - length
                radius, height = np.sqrt(max(last**2 - over**2, 0.0)), length + over * cap * (1 - 0.7 * boxy)
            else:
                radius = first + (last - first) * height / length
            radius /= 1 + boxy * (1.1 * max(abs(cos), abs(sin)) - 1)
            for a in range(3):
                points[at, a] = row[a] + along[a] * height + radius * (side[a] * cos * wide + ahead[a] * sin)
            bones[at, 0], bones[at, 1], parts[at] = row[14], row[14], row[15]
            at += 1
    return points, bones, parts
