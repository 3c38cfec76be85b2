"""Installs what release/build.py made, in a temporary folder with no Rust on the path, and rigs a character with each.

python release/smoke.py [DIR] [--bpy PYTHON]
"""

import argparse
import io
import os
import shutil
import subprocess
import sys
import tempfile
import venv
import zipfile
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NOTICES = {"LICENSE", "NOTICES.md", "THIRD-PARTY-LICENSES.txt"}
MODULE = """
import autorig
model = autorig.open("bare.glb")
assert model.rig().body == "humanoid"
model.animate(motion="walk")
assert abs(model.weights.sum(axis=1) - 1).max() < 1e-5
model.save("module.fbx")
assert autorig.open("module.fbx").clips[0].name == "walk"
"""
EXTENSION = """
import sys, bpy
bpy.ops.extensions.package_install_files(filepath=sys.argv[1], repo="user_default", enable_on_install=True)
bpy.ops.wm.read_homefile(use_empty=True)
bpy.ops.import_scene.gltf(filepath="bare.glb")
assert bpy.ops.autorig.rig() == {"FINISHED"}
assert all(own.vertex_groups for own in bpy.context.scene.objects if own.type == "MESH")
"""


def run(folder: Path, *command: str | Path) -> None:
    path = [own for own in os.get_exec_path() if not shutil.which("cargo", path=own)]
    apart = {"PATH": os.pathsep.join(path), "PYTHONPATH": "", "BLENDER_USER_RESOURCES": str(folder / "blender")}
    subprocess.run(command, cwd=folder, env={**os.environ, **apart}, check=True)


def only(files: Iterable[Path], what: str) -> Path:
    found = list(files)
    if len(found) != 1:
        sys.exit(f"error: there must be one {what}, and there are {len(found)}; build into an empty folder")
    return found[0]


def require_notices(names: Iterable[str | Path], file: Path) -> None:
    if missing := NOTICES - {Path(name).name for name in names}:
        sys.exit(f"error: {file.name} lacks {', '.join(sorted(missing))}")


def try_command(folder: Path, program: Path) -> None:
    run(folder, program, "rig", "bare.glb", "--animate", "--quiet", "-o", "hero.glb")
    run(folder, program, "check", "hero.glb", "--require-skin", "--quiet")
    (folder / "hero.glb").unlink()


def try_archive(folder: Path, archive: Path) -> None:
    shutil.unpack_archive(archive, folder / "archive")
    require_notices((folder / "archive").rglob("*"), archive)
    try_command(folder, only((folder / "archive").glob("*/autorig*"), "program"))


def try_wheel(folder: Path, wheel: Path) -> None:
    require_notices(zipfile.ZipFile(wheel).namelist(), wheel)
    venv.create(folder / "venv", with_pip=True, symlinks=sys.platform != "win32")
    scripts = folder / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
    run(folder, scripts / "pip", "install", "--quiet", "--disable-pip-version-check", "--only-binary=:all:", wheel)
    try_command(folder, scripts / "autorig")
    run(folder, scripts / "python", "-c", MODULE)


def try_extension(folder: Path, extension: Path, wheel: Path, bpy: Path | None) -> None:
    with zipfile.ZipFile(extension) as packed:
        inside = packed.read(f"wheels/{wheel.name}")
        require_notices(packed.namelist() + zipfile.ZipFile(io.BytesIO(inside)).namelist(), extension)
    if bpy:
        run(folder, bpy.absolute(), "-c", EXTENSION, extension)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dist", nargs="?", type=Path, default=ROOT / "target" / "dist", help="default: target/dist")
    parser.add_argument("--bpy", type=Path, metavar="PYTHON", help="a Python with bpy, to run the extension in")
    arguments = parser.parse_args()
    files = list(arguments.dist.resolve().glob("autorig-*"))
    wheel = only((file for file in files if file.suffix == ".whl"), "wheel")
    extension = only((file for file in files if file.name.startswith("autorig-blender-")), "extension")
    archive = only(set(files) - {wheel, extension}, "archive")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        shutil.copy(ROOT / "fixtures" / "bare.glb", folder)
        try_archive(folder, archive)
        try_wheel(folder, wheel)
        try_extension(folder, extension, wheel, arguments.bpy)
    ran = "runs" if arguments.bpy else "has its files, and was not run (see --bpy)"
    print(f"{archive.name} runs\n{wheel.name} runs\n{extension.name} {ran}")


if __name__ == "__main__":
    main()
