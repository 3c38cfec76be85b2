import bpy
import numpy as np
import pytest
import scenes
from scenes import head, over_frames, play, shown


def test_a_walk_goes_forward_on_the_floor(rigged):
    rig, mesh = rigged
    bpy.ops.autorig.animate()
    assert {"idle", "walk", "run"} <= {track.name for track in rig.animation_data.nla_tracks}
    play(rig, "walk")
    frames = over_frames(lambda: shown(mesh), range(1, 24))
    assert np.abs(frames[:, :, 2].min(axis=1)).max() < 0.03
    assert frames[-1, :, 1].mean() < frames[0, :, 1].mean() - 0.8


def test_rotation_modes_inheritance_and_object_scale_make_no_difference():
    def walk(rig):
        bpy.ops.autorig.animate(motions="Walk,")
        return over_frames(lambda: [head(rig, name) for name in ("hips", "toe.L", "hand.R")])

    expected, rig = walk(scenes.person(knee=-0.02)), scenes.person(knee=-0.02)
    assert expected[-1, 0, 1] < -0.4
    for place, bone in enumerate(rig.pose.bones):
        bone.rotation_mode = ("XYZ", "ZXY", "AXIS_ANGLE")[place % 3]
    rig.data.bones["shin.L"].use_inherit_rotation = False
    rig.scale, rig.rotation_euler = (0.01, 0.01, 0.01), (np.pi / 2, 0, 0)
    bpy.context.view_layer.update()
    rig.data.transform(rig.matrix_world.inverted())
    assert np.abs(walk(rig) - expected).max() < 2e-3


def test_the_action_that_was_playing_is_kept(rigged):
    rig, _ = rigged
    rig.pose.bones["Head"].keyframe_insert("rotation_quaternion")
    own = rig.animation_data.action
    bpy.ops.autorig.animate(motions="walk")
    assert rig.animation_data.action.name == "walk" and own.users > 0


def test_a_motion_that_the_body_lacks_is_refused(rigged):
    before = scenes.inventory()
    with pytest.raises(RuntimeError, match="fly.*walk"):
        bpy.ops.autorig.animate(motions="walk fly")
    assert scenes.inventory() == before
