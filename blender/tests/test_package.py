"""The zip, and what it adds to Blender's interface."""

import os
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path
from types import SimpleNamespace

import bpy
import pytest
import scenes

MODULE = "bl_ext.user_default.autorig"
BUILD = Path(__file__).resolve().parents[1] / "build.py"


def test_blender_finds_the_zip_valid():
    tool = Path(sys.modules["bl_pkg"].__file__).parent / "cli" / "blender_ext.py"
    subprocess.run([sys.executable, tool, "validate", os.environ["AUTORIG_ZIP"]], check=True)


def test_the_library_comes_from_the_zip():
    assert sys.modules["autorig"].__file__.startswith(os.environ["BLENDER_USER_RESOURCES"])


def test_it_can_be_turned_off_and_on():
    sys.modules[MODULE].unregister()
    assert not hasattr(bpy.types, "AUTORIG_PT_steps")
    sys.modules[MODULE].register()
    assert hasattr(bpy.types, "AUTORIG_PT_steps")


@pytest.mark.parametrize(
    ("tag", "platforms"),
    [
        ("win_amd64", ["windows-x64"]),
        ("macosx_11_0_arm64", ["macos-arm64"]),
        ("manylinux_2_17_x86_64.manylinux2014_x86_64", ["linux-x64"]),
    ],
)
def test_the_wheel_decides_the_platform(tmp_path, tag, platforms):
    wheel = tmp_path / f"autorig-1.2.3-cp310-abi3-{tag}.whl"
    zipfile.ZipFile(wheel, "w").close()
    built = subprocess.check_output([sys.executable, BUILD, "--wheel", wheel, "--out", tmp_path], text=True)
    manifest = tomllib.loads(zipfile.ZipFile(built.strip()).read("blender_manifest.toml").decode())
    assert (manifest["version"], manifest["platforms"]) == ("1.2.3", platforms)


class Layout:
    """Blender draws nothing without a window. This checks that all that a panel names is there, and lists it."""

    def __init__(self):
        self.drawn = []

    def __getattr__(self, name):
        assert name in bpy.types.UILayout.bl_rna.functions
        return lambda **options: self.takes(name, options) or self

    def takes(self, function, options):
        parameters = bpy.types.UILayout.bl_rna.functions[function].parameters
        assert set(options) <= set(parameters.keys())
        assert options.get("icon", "NONE") == "NONE" or options["icon"] in parameters["icon"].enum_items

    def operator(self, name, **options):
        self.takes("operator", options)
        self.drawn.append(name)
        return bpy.context.window_manager.operator_properties_last(name)

    def prop(self, data, path, **options):
        self.takes("prop", options)
        data.path_resolve(path)
        self.drawn.append(options["text"])


def drawn(panel):
    layout = Layout()
    methods = {name: value for name, value in vars(panel).items() if name.startswith("draw")}
    type("Panel", (), {**methods, "layout": layout})().draw(bpy.context)
    return layout.drawn


def test_the_panels_draw(rigged):
    assert drawn(bpy.types.AUTORIG_PT_controls) == ["autorig.add_controls"]
    bpy.ops.autorig.add_controls()
    assert {"Left Arm", "autorig.switch", "export_scene.fbx"} <= set(drawn(bpy.types.AUTORIG_PT_controls))
    rigged[1].vertex_groups["Head"].remove(range(len(rigged[1].data.vertices)))
    bpy.ops.autorig.check()
    assert drawn(bpy.types.AUTORIG_PT_steps).count("autorig.check") > 1


def test_bind_is_in_the_parent_menu():
    scenes.select(scenes.tube(), scenes.column())
    menu = SimpleNamespace(layout=Layout())
    bpy.types.VIEW3D_MT_object_parent.draw._draw_funcs[0](menu, bpy.context)
    assert menu.layout.drawn == ["autorig.bind"]


@pytest.mark.parametrize("step", ["rig", "bind", "refit", "animate", "add_controls", "fit_lengths"])
def test_a_step_is_one_undo_step(rigged, step):
    def state():
        rig, mesh = bpy.data.objects["Body Rig"], bpy.data.objects["Body"]
        lengths = [round(bone.length, 4) for bone in rig.data.bones]
        return len(bpy.data.objects), len(bpy.data.actions), lengths, scenes.weights(mesh).tobytes()

    rig, mesh = rigged
    mesh.vertex_groups["Hips"].add([0], 0.123, "REPLACE")
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones["LeftToes"].length *= 3
    bpy.ops.object.mode_set(mode="OBJECT")
    scenes.select(mesh, rig)
    before = state()
    bpy.ops.ed.undo_push()
    getattr(bpy.ops.autorig, step)("EXEC_DEFAULT", True, **({"replace": True} if step == "rig" else {}))
    assert state() != before
    bpy.ops.ed.undo()
    assert state() == before
