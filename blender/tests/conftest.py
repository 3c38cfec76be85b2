"""Installs the built zip into a temporary user folder, as a user would. `blender/test` names the zip."""

import os
import tempfile

import pytest

USER_FOLDER = tempfile.TemporaryDirectory()
os.environ["BLENDER_USER_RESOURCES"] = USER_FOLDER.name

import bpy  # noqa: E402


@pytest.fixture(scope="session", autouse=True)
def extension():
    bpy.ops.extensions.package_install_files(
        filepath=os.environ["AUTORIG_ZIP"], repo="user_default", enable_on_install=True
    )
    yield
    bpy.ops.wm.read_homefile(use_empty=True)
    USER_FOLDER.cleanup()


@pytest.fixture(autouse=True)
def empty_scene(capfd):
    bpy.ops.wm.read_homefile(use_empty=True)
    yield
    # Blender only prints these.
    printed = "".join(capfd.readouterr())
    assert "Dependency cycle" not in printed and "Invalid driver" not in printed and "Traceback" not in printed, printed


@pytest.fixture(scope="session")
def rigged_file(extension, tmp_path_factory):
    import scenes

    bpy.ops.wm.read_homefile(use_empty=True)
    scenes.bare()
    bpy.ops.autorig.rig()
    path = str(tmp_path_factory.mktemp("rigged") / "rigged.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    return path


@pytest.fixture
def rigged(rigged_file, empty_scene):
    """The bare mannequin after Rig: its armature and its mesh."""
    bpy.ops.wm.open_mainfile(filepath=rigged_file)
    return bpy.context.active_object, bpy.data.objects["Body"]
