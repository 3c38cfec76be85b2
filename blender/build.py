"""Packs the Blender extension and a wheel of autorig into a zip. It needs neither Blender nor any package."""

import argparse
import json
import re
import sys
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
MANIFEST = "blender_manifest.toml"
# Blender's name for a platform, and the wheel tags that run on it.
PLATFORMS = {
    "linux-x64": r"linux.*_x86_64",
    "linux-arm64": r"linux.*_aarch64",
    "macos-x64": r"macosx.*_(x86_64|universal2)",
    "macos-arm64": r"macosx.*_(arm64|universal2)",
    "windows-x64": r"win_amd64",
    "windows-arm64": r"win_arm64",
}


def build(wheel: Path, folder: Path) -> Path:
    named = re.fullmatch(r"autorig-(\d+\.\d+\.\d+)[^-]*-.+-([^-]+)\.whl", wheel.name)
    if not named or not zipfile.is_zipfile(wheel):
        sys.exit(f"{wheel}: it is not a wheel of autorig; `pip wheel --no-deps .` in the checkout builds one")
    version, tag = named.groups()
    platforms = [name for name, pattern in PLATFORMS.items() if re.search(pattern, tag)]
    if not platforms:
        sys.exit(f"{wheel}: Blender does not run on {tag}; give a wheel for one of {', '.join(PLATFORMS)}")
    from_wheel = {"version": version, "platforms": platforms, "wheels": [f"./wheels/{wheel.name}"]}
    manifest = (HERE / "extension" / MANIFEST).read_text(encoding="utf-8")
    manifest += "".join(f"{key} = {json.dumps(value)}\n" for key, value in from_wheel.items())

    folder.mkdir(parents=True, exist_ok=True)
    target = folder / f"autorig-blender-{version}-{'-'.join(platforms)}.zip"
    partial = target.with_suffix(".part")
    with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr(MANIFEST, manifest)
        for source in sorted((HERE / "extension").rglob("*.py")):
            archive.write(source, source.relative_to(HERE / "extension"))
        for name in ("LICENSE", "NOTICES.md"):
            archive.write(HERE.parent / name, name)
        archive.write(wheel, f"wheels/{wheel.name}", zipfile.ZIP_STORED)
    return partial.replace(target)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wheel", type=Path, required=True, help="the wheel; its tag decides the platform")
    parser.add_argument("--out", type=Path, default=HERE.parent / "target", help="the folder for the zip")
    arguments = parser.parse_args()
    print(build(arguments.wheel, arguments.out))
