"""How close `bind` and `transfer` come to artists' weights, author by author.

    benches/weights bind|transfer [--bin PROGRAM] [FILE...]
    benches/weights lowered [...]               binds the humanoids with their arms against their sides
    benches/weights unrotated [...]             binds with the joints aligned with the world, and without clips
    benches/weights stages [...]                binds with the truth given for one more stage each time
    benches/weights cards [--bin PROGRAM]       times `transfer` between two heads of hair

Without files it takes the characters of ../shared/characters and ../shared/wider. Errors are those of `judge quality`.
"""

import argparse
import dataclasses
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

SHARED = Path(__file__).resolve().parents[2] / "shared"
sys.path.insert(0, str(SHARED / "tools"))

import figures  # noqa: E402
import gltfio  # noqa: E402
import humanoid  # noqa: E402
import make_cases  # noqa: E402
import metrics  # noqa: E402

# A proxy has one vertex for each piece of the mesh and each cube of this share of the diagonal.
PROXY_CELL = 0.02
# How far lowered arms hang below the level, in degrees.
LOWERED = 80


def author_of(path: Path) -> str:
    """As CREDITS.md has it, or else the folder. A row that credits two parts its files and authors by a semicolon."""
    for row in (SHARED / "CREDITS.md").read_text().splitlines():
        cells = row.split("|")[1:3]
        for position, files in enumerate(cells[0].split(";") if cells else []):
            if path.stem in re.split(r"[\s,]+", files):
                authors = cells[1].split(";")
                return authors[min(position, len(authors) - 1)].strip()
    return path.parent.name


def weights_from(program: str, *words: str | Path, work: Path) -> Any:
    """Runs a command, and returns the file that it writes."""
    subprocess.run([program, *words, "-o", work / "out.glb", "--quiet"], check=True)
    return gltfio.Asset(work / "out.glb")


def rebound(program: str, asset: Any, work: Path, *flags: str) -> Any:
    """The weights that `bind` gives an asset's skinned meshes, in the columns of its own character."""
    asset.save(work / "in.glb")
    own, result = gltfio.character(asset), weights_from(program, "bind", work / "in.glb", *flags, work=work)
    for old, new in zip(asset.json["nodes"], result.json["nodes"]):
        if "skin" not in old:
            new.pop("skin", None)
    bound, weights = gltfio.character(result), np.zeros_like(own.weights)
    weights[:, [own.nodes.index(node) for node in bound.nodes]] = bound.weights
    return weights


def error_of(artist: Any, weights: Any) -> float:
    return float(metrics.measure(artist, weights)["error"])


def bind_error(program: str, path: Path, work: Path) -> float:
    return error_of(gltfio.character(gltfio.decoded(path)), rebound(program, gltfio.blank(gltfio.decoded(path)), work))


def has_placeholders(artist: Any) -> bool:
    """Whether it has joints that only a placeholder matrix places."""
    return bool((np.abs(artist.binds[:, :3, 3]).max(1) < 1e-9).sum() > 2)


def rebuilt_error(program: str, artist: Any, work: Path) -> float:
    asset = make_cases.build(artist, artist.points, artist.triangles, placeholder=True)
    return error_of(artist, rebound(program, asset, work))


def unrotated_error(program: str, path: Path, work: Path) -> float | None:
    artist = gltfio.character(gltfio.decoded(path))
    if has_placeholders(artist):
        return None
    artist.binds[:, :3, :3] = np.eye(3)
    return rebuilt_error(program, artist, work)


def lowered_error(program: str, path: Path, work: Path) -> float | None:
    """`None` for what is no humanoid."""
    artist = gltfio.character(gltfio.decoded(path))
    found = humanoid.standing(artist)
    if not found or has_placeholders(artist):
        return None
    joints, turn = found
    upright = np.eye(4)
    upright[:3, :3] = turn
    binds = upright @ artist.binds
    out, up, _ = binds[joints["wrist.L"], :3, 3] - binds[joints["shoulder.L"], :3, 3]
    angle = LOWERED + np.degrees(np.arctan2(up, out))
    turns = {"shoulder.L": (0, 0, -angle), "shoulder.R": (0, 0, angle)}
    pose = humanoid.bend(artist.parents, binds[:, :3, 3], joints, turns)
    points = metrics.deform(artist.points @ turn.T, artist.weights, pose)
    return rebuilt_error(program, dataclasses.replace(artist, points=points, binds=pose @ binds), work)


def with_tails(asset: Any, artist: Any) -> Any:
    """Marks the end of each last bone, twice as far from its joint as the middle of the flesh that the artist gave it."""
    nodes = asset.json["nodes"]
    for node, bind, weights in zip(artist.nodes, artist.binds, artist.weights.T):
        if weights.any() and not nodes[node].get("children"):
            middle = np.linalg.solve(bind, [*np.average(artist.points, 0, weights), 1])[:3]
            nodes[node]["children"] = [len(nodes)]
            nodes.append({"translation": (2 * middle).tolist()})
    return asset


def best_by_piece(artist: Any, tries: list[Any]) -> Any:
    """For each connected piece, the weights of whichever try comes closest to the artist's there."""
    poses, piece = list(metrics.poses(artist)), pieces_of(artist)

    def miss(weights: Any) -> Any:
        offsets = (metrics.deform(artist.points, weights - artist.weights, pose) - artist.points for pose in poses)
        return np.bincount(piece, sum(np.linalg.norm(offset, axis=1) for offset in offsets))

    best = np.argmin([miss(weights) for weights in tries], 0)[piece]
    return np.array(tries)[best, np.arange(len(best))]


def stage_errors(program: str, path: Path, work: Path) -> list[float]:
    """As it is; given the artist's joints; then the better of the tails; then the best kind for each part."""
    artist = gltfio.character(gltfio.decoded(path))
    assets = [gltfio.decoded(path), with_tails(gltfio.decoded(path), artist)]
    tries = [rebound(program, asset, work, "--keep-joints") for asset in assets]
    errors = [error_of(artist, weights) for weights in tries]
    better = int(np.argmin(errors))
    kinds = [("--soft-mesh", "*"), ("--method", "rigid")]
    tries = [tries[better], *(rebound(program, assets[better], work, "--keep-joints", *kind) for kind in kinds)]
    return [bind_error(program, path, work), errors[0], min(errors), error_of(artist, best_by_piece(artist, tries))]


def pieces_of(character: Any) -> Any:
    """Each vertex's connected piece, once vertices are joined by position."""
    welded = np.unique(character.points, axis=0, return_inverse=True)[1].ravel()
    corners, count = welded[character.triangles], welded.max() + 1
    edges = sparse.coo_matrix(
        (np.ones(corners.size), (corners.ravel(), np.roll(corners, 1, 1).ravel())), (count, count)
    )
    return sparse.csgraph.connected_components(edges, directed=False)[1][welded]


def proxy_of(artist: Any) -> Any:
    """A coarse copy by vertex clustering, with the mean of the artist's weights."""
    points, triangles = artist.points, artist.triangles
    cube = np.floor((points - points.min(0)) / (PROXY_CELL * np.linalg.norm(np.ptp(points, axis=0))))
    cell = np.unique(np.c_[pieces_of(artist), cube], axis=0, return_inverse=True)[1].ravel()
    mean = sparse.coo_matrix((1 / np.bincount(cell)[cell], (cell, np.arange(len(cell))))).tocsr()
    kept = cell[triangles][(cell[triangles] != np.roll(cell[triangles], 1, 1)).all(1)]

    proxy, weights = make_cases.build(artist, mean @ points, kept, placeholder=True), mean @ artist.weights
    joints = np.argsort(-weights, axis=1, kind="stable")[:, :4]
    amounts = np.take_along_axis(weights, joints, 1)
    proxy.json["meshes"][0]["primitives"][0]["attributes"] |= {
        "JOINTS_0": proxy.add(joints.astype("u2"), 34962),
        "WEIGHTS_0": proxy.add((amounts / np.maximum(amounts.sum(1, keepdims=True), 1e-9)).astype("f4"), 34962),
    }
    return proxy


def transfer_error(program: str, path: Path, work: Path) -> float:
    artist = gltfio.character(gltfio.decoded(path))
    proxy_of(artist).save(work / "proxy.glb")
    make_cases.build(artist, artist.points, artist.triangles).save(work / "in.glb")
    result = weights_from(program, "transfer", work / "in.glb", "--from", work / "proxy.glb", work=work)
    return error_of(artist, gltfio.character(result).weights)


def hair(cards: int, lift: float) -> tuple[Any, Any]:
    """Strips of three quads, all over the top of the figure's head."""
    out = np.random.default_rng(0).normal(size=(cards, 3))
    out[:, 1] = abs(out[:, 1])
    out /= np.linalg.norm(out, axis=1, keepdims=True)
    across = np.cross(out, (0, 1, 0))
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    middles = [out * (0.103 + lift + 0.004 * row) + np.cross(out, across) * 0.02 * row for row in range(4)]
    points = np.stack([middle + across * side for middle in middles for side in (-0.004, 0.004)], 1) + (0, 1.68, 0)
    strip = np.array([(0, 1, 2), (1, 3, 2)]) + 2 * np.arange(3)[:, None, None]
    return points.reshape(-1, 3), (strip + 8 * np.arange(cards)[:, None, None, None]).reshape(-1, 3)


def time_cards(program: str, work: Path) -> None:
    for cards in (2_000, 20_000):
        source = figures.painted_body().mesh("Hair", hair(cards, 0), lambda points: {"head": np.ones(len(points))})
        source.write(work / "from.glb")
        figures.Scene().mesh("Hair", hair(cards, 0.001)).write(work / "in.glb")
        start = time.perf_counter()
        weights_from(program, "transfer", work / "in.glb", "--from", work / "from.glb", work=work)
        print(f"{cards} cards: {time.perf_counter() - start:.3f} s")


def main() -> None:
    measures: dict[str, Callable[[str, Path, Path], float | None]] = {
        "bind": bind_error,
        "lowered": lowered_error,
        "unrotated": unrotated_error,
        "transfer": transfer_error,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=[*measures, "stages", "cards"])
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--bin", default="target/release/autorig")
    arguments = parser.parse_intermixed_args()
    files = arguments.files or sorted(
        path for name in ("characters", "wider") for path in (SHARED / name).glob("*.glb")
    )

    by_author: dict[str, dict[str, float]] = defaultdict(dict)
    with tempfile.TemporaryDirectory() as work:
        if arguments.command == "cards":
            return time_cards(arguments.bin, Path(work))
        if arguments.command == "stages":
            stages = np.mean([stage_errors(arguments.bin, path, Path(work)) for path in files], 0)
            return print("as it is {:.3f}; given the joints {:.3f}, tails {:.3f} and kinds {:.3f}".format(*stages))
        for path in files:
            if (error := measures[arguments.command](arguments.bin, path, Path(work))) is not None:
                by_author[author_of(path)][path.stem] = error
    means = {author: statistics.mean(errors.values()) for author, errors in by_author.items()}
    for author, errors in sorted(by_author.items(), key=lambda item: means[item[0]]):
        print(f"{means[author]:.3f}  {author}: " + ", ".join(f"{name} {error:.3f}" for name, error in errors.items()))
    every = [error for errors in by_author.values() for error in errors.values()]
    print(f"{len(every)} characters: mean {statistics.mean(every):.3f}, median {statistics.median(every):.3f}")
    print(f"{len(means)} authors, each counted once: mean {statistics.mean(means.values()):.3f}")


if __name__ == "__main__":
    main()
