"""Fits the constants of `bind` to artists' weights, and tells what each of its rules is worth.

    benches/tune fit NAME...            searches each constant in turn, and prints the best values
    benches/tune try CHANGE...          scores each change against the source as it is
    benches/tune count                  counts the numeric constants of src/anatomy and src/skinning/heat

A constant's NAME is its file and its name, as in `sockets_HIP`. A CHANGE is `NAME=VALUE`, or several of those joined by
commas. Most rules are switched off by a constant's extreme value, as in `gear_LUMP=9`.

It builds a copy of the source in which the constants are read from the environment, so the library itself has no such
switches. It scores on the characters of ../shared that are not held out, by the error of `judge quality` at a sample of
the vertices.
"""

import argparse
import dataclasses
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zlib
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
sys.path.insert(0, str(SHARED / "tools"))

import gltfio  # noqa: E402
import metrics  # noqa: E402
from weights import author_of  # noqa: E402

# The source files whose constants can be changed.
TUNED = ["anatomy/survey/*.rs", "anatomy/roles/*.rs", "anatomy/bones/*.rs", "anatomy/parts/*.rs", "skinning/heat/*.rs"]
TUNED += ["anatomy/tolerances.rs", "skinning/solver.rs"]
CONSTANT = re.compile(r"^(pub )?const (\w+): f64 = (.*);$", re.MULTILINE)
NUMERIC = re.compile(r"^\s*(pub )?const \w+: \[?(f64|f32|usize)\b", re.MULTILINE)
# The copy's program, which is built beside the real one so that the two share their dependencies.
PROGRAM = "autorig-tuned"
# So many vertices stand for each character.
SAMPLES = 600
# Each step of the search multiplies or divides a constant by this.
STEP = 1.25
# A step must lower the mean error by this much, in percent of the diagonal. Less would fit single characters.
LEAST_GAIN = 0.0005
# Its licence does not allow a model to be fitted to it.
LEFT_OUT = {"sophia.glb"}

Values = dict[str, float]


def tuned_files(root: Path) -> list[Path]:
    return [path for pattern in TUNED for path in sorted((root / "src").glob(pattern))]


def constants() -> Values:
    found = ((path, match) for path in tuned_files(ROOT) for match in CONSTANT.finditer(path.read_text()))
    return {f"{path.stem}_{match[2]}": float(match[3]) for path, match in found if "/" not in match[3]}


def read_from_environment(path: Path, public: dict[str, str], is_tuned: bool) -> None:
    """Turns a tuned file's constants into lazy statics, and dereferences those and the ones that a file imports."""
    text = path.read_text()
    names = {match[2] for match in CONSTANT.finditer(text) if is_tuned}
    names |= {name for name, module in public.items() if re.search(rf"use [^;]*{module}::[^;]*\b{name}\b", text)}

    def rewritten(match: re.Match[str]) -> str:
        if is_tuned and (constant := CONSTANT.fullmatch(match[0])):
            visibility, name, default = constant.groups("")
            value = f'std::env::var("K_{path.stem}_{name}").map_or({default}, |text| text.parse().unwrap())'
            return f"{visibility}static {name}: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| {value});"
        return f"(*{match[0]})" if match[0] in names else match[0]

    # Definitions, imports and comments are matched whole, so that the names in them stay.
    pieces = re.compile(r"^(pub )?const .*;$|^(pub )?use [^;]*;|//.*|\b[A-Z_]+\b", re.MULTILINE)
    path.write_text(pieces.sub(rewritten, text))


def build_copy() -> Path:
    copy = ROOT / "target/tune"
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns("target", ".git", "node_modules"))
    files = tuned_files(copy)
    public = {match[2]: path.stem for path in files for match in CONSTANT.finditer(path.read_text()) if match[1]}
    # These are imported through their folder.
    public |= {name: "(survey|enclosure)" for name, module in public.items() if module in ("enclosure", "measures")}
    for path in (copy / "src").rglob("*.rs"):
        read_from_environment(path, public, path in files)
    manifest = copy / "Cargo.toml"
    text = re.sub(r'(\[\[bin]]\nname = |default-run = )"autorig"', rf'\1"{PROGRAM}"', manifest.read_text())
    manifest.write_text(re.sub(r'(?m)^version = "(.*)"', r'version = "\1-tuned"', text, count=1))
    build = ["cargo", "build", "--quiet", "--bin", PROGRAM, "--target-dir", str(ROOT / "target")]
    library = copy / "src/lib.rs"
    library.write_text("#![allow(unused_parens)]\n" + library.read_text())
    subprocess.run(build, cwd=copy, check=True)
    return ROOT / "target/debug" / PROGRAM


def count() -> None:
    """Search limits and roundings count too. `anatomy/body` labels limbs, and is given apart."""
    counts: Counter[str] = Counter()
    for folder in ("anatomy", "skinning/heat"):
        for path in (ROOT / "src" / folder).rglob("*.rs"):
            code = path.read_text().split("#[cfg(test)]\nmod tests {")[0]
            counts[str(path.parent.relative_to(ROOT / "src"))] += len(NUMERIC.findall(code))
    print(", ".join(f"{folder} {number}" for folder, number in sorted(counts.items())))
    print(f"{counts.total()} in all, and {counts.total() - counts['anatomy/body']} without anatomy/body")


class Case:
    """One character without its weights, and its artist's at a sample of the vertices."""

    def __init__(self, path: Path, author: str, work: Path) -> None:
        self.author = author
        asset = gltfio.decoded(path)
        artist = gltfio.character(asset)
        self.name, self.input, self.output = path.stem, work / path.name, work / "out.glb"
        self.skinned = {index for index, node in enumerate(asset.json["nodes"]) if "skin" in node}
        gltfio.blank(asset).save(self.input)

        points, triangles = artist.points, artist.triangles
        sides = points[triangles[:, 1:]] - points[triangles[:, :1]]
        areas = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1)
        mass = np.cumsum(np.bincount(triangles.ravel(), np.repeat(areas, 3), len(points)))
        self.sample = np.searchsorted(mass, (np.arange(SAMPLES) + 0.5) / SAMPLES * mass[-1])
        self.percent = 100 / np.linalg.norm(np.ptp(points, axis=0))
        weights = metrics.fold_end_markers(artist, artist.weights)
        weights /= np.maximum(weights.sum(1, keepdims=True), 1e-12)
        self.poses = list(metrics.poses(dataclasses.replace(artist, weights=weights)))
        self.artist = dataclasses.replace(artist, points=points[self.sample], weights=weights[self.sample])
        self.errors: dict[int, float] = {}

    def error(self, program: Path, values: Values) -> float:
        environment = os.environ | {f"K_{name}": str(value) for name, value in values.items()}
        command: list[str | Path] = [program, "bind", self.input, "-o", "-", "--quiet", "--threads", "1"]
        output = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
        # Most changes leave most characters as they were.
        if (key := zlib.crc32(output)) not in self.errors:
            self.output.write_bytes(output)
            self.errors[key] = self.measure(gltfio.Asset(self.output))
        return self.errors[key]

    def measure(self, asset: Any) -> float:
        for index, node in enumerate(asset.json["nodes"]):
            if index not in self.skinned:
                node.pop("skin", None)
        artist, bound = self.artist, gltfio.character(asset)
        weights = np.zeros_like(artist.weights)
        weights[:, [artist.nodes.index(node) for node in bound.nodes]] = bound.weights[self.sample]
        difference = metrics.fold_end_markers(artist, weights) - artist.weights
        offsets = [metrics.deform(artist.points, difference, pose) - artist.points for pose in self.poses]
        return float(np.linalg.norm(offsets, axis=2).mean() * self.percent)


def cases(work: Path) -> list[Case]:
    folders = [SHARED / name for name in ("characters", "wider", "corpus")]
    rows = ((folder, json.loads(line)) for folder in folders for line in (folder / "roster.jsonl").open())
    usable = ((folder / row["file"], row) for folder, row in rows if row.get("split") != "test")
    return [Case(path, row.get("author") or author_of(path), work) for path, row in usable if path.name not in LEFT_OUT]


def mean_by_author(characters: list[Case], errors: list[float]) -> float:
    """Each author counts once, or the style of the few with many characters would decide."""
    counts = Counter(case.author for case in characters)
    return sum(error / counts[case.author] for case, error in zip(characters, errors)) / len(counts)


def fit(program: Path, characters: list[Case], names: list[str]) -> None:
    def mean_error(values: Values) -> float:
        return mean_by_author(characters, [case.error(program, values) for case in characters])

    source = constants()
    best = {name: source[name] for name in names}
    least = mean_error(best)
    for name in names:
        for factor in (STEP, 1 / STEP):
            start = least
            while (error := mean_error(tried := best | {name: round(best[name] * factor, 4)})) < least - LEAST_GAIN:
                best, least = tried, error
            if least < start:
                break
        print(f"{name} = {best[name]} (was {source[name]}); mean error {least:.4f}", flush=True)


def score(program: Path, characters: list[Case], changes: list[str]) -> None:
    known, before = constants(), [case.error(program, {}) for case in characters]
    for change in changes:
        values = {name: float(value) for name, value in (pair.split("=") for pair in change.split(","))}
        if unknown := values.keys() - known.keys():
            sys.exit(f"no such constant: {', '.join(sorted(unknown))}")
        rises = [case.error(program, values) - old for case, old in zip(characters, before)]
        losses = sorted(zip(rises, (case.name for case in characters)))
        extremes = ", ".join(f"{name} {loss:+.2f}" for loss, name in losses[:3] + losses[-3:] if abs(loss) >= 0.01)
        print(f"{change}: {mean_by_author(characters, rises):+.4f}  {extremes}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=["fit", "try", "count"])
    parser.add_argument("words", nargs="*")
    parser.add_argument("--bin", type=Path, help="the program that an earlier run built, target/debug/autorig-tuned")
    arguments = parser.parse_args()
    if arguments.command == "count":
        return count()
    with tempfile.TemporaryDirectory() as work:
        run = fit if arguments.command == "fit" else score
        run(arguments.bin or build_copy(), cases(Path(work)), arguments.words)


if __name__ == "__main__":
    main()
