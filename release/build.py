"""Builds all that a release has for this machine's platform: the program's archive, the wheel and the extension.

python release/build.py [--out DIR] [--profile dev] [--manylinux 2_28]

It needs Rust, a C++ compiler, and maturin in this Python.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
LICENCES = "THIRD-PARTY-LICENSES.txt"
LICENCE_FILES = ("LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE", "UNLICENSE")


def run(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def licence_texts(crate: Path) -> Iterator[str]:
    for file in sorted(filter(Path.is_file, crate.rglob("*"))):
        if file.name.upper().startswith(LICENCE_FILES):
            yield file.read_text(encoding="utf-8", errors="replace")
        elif file.suffix == ".h":
            # A C library inside a crate may have its licence only in its header, as meshoptimizer does.
            comments = re.findall(r"/\*.*?\*/", file.read_text(encoding="utf-8", errors="replace"), re.DOTALL)
            yield from (comment for comment in comments if "Permission is hereby granted" in comment)


def third_party_licences(metadata: dict[str, Any]) -> str:
    """Every crate that is linked in, with the licence files that it ships. Each text stands once."""
    tree = run("cargo", "tree", "--locked", "--workspace", "-e", "normal,no-proc-macro", "--prefix", "none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    crates = [own for own in metadata["packages"] if own["source"] and (own["name"], f"v{own['version']}") in linked]
    index: list[str] = []
    users: dict[str, list[str]] = {}
    for crate in crates:
        title = f"{crate['name']} {crate['version']}"
        index.append(f"{title}: {crate['license']}; {', '.join(crate['authors']) or crate['repository']}")
        for text in licence_texts(Path(crate["manifest_path"]).parent):
            users.setdefault(text.strip(), []).append(title)
    texts = [f"{'=' * 80}\n{', '.join(dict.fromkeys(titles))}\n\n{text}" for text, titles in users.items()]
    return "\n\n".join(["autorig is built from these crates.", "\n".join(index), *texts]) + "\n"


def build_archive(name: str, program: Path, licences: str, out: Path) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary) / name
        shutil.copytree(ROOT / "docs", folder / "docs")
        for file in [program, *(ROOT / own for own in ["README.md", "CHANGELOG.md", "LICENSE", "NOTICES.md"])]:
            shutil.copy(file, folder)
        (folder / LICENCES).write_text(licences, encoding="utf-8")
        shutil.make_archive(str(out / name), "zip" if program.suffix == ".exe" else "gztar", temporary, name)


def build_wheel(flags: list[str], licences: str, out: Path) -> Path:
    packed = ROOT / "python" / "autorig" / LICENCES
    packed.write_text(licences, encoding="utf-8")
    try:
        with tempfile.TemporaryDirectory() as temporary:
            run(sys.executable, "-m", "maturin", "build", "--interpreter", sys.executable, "--out", temporary, *flags)
            (wheel,) = Path(temporary).glob("*.whl")
            return Path(shutil.copy(wheel, out))
    finally:
        packed.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--out", type=Path, default=ROOT / "target" / "dist", help="default: target/dist")
    parser.add_argument("--profile", choices=["release", "dev"], default="release", help="dev only tries the script")
    parser.add_argument("--manylinux", metavar="2_28", help="fail if the wheel needs a newer glibc than this")
    parser.add_argument("--tag", help="fail unless this is v and the version")
    arguments = parser.parse_args()

    metadata = json.loads(run("cargo", "metadata", "--locked", "--format-version", "1"))
    version = next(own["version"] for own in metadata["packages"] if own["name"] == "autorig")
    if arguments.tag and arguments.tag != f"v{version}":
        sys.exit(f"error: the tag is {arguments.tag}, and the version {version}; tag it v{version}")
    out, is_dev = arguments.out.resolve(), arguments.profile == "dev"
    out.mkdir(parents=True, exist_ok=True)

    flags = ["--profile", arguments.profile, *(["--features", "as-tested"] if is_dev else [])]
    # With the binding selected too, the library has the features that the wheel needs, and is compiled once.
    run("cargo", "build", "--locked", "--workspace", "--bins", *flags)
    file_name = "autorig.exe" if sys.platform == "win32" else "autorig"
    program = Path(metadata["target_directory"]) / ("debug" if is_dev else "release") / file_name
    licences, host = third_party_licences(metadata), run("rustc", "--print", "host-tuple").strip()
    build_archive(f"autorig-{version}-{host}", program, licences, out)
    if arguments.manylinux:
        flags += ["--compatibility", f"manylinux_{arguments.manylinux}"]
    wheel = build_wheel(flags, licences, out)
    run(sys.executable, "blender/build.py", "--wheel", wheel, "--out", out)
    print("\n".join(sorted(str(file) for file in out.iterdir())))


if __name__ == "__main__":
    main()
