"""Loads the real characters that `sources.toml` lists."""

import pickle
import subprocess
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from artist import QUARTER_TURNS, Artist
from creatures import label_creature
from gltf import Skinned
from humanoids import label_humanoid
from layout import CHEST, HIPS, LEGS, Array, Body, Kind, about, unit

SOURCES = tomllib.loads(Path(__file__).with_name("sources.toml").read_text())
# The most frames of its own clips in which a character's surface is kept.
MOST_FRAMES = 8


@dataclass
class Character:
    name: str
    is_held_out: bool
    rest: Body
    frames: list[Body]
    # The landmarks in more frames, from which other humanoids take their stances.
    motion: list[Array]


def load_all(folder: Path, cache: Path, autorig: str) -> list[Character]:
    characters = []
    for source in SOURCES["character"]:
        saved = cache / f"{Path(source['file']).stem}.pickle"
        if not saved.exists():
            saved.write_bytes(pickle.dumps(load(source, folder, autorig)))
        characters.append(pickle.loads(saved.read_bytes()))
    return characters


def load(source: dict[str, Any], folder: Path, autorig: str) -> Character:
    path, kind = folder / source["file"], Kind[source["kind"].upper()]
    with tempfile.TemporaryDirectory() as scratch:
        if source.get("compressed"):
            subprocess.run(
                [autorig, "convert", path, "-o", path := Path(scratch, path.name), "--decompress"], check=True
            )
        artist = Artist(Skinned(path))
    if kind == Kind.HUMANOID:
        label_humanoid(artist, source)
    else:
        label_creature(artist, kind, source)
    rest, clips = artist.body(kind), artist.file.clips
    shares = np.linspace(0.1, 0.9, max(3, 12 // max(len(clips), 1)))
    poses = [upright(artist, artist.file.skinning(clip, share)) for clip in clips for share in shares]
    standing = [matrices for matrices in poses if matrices is not None]
    kept = np.random.default_rng(0).permutation(len(standing))[:MOST_FRAMES]
    frames = [artist.moved(rest, standing[index]) for index in kept]
    frames = [frame for frame in frames if 0.5 < np.ptp(frame.points, axis=0).max() < 1.5]
    return Character(
        path.stem, source.get("held_out", False), rest, frames, list(map(artist.moved_landmarks, standing))
    )


def upright(artist: Artist, skinning: Array) -> Array | None:
    """A frame's matrices in the space of the standing body, facing forward; none if the body lies or tumbles."""
    matrices = skinning @ np.linalg.inv(artist.matrix)
    root = artist.carriers[HIPS]
    at_rest = (artist.file.skinning()[root] @ np.linalg.inv(artist.matrix))[:3, :3]
    back = np.eye(4)
    back[:3, :3] = max(QUARTER_TURNS, key=lambda turn: float((turn * at_rest).sum())).T
    back[:3] /= abs(np.linalg.det(matrices[root])) ** (1 / 3) + 1e-12
    matrices = back @ matrices
    at = artist.moved_landmarks(matrices)
    trunk, was = (unit(landmarks[CHEST] - landmarks[HIPS]) for landmarks in (at, artist.landmarks))
    left = matrices[root, :3, 0] if np.isnan(at[LEGS[0][0], 0]) else at[LEGS[0][0]] - at[LEGS[1][0]]
    back[:3, :3] = about(1, np.degrees(np.arctan2(left[2], left[0])))
    back[:3, 3] = artist.landmarks[HIPS] - back[:3, :3] @ at[HIPS]
    return back @ matrices if back[:3, :3] @ trunk @ was > 0.7 and abs(unit(left)[1]) < 0.4 else None
