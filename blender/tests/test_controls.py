"""Posing with the control rig."""

import bpy
import numpy as np
import pytest
import scenes
from scenes import head, move, pose, shown, turn

SKELETONS = {
    "straight": scenes.person,
    "overstretched": lambda: scenes.person(knee=0.012),
    "detached feet": lambda: scenes.person(knee=-0.05, detached_feet=True),
    "dog": scenes.dog,
    "spider": scenes.spider,
}


def controlled(rig):
    """Adds the control rig, and returns the names of the bones that were there."""
    names = rig.data.bones.keys()
    bpy.ops.autorig.add_controls()
    return names


def assert_bends_toward_the_pole(rig, pole, upper, lower, end):
    start = head(rig, upper)
    line = head(rig, end) - start
    knee, aside = (np.cross(line, head(rig, name) - start) for name in (lower, pole))
    assert knee @ aside / np.linalg.norm(knee) / np.linalg.norm(aside) > 0.99


def shake(rig, seed, prefix, amount):
    random = np.random.default_rng(seed)
    for bone in rig.pose.bones:
        if prefix in bone.name and not bone.name.startswith("MCH"):
            turn(rig, bone.name, *random.uniform(-amount, amount, 3))


def test_adding_it_moves_no_vertex_and_no_bone(rigged):
    rig, mesh = rigged

    def rests():
        return {bone.name: (bone.parent and bone.parent.name, bone.matrix_local.copy()) for bone in deforming()}

    def deforming():
        return [bone for bone in rig.data.bones if bone.use_deform]

    before, bones = shown(mesh), rests()
    controlled(rig)
    assert np.abs(shown(mesh) - before).max() < 1e-4
    assert rests().keys() == bones.keys()
    for name, (parent, matrix) in rests().items():
        assert parent == bones[name][0] and np.allclose(matrix, bones[name][1], atol=1e-4)
    assert all(bone.custom_shape for bone in rig.pose.bones if bone.name.startswith("CTRL"))
    assert all(len(bone.collections) == 1 for bone in rig.data.bones)


@pytest.mark.parametrize("kind", SKELETONS)
@pytest.mark.parametrize("amount", [0, 0.5])
def test_any_skeleton_keeps_its_pose(kind, amount):
    rig = SKELETONS[kind]()
    shake(rig, 1, "", amount)
    before = pose(rig, rig.data.bones.keys())
    assert np.abs(pose(rig, controlled(rig)) - before).max() < 2e-3
    assert len([bone for bone in rig.pose.bones if bone.get("ik") == 1]) == (8 if kind == "spider" else 4)


def test_the_hand_goes_to_its_target_with_the_elbow_toward_the_pole(rigged):
    rig, _ = rigged
    controlled(rig)
    for pole_offset in ((0, 0, 0), (0.1, -0.3, -0.6)):
        move(rig, "CTRL-arm_ik.L", (-0.12, -0.12, 0.03))
        move(rig, "CTRL-arm_pole.L", pole_offset)
        assert np.allclose(head(rig, "LeftHand"), head(rig, "CTRL-arm_ik.L"), atol=1e-3)
        assert_bends_toward_the_pole(rig, "CTRL-arm_pole.L", "LeftUpperArm", "LeftLowerArm", "LeftHand")


@pytest.mark.parametrize("kind", ["straight", "overstretched", "detached feet"])
@pytest.mark.parametrize("scale", [(1, 1, 1), (-0.01, 0.01, 0.01), (1, 2, 1.5)])
def test_knees_bend_forward_and_elbows_back(kind, scale):
    rig = SKELETONS[kind]()
    rig.scale = scale
    controlled(rig)
    rig.scale = (1, 1, 1)
    ankle = head(rig, "foot.L")
    move(rig, "CTRL-torso", (0, 0, -0.2))
    move(rig, "CTRL-arm_ik.R", (0.2, 0, -0.2))
    assert np.allclose(head(rig, "foot.L"), ankle, atol=1e-3)
    assert np.allclose(head(rig, "hand.R"), head(rig, "CTRL-arm_ik.R"), atol=1e-3)
    assert head(rig, "shin.L")[1] < -0.2 and head(rig, "forearm.R")[1] > 0.15
    assert_bends_toward_the_pole(rig, "CTRL-leg_pole.L", "thigh.L", "shin.L", "foot.L")
    unscaled = pose(rig, ["shin.L", "hand.R"])
    rig.scale = scale
    assert np.allclose(pose(rig, ["shin.L", "hand.R"]), unscaled, atol=2e-3)


@pytest.mark.parametrize("kind", ["dog", "spider"])
def test_a_creature_crouches_on_planted_feet(kind):
    rig = SKELETONS[kind]()
    feet = [name for name in controlled(rig) if "foot" in name or "_3." in name]
    before, top = pose(rig, feet), rig.data.bones[0].name
    height = head(rig, top)[2]
    move(rig, "CTRL-torso", (0.02, 0.02, -0.08))
    assert head(rig, top)[2] == pytest.approx(height - 0.08, abs=1e-5)
    assert np.abs(pose(rig, feet) - before).max() < 2e-3


@pytest.mark.parametrize("kind", SKELETONS)
def test_snapping_keeps_the_pose_both_ways(kind):
    rig = SKELETONS[kind]()
    names = controlled(rig)
    move(rig, "CTRL-root", (1, 2, 0))
    turn(rig, "CTRL-root", 0.1, 0, 2)
    rig.pose.bones["CTRL-root"].scale = (1.5, 1.5, 1.5)
    move(rig, "CTRL-torso", (0, 0, -0.15))
    shake(rig, 2, "_roll", 0.6)
    shake(rig, 3, "_ik", 0.4)
    with_ik = pose(rig, names)
    bpy.ops.autorig.switch(to="FK")
    assert np.abs(pose(rig, names) - with_ik).max() < 2e-3

    shake(rig, 4, "_fk", 0.8)
    with_fk = pose(rig, names)
    assert np.abs(with_fk - with_ik).max() > 0.3
    bpy.ops.autorig.switch(to="IK")
    assert np.abs(pose(rig, names) - with_fk).max() < 2e-3
    assert {bone["ik"] for bone in rig.pose.bones if "ik" in bone} == {1}


def test_only_the_controls_that_act_are_drawn():
    def are_drawn():
        bones = rig.evaluated_get(bpy.context.evaluated_depsgraph_get()).pose.bones
        return [bones[f"CTRL-arm_{part}.L"].custom_shape_scale_xyz.length > 0 for part in ("fk_1", "pole", "ik")]

    rig = scenes.person()
    controlled(rig)
    assert are_drawn() == [False, True, True]
    bpy.ops.autorig.switch(to="FK")
    assert are_drawn() == [True, False, True]


def test_a_switch_with_auto_keying_holds_in_the_clip():
    rig = scenes.person()
    names = controlled(rig)
    for frame in (1, 10):
        move(rig, "CTRL-arm_ik.L", (-0.1, -0.1, 0))
        rig.pose.bones["CTRL-arm_ik.L"].keyframe_insert("location", frame=frame)
    before = scenes.over_frames(lambda: pose(rig, names), (1, 5, 9, 10))
    bpy.context.tool_settings.use_keyframe_insert_auto = True
    bpy.ops.autorig.switch(limb="left arm", to="FK")
    assert np.abs(scenes.over_frames(lambda: pose(rig, names), (1, 5, 9, 10)) - before).max() < 2e-3
    assert list(scenes.over_frames(lambda: rig.pose.bones["CTRL-arm_ik.L"]["ik"], (9, 10))) == [1, 0]
    assert rig.pose.bones["CTRL-arm_ik.R"]["ik"] == 1


def test_a_foot_rolls_from_its_heel_to_its_toes_on_the_floor(rigged):
    rig, mesh = rigged
    controlled(rig)
    move(rig, "CTRL-torso", (0, 0, -0.1))
    points, toes, ankle = shown(mesh), pose(rig, ["LeftToes"]), head(rig, "LeftFoot")
    foot = (points[:, 0] > 0) & (points[:, 2] < 0.1)
    for angles in ((-0.5, 0, 0), (0.6, 0, 0), (1.2, 0, 0), (0, 0.4, 0), (0, -0.4, 0)):
        turn(rig, "CTRL-leg_roll.L", *angles)
        assert abs(shown(mesh)[foot, 2].min() - points[foot, 2].min()) < 0.012
    turn(rig, "CTRL-leg_roll.L", 0.6, 0, 0)
    assert np.allclose(pose(rig, ["LeftToes"]), toes, atol=1e-3) and head(rig, "LeftFoot")[2] > ankle[2] + 0.03
    turn(rig, "CTRL-leg_roll.L", -0.5, 0, 0)
    assert head(rig, "LeftToes")[2] > toes[0, 2, 3] + 0.04


@pytest.mark.parametrize("side", "LR")
def test_a_curl_closes_one_finger_toward_the_palm(side):
    rig = scenes.person()
    controlled(rig)
    turn(rig, f"CTRL-arm_finger_1_curl.{side}", 0.7, 0, 0)
    last = pose(rig, [f"index3.{side}", f"middle3.{side}"])
    assert last[0, 2, 1] == pytest.approx(-np.sin(3 * 0.7), abs=1e-3) and abs(last[1, 2, 1]) < 1e-3


def test_the_trunk_controls_each_move_their_part():
    rig = scenes.person()
    names = controlled(rig)
    rest = pose(rig, names)

    def angles(control, *bones):
        turn(rig, control, 0.4, 0, 0)
        turns = pose(rig, bones)[:, :3, :3] @ rest[[names.index(bone) for bone in bones], :3, :3].transpose(0, 2, 1)
        turn(rig, control, 0, 0, 0)
        return np.arccos(((np.trace(turns, axis1=1, axis2=2) - 1) / 2).clip(-1, 1)).astype(float).round(2).tolist()

    assert angles("CTRL-hips", "hips", "chest") == [0.4, 0]
    assert angles("CTRL-chest", "hips", "spine", "chest", "head") == [0, 0.2, 0.4, 0.4]
    assert angles("CTRL-head", "chest", "head") == [0, 0.4]
    assert angles("CTRL-root", *names) == [0.4] * len(names)


def test_a_root_far_from_the_body_is_no_part_of_it(rigged):
    rig, mesh = rigged
    before = shown(mesh)
    bpy.ops.object.mode_set(mode="EDIT")
    origin = rig.data.edit_bones.new("Origin")
    origin.head, origin.tail = (0, 300, 200), (0, 300, 201)
    rig.data.edit_bones["Hips"].parent = origin
    controlled(rig)
    assert np.abs(shown(mesh) - before).max() < 1e-3
    assert sum("ik" in bone for bone in rig.pose.bones) == 4


def test_it_takes_over_from_an_armatures_own_ik_and_hands_it_back():
    rig, target = scenes.person(knee=-0.03), scenes.link("Target", None)
    target.location = (0.1, -0.2, 0.3)
    own = rig.pose.bones["shin.L"].constraints.new("IK")
    own.target, own.chain_count = target, 2
    controlled(rig)
    assert np.allclose(head(rig, "foot.L"), target.location, atol=1e-3)
    move(rig, "CTRL-leg_ik.L", (0, 0.2, 0))
    assert np.allclose(head(rig, "foot.L"), (0.1, 0, 0.3), atol=1e-3)
    bpy.ops.autorig.remove_controls()
    assert np.allclose(head(rig, "foot.L"), target.location, atol=1e-3)


def test_a_renamed_control_is_named_and_the_rig_can_still_be_removed():
    rig = scenes.person()
    names = controlled(rig)
    rig.data.bones["CTRL-arm_pole.L"].name = "elbow"
    with pytest.raises(RuntimeError, match="lost its bone 'CTRL-arm_pole.L'"):
        bpy.ops.autorig.switch(to="FK")
    bpy.ops.autorig.remove_controls()
    assert rig.data.bones.keys() == names


def test_the_first_stored_layout_still_opens():
    rig = scenes.person()
    controlled(rig)
    rig.data["autorig_controls"] = (scenes.FIXTURES / "formats/blender-controls-1.json").read_text()
    bpy.ops.autorig.switch(limb="Left Leg", to="FK")
    assert rig.pose.bones["CTRL-leg_ik.L"]["ik"] == 0
