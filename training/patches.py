"""Turns surface points into the network's input. `src/rigging/fit/network/patches.rs` does the same."""

import numpy as np
from layout import Array, compiled

# A patch is a cube of this many cells a side. Its 4 x 4 x 4 inputs each count the solid cells of a 2 x 2 x 2 block.
PATCH = 8
# The most cells along a side of the grid.
MOST_CELLS = 240
# A patch with fewer solid cells than this is left out.
LEAST_SOLID = 6
# The cells along the longest side of the pictures that measure a body's bulk.
SILHOUETTE = 48
# Patches to a unit of length, at a glance and in a close look.
GLANCE, LOOK = 10.0, 16.0


@compiled
def measure(points: Array) -> tuple[Array, Array, float]:
    """The box round the points, and the unit of length: 1.5 times the root of the three silhouettes' area.

    That is about a person's height, and it gives thin and stout bodies a similar number of patches.
    """
    low, high = points[0].copy(), points[0].copy()
    for i in range(len(points)):
        for a in range(3):
            low[a], high[a] = min(low[a], points[i, a]), max(high[a], points[i, a])
    cell, seen = (high - low).max() / (SILHOUETTE - 0.01), np.zeros((3, SILHOUETTE, SILHOUETTE), np.uint8)
    for i in range(len(points)):
        x, y, z = (
            int((points[i, 0] - low[0]) / cell),
            int((points[i, 1] - low[1]) / cell),
            int((points[i, 2] - low[2]) / cell),
        )
        seen[0, y, z] = seen[1, x, z] = seen[2, x, y] = 1
    return low, high, 1.5 * cell * np.sqrt(seen.sum())


@compiled
def cut(points: Array, parts: Array, corner: Array, cell: float, counts: Array) -> tuple[Array, Array, Array]:
    """The patches on the surface: their inputs, their places in the grid, and the part in each of their octants.

    A cell is solid if the surface hides it from all six sides, so soup, layers and one fused shell look alike.
    """
    nx, ny, nz = counts * PATCH
    first_x, last_x = np.full((ny, nz), 999, np.int16), np.full((ny, nz), -1, np.int16)
    first_y, last_y = np.full((nx, nz), 999, np.int16), np.full((nx, nz), -1, np.int16)
    first_z, last_z = np.full((nx, ny), 999, np.int16), np.full((nx, ny), -1, np.int16)
    labels = np.full((counts[0], counts[1], counts[2], 8), -1, np.int8)
    for i in range(len(points)):
        x, y = int((points[i, 0] - corner[0]) / cell), int((points[i, 1] - corner[1]) / cell)
        z = int((points[i, 2] - corner[2]) / cell)
        first_x[y, z], last_x[y, z] = min(first_x[y, z], x), max(last_x[y, z], x)
        first_y[x, z], last_y[x, z] = min(first_y[x, z], y), max(last_y[x, z], y)
        first_z[x, y], last_z[x, y] = min(first_z[x, y], z), max(last_z[x, y], z)
        labels[x >> 3, y >> 3, z >> 3, (x & 4) | (y & 4) >> 1 | (z & 4) >> 2] = parts[i]
    blocks, solid = (
        np.zeros((counts[0], counts[1], counts[2], 64), np.uint8),
        np.zeros((counts[0], counts[1], counts[2]), np.int16),
    )
    for x in range(nx):
        for y in range(ny):
            for z in range(first_z[x, y], last_z[x, y] + 1):
                if first_x[y, z] <= x <= last_x[y, z] and first_y[x, z] <= y <= last_y[x, z]:
                    blocks[x >> 3, y >> 3, z >> 3, (x & 6) << 3 | (y & 6) << 1 | (z & 6) >> 1] += 1
                    solid[x >> 3, y >> 3, z >> 3] += 1
    places = np.argwhere((solid >= LEAST_SOLID) & (solid < PATCH**3))
    inputs, octants = np.empty((len(places), 64), np.float32), np.empty((len(places), 8), np.int64)
    for k in range(len(places)):
        x, y, z = places[k]
        inputs[k], octants[k] = blocks[x, y, z] / 8, labels[x, y, z]
    return inputs, places, octants


def patches_of(points: Array, parts: Array, fineness: float, shift: Array) -> tuple[Array, Array, Array, Array, float]:
    """(Inputs, centres, octants' parts, origin, unit). Centres are in units, from the middle of the box."""
    low, high, unit = measure(points)
    cell = max(unit / fineness / PATCH, float((high - low).max()) / (MOST_CELLS - PATCH - 1))
    corner, origin = low - (0.01 + shift * (PATCH - 0.02)) * cell, (low + high) / 2
    counts = ((high - corner) / cell / PATCH + 0.01).astype(np.int64) + 1
    inputs, places, octants = cut(points, parts, corner, cell, counts)
    centres = ((places + 0.5) * PATCH * cell + corner - origin) / unit
    size = np.full((len(inputs), 1), 10 * PATCH * cell / unit - 1)
    features = np.hstack([2 * inputs - 0.6, 5 * centres, 4 * size], dtype=np.float32)
    return features, centres.astype(np.float32), octants, origin, unit
