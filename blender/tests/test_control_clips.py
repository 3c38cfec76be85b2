"""A control rig with clips, in exports, and in a Blender without the extension."""

import os
import subprocess
import sys

import bpy
import numpy as np
import pytest
import scenes
from scenes import head, move, over_frames, play, shown


def walk_and_run(rig, mesh):
    return np.array([play(rig, name) or over_frames(lambda: shown(mesh)) for name in ("walk", "run")])


@pytest.mark.parametrize("controls_first", [False, True])
def test_clips_play_alike_on_ik_and_on_fk(rigged_file, controls_first):
    def start():
        bpy.ops.wm.open_mainfile(filepath=rigged_file)
        return bpy.context.active_object, bpy.data.objects["Body"]

    def animate():
        bpy.ops.autorig.animate(motions="walk run")

    rig, mesh = start()
    animate()
    expected = walk_and_run(rig, mesh)
    rig, mesh = start()
    for step in [animate, bpy.ops.autorig.add_controls][:: -1 if controls_first else 1]:
        step()
    assert np.abs(walk_and_run(rig, mesh) - expected).max() < 1e-3
    bpy.ops.autorig.switch(to="FK")
    assert np.abs(walk_and_run(rig, mesh) - expected).max() < 1e-3


def test_removing_it_bakes_edits_and_leaves_other_clips_as_they_were(rigged):
    rig, mesh = rigged
    bpy.ops.autorig.animate(motions="walk run")
    rig.data.collections.new("Mine").assign(rig.data.bones["Head"])
    before, walk, names = scenes.inventory()[1], scenes.curves("walk"), rig.data.bones.keys()
    bpy.ops.autorig.add_controls()
    play(rig, "run")
    for frame, control in ((1, "CTRL-chest"), (9, "CTRL-root")):
        scenes.turn(rig, control, 0.3, 0.2, 0)
        rig.pose.bones[control].keyframe_insert("rotation_quaternion", frame=frame)
    edited = over_frames(lambda: shown(mesh))
    bpy.ops.autorig.remove_controls()
    assert np.abs(over_frames(lambda: shown(mesh)) - edited).max() < 1e-3
    assert scenes.curves("walk") == walk
    assert scenes.inventory()[1] == before and rig.data.bones.keys() == names
    assert [(each.name, each.is_visible) for each in rig.data.collections] == [("Mine", True)]
    assert not rig.animation_data.drivers and not any(bone.constraints for bone in rig.pose.bones)


def test_a_pose_that_is_not_keyed_yet_is_kept():
    rig = scenes.person()
    names = rig.data.bones.keys()
    bpy.ops.autorig.animate(motions="walk")
    bpy.context.scene.frame_set(4)
    for bone, step in (
        ("forearm.L", bpy.ops.autorig.add_controls),
        ("CTRL-torso", lambda: bpy.ops.autorig.switch(to="FK")),
        ("CTRL-arm_fk_1.R", bpy.ops.autorig.remove_controls),
    ):
        scenes.turn(rig, bone, 0.5, 0, 0.2)
        before = scenes.pose(rig, names)
        step()
        assert np.abs(scenes.pose(rig, names) - before).max() < 2e-3


def test_another_armatures_clip_is_left_alone():
    scenes.person()
    bpy.ops.autorig.animate(motions="walk")
    walk = scenes.curves("walk")
    scenes.person()
    bpy.ops.autorig.add_controls()
    assert scenes.curves("walk") == walk


@pytest.mark.parametrize("kind", ["gltf", "fbx"])
def test_an_export_has_only_the_deforming_bones_and_plays_the_controls(rigged, tmp_path, kind):
    def skeleton(rig):
        return {bone.name: bone.parent and bone.parent.name for bone in rig.data.bones}

    def joints(rig):
        return over_frames(lambda: [head(rig, name) for name in ("LeftHand", "RightLowerLeg", "Head")])

    rig, _ = rigged
    bones, path = skeleton(rig), str(tmp_path / ("out.glb" if kind == "gltf" else "out.fbx"))
    bpy.ops.autorig.add_controls()
    for frame in (1, 14):
        for control, offset in (("CTRL-arm_ik.L", (-0.1, -0.1, 0)), ("CTRL-torso", (0, 0, -0.08))):
            move(rig, control, offset)
            rig.pose.bones[control].keyframe_insert("location", frame=frame)
    expected = joints(rig)
    if kind == "gltf":
        bpy.ops.export_scene.gltf(filepath=path, export_def_bones=True)
    else:
        bpy.ops.export_scene.fbx(filepath=path, use_armature_deform_only=True, add_leaf_bones=False)
    bpy.ops.wm.read_homefile(use_empty=True)
    if kind == "gltf":
        bpy.ops.import_scene.gltf(filepath=path, loglevel=50, disable_bone_shape=True)
    else:
        bpy.ops.import_scene.fbx(filepath=path)
    assert sorted(bpy.context.scene.objects.keys()) == ["Body", "Body Rig"]
    rig = bpy.data.objects["Body Rig"]
    assert skeleton(rig) == bones
    assert np.abs(joints(rig) - expected).max() < 2e-3


def test_stashed_clips_with_root_motion_are_exported_from_the_controls(tmp_path):
    def paths(rig):
        play(rig, next(name for name in bpy.data.actions.keys() if name.startswith("run")))
        return over_frames(lambda: [head(rig, name) for name in ("root", "hand.L", "shin.R")])

    scenes.bare()
    bpy.ops.autorig.rig(root=True, names="RIGIFY", fingers="0")
    bpy.ops.autorig.animate(motions="walk run", root_motion=True)
    expected = paths(bpy.context.active_object)
    assert expected[-1, 0, 1] < -0.5
    play(bpy.context.active_object, "walk")
    bpy.ops.autorig.add_controls()
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "out.glb"), export_def_bones=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "out.glb"), loglevel=50)
    assert np.abs(paths(bpy.data.objects["Body Rig"]) - expected).max() < 2e-3


WITHOUT_EXTENSION = """
import os, sys, bpy
bpy.ops.wm.open_mainfile(filepath=sys.argv[1], use_scripts=False)
assert not hasattr(bpy.types, "AUTORIG_PT_steps")
bones = bpy.data.objects["Armature"].pose.bones
bones["CTRL-torso"].location.z = -0.2
bones["CTRL-leg_roll.L"].rotation_euler.x = 0.5
bones["CTRL-leg_ik.R"]["ik"] = 0.0
bpy.context.view_layer.update()
assert bones["shin.L"].head.y < -0.2 and bones["foot.L"].head.z > 0.1 and bones["foot.R"].head.z < -0.1
assert not bpy.app.autoexec_fail
os._exit(0)
"""


def test_it_works_without_the_extension_and_without_scripts(tmp_path):
    rig = scenes.person()
    bpy.ops.autorig.add_controls()
    assert all(curve.driver.is_simple_expression for curve in rig.animation_data.drivers)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "rig.blend"))
    environment = {**os.environ, "BLENDER_USER_RESOURCES": str(tmp_path)}
    subprocess.run([sys.executable, "-c", WITHOUT_EXTENSION, tmp_path / "rig.blend"], env=environment, check=True)
