"""Times the studio's answers: python3 benches/studio.py target/release/autorig [MODEL...]

Each time is from sending the request to having the whole answer, without the page's own drawing. The server's user CPU
time, which a busy machine does not inflate, is shown where /proc has it.
"""

import array
import base64
import json
import os
import random
import statistics
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any

RUNS = 5
STROKES = 100
POINTS = 20


class Studio:
    def __init__(self, program: str) -> None:
        self.process = subprocess.Popen(
            [program, "studio", "--no-open"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        assert self.process.stdout
        self.address = self.process.stdout.readline().split()[-1]
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        self.project: dict[str, Any] = {}

    def ask(self, view: str, action: object, upload: bytes = b"") -> bytes:
        request = json.dumps({"view": view, "has": self.project.get("id"), "action": action}).encode()
        with self.opener.open(self.address + "ask", request + b"\n" + upload) as response:
            summary = json.loads(response.readline())
            if summary["error"]:
                raise RuntimeError(summary["error"]["problem"])
            self.project = (summary["status"] or {"project": self.project})["project"]
            return bytes(response.read())

    def user_seconds(self) -> float:
        stat = Path(f"/proc/{self.process.pid}/stat")
        return int(stat.read_text().split()[13]) / os.sysconf("SC_CLK_TCK") if stat.exists() else float("nan")

    def time(self, label: str, once: Callable[[], object], runs: int = RUNS) -> None:
        before, seconds = self.user_seconds(), []
        for _ in range(runs):
            start = time.perf_counter()
            once()
            seconds.append(time.perf_counter() - start)
        user = (self.user_seconds() - before) / runs
        print(f"  {label:34} {1e3 * statistics.median(seconds):6.0f} ms   (user CPU {1e3 * user:.0f} ms)", flush=True)


def measure(studio: Studio, model: Path) -> None:
    upload = json.dumps([{"path": model.name, "size": model.stat().st_size}]).encode() + b"\n" + model.read_bytes()
    print(model.name)
    # Only the first drop is timed, since the studio remembers its looks at a mesh.
    studio.time("drop, until it idles", lambda: studio.ask("result", {"drop": {"asMotion": False}}, upload), runs=1)
    data = json.loads(studio.ask("result", "show"))
    numbers = array.array("f", base64.b64decode(data["mesh"]["positions"]))
    positions = [list(numbers[at : at + 3]) for at in range(0, len(numbers), 3)]
    size = max(high - low for low, high in zip(*data["bounds"], strict=True))
    chance = random.Random(1)
    print(f"  {len(positions):,} vertices")
    joint = studio.project["fit"]["movable"][-1]

    def drag() -> None:
        place = [(low + high) / 2 + 0.1 * size * chance.random() for low, high in zip(*data["bounds"], strict=True)]
        studio.ask("joints", {"change": {"kind": "pin", "joints": [[joint, place]]}})

    def paint(is_finished: bool) -> None:
        x, y, z = chance.choice(positions)
        points = [[x, y + 0.01 * size * step, z] for step in range(POINTS)]
        brush = {"brush": chance.choice(["add", "subtract", "smooth"]), "joint": joint, "value": 0.3}
        scope = {"points": points, "radius": 0.04 * size, "mirrored": True, "locks": [], "meshes": []}
        studio.ask("result", {"paint": brush | scope | {"isFinished": is_finished}})

    studio.time("dragged joint", drag)
    studio.ask("result", "show")
    studio.time("stroke", lambda: paint(False))
    for _ in range(STROKES):
        paint(True)
    studio.time(f"undo, after {STROKES} strokes", lambda: studio.ask("result", "undo"))
    studio.time(f"dragged joint, after {STROKES} strokes", drag)
    studio.time("download as GLB", lambda: studio.ask("result", {"download": "glb"}))


def main() -> None:
    for model in sys.argv[2:] or ["fixtures/bare.glb"]:
        studio = Studio(sys.argv[1])
        try:
            measure(studio, Path(model))
        finally:
            studio.process.kill()


if __name__ == "__main__":
    main()
