import subprocess
import sysconfig
from pathlib import Path

import autorig
import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(sysconfig.get_path("scripts")) / "autorig"
BARE, MANNEQUIN, WALK = (ROOT / "fixtures" / name for name in ["bare.glb", "mannequin.glb", "walk.bvh"])


def command(*arguments, **options):
    return subprocess.run([PROGRAM, *arguments], capture_output=True, timeout=120, **options)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def rigged_once():
    model = autorig.open(BARE)
    model.rig()
    return model


@pytest.fixture
def rigged(rigged_once):
    return rigged_once.copy()


@pytest.fixture
def bare():
    return autorig.open(BARE)
