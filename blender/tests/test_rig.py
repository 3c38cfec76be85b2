"""Rig, Refit and Fit Bone Lengths."""

import bpy
import numpy as np
import pytest
import scenes
from mathutils import Matrix
from scenes import head, select, shown, weights

MAIN = ["Hips", "Head", "LeftHand", "RightLowerArm", "LeftLowerLeg", "RightFoot"]


def rig_selected(**options):
    bpy.ops.autorig.rig(**options)
    return bpy.context.active_object


def joints(rig):
    return np.array([head(rig, name) for name in MAIN])


def edit(rig, change):
    select(rig)
    bpy.ops.object.mode_set(mode="EDIT")
    change(rig.data.edit_bones)


def test_bones_have_sensible_lengths_and_rolls(rigged):
    rig, mesh = rigged
    bones, points = rig.data.bones, shown(mesh)
    assert np.array_equal(weights(mesh).sum(axis=1), np.ones(len(points)))
    assert bones["LeftHand"].head_local.x > 0.4 and bones["LeftToes"].tail_local.y < -0.05
    assert 0.06 < bones["LeftHand"].length < 0.22
    assert abs(bones["LeftToes"].tail_local.y - points[points[:, 2] < 0.1, 1].min()) < 0.03
    assert abs(bones["Head"].tail_local.z - points[:, 2].max()) < 0.06
    assert (bones["LeftEye"].tail_local - bones["LeftEye"].head_local).normalized().y < -0.9
    assert bones["LeftLowerArm"].use_connect and bones["LeftHand"].use_connect
    for bone, end, way in (("LeftLowerLeg", "LeftFoot", 1), ("RightLowerArm", "RightHand", -1)):
        before = head(rig, end)
        scenes.turn(rig, bone, 1, 0, 0)
        assert (head(rig, end) - before)[1] * way > 0.15


def test_a_half_with_mirror_and_subdivision_is_rigged_whole(rigged):
    expected = joints(rigged[0])
    mesh = scenes.bare()
    scenes.keep_left_half(mesh)
    mesh.modifiers.new("Mirror", "MIRROR")
    mesh.modifiers.new("Subdivision", "SUBSURF")
    rig = rig_selected()
    assert np.abs(joints(rig) - expected).max() < 0.03
    before = shown(mesh)
    scenes.turn(rig, "RightLowerArm", 1, 0, 0)
    moved = before[np.linalg.norm(shown(mesh) - before, axis=1) > 1e-3]
    assert len(moved) > 100 and moved[:, 0].max() < -0.2
    bpy.ops.autorig.check()
    assert not [each.text for each in bpy.context.window_manager.autorig_findings if each.severity != "info"]


def test_several_meshes_under_a_turned_and_mirrored_parent_in_centimetres(rigged):
    expected = joints(rigged[0])
    bpy.ops.wm.read_homefile(use_empty=True)
    mesh, holder = scenes.bare(), scenes.link("Holder", None)
    bpy.context.scene.unit_settings.scale_length = 0.01
    for item in (*mesh.data.vertices, *mesh.data.edges):
        item.select = False
    for face in mesh.data.polygons:
        face.select = face.center.z > 1.2
    bpy.context.tool_settings.mesh_select_mode = (False, False, True)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.separate(type="SELECTED")
    bpy.ops.object.mode_set(mode="OBJECT")
    meshes = bpy.context.selected_objects
    assert len(meshes) == 2
    for each in meshes:
        each.parent = holder
    holder.scale, holder.rotation_euler, holder.location = (-100, 100, 100), (0, 0, np.pi), (300, 0, 0)
    before = [shown(each) for each in meshes]
    rig = rig_selected()
    assert np.abs((joints(rig) - (300, 0, 0)) / (-100, -100, 100) - expected).max() < 0.03
    assert rig.parent == holder and {each.parent for each in meshes} == {rig}
    assert all(np.allclose(shown(each), points, atol=0.01) for each, points in zip(meshes, before, strict=True))


def test_shape_keys_count_as_they_are_shown(rigged):
    expected = joints(rigged[0])
    mesh = scenes.bare()
    mesh.shape_key_add(name="Basis")
    tall = mesh.shape_key_add(name="Tall")
    for point in tall.data:
        point.co *= 1.4
    tall.value = 0.5
    assert np.abs(joints(rig_selected()) - 1.2 * expected).max() < 0.02


def test_weights_are_overwritten_only_with_replace(rigged):
    old, mesh = rigged
    select(mesh)
    with pytest.raises(RuntimeError, match="already follows 'Body Rig'"):
        rig_selected()
    mesh.modifiers[0].object = None
    before = scenes.inventory()
    with pytest.raises(RuntimeError, match="has a vertex group 'Hips'"):
        rig_selected()
    assert scenes.inventory() == before
    mesh.modifiers[0].object = old
    rig = rig_selected(replace=True, names="RIGIFY", root=True)
    assert set(mesh.vertex_groups.keys()) == set(rig.data.bones.keys()) and "hand.L" in mesh.vertex_groups
    assert [modifier.object for modifier in mesh.modifiers] == [rig] and rig.parent is None


def test_what_is_no_character_is_refused():
    bpy.ops.mesh.primitive_cube_add()
    before = scenes.inventory()
    with pytest.raises(RuntimeError, match="Cube"):
        rig_selected()
    assert scenes.inventory() == before


def test_refit_pins_moved_bones_and_remembers_them(rigged):
    rig, mesh = rigged
    elbow, share = head(rig, "LeftLowerArm"), weights(mesh, ["LeftLowerArm"]).sum()
    wanted = elbow + 0.25 * (head(rig, "LeftHand") - elbow)
    edit(rig, lambda bones: setattr(bones["LeftLowerArm"], "head", wanted))
    for _ in range(2):
        bpy.ops.autorig.refit()
        assert np.allclose(head(rig, "LeftLowerArm"), wanted, atol=1e-4)
        assert np.allclose(head(rig, "RightLowerArm") * (-1, 1, 1), wanted, atol=0.01)
    assert weights(mesh, ["LeftLowerArm"]).sum() < 0.95 * share


@pytest.mark.parametrize(("names", "pinned"), [("UNREAL", ["hand_l", "spine_03"]), ("MIXAMO", ["mixamorig:Head"])])
def test_refit_takes_a_move_of_all_bones_with_their_helpers(names, pinned):
    scenes.bare()
    rig = rig_selected(names=names, root=True)
    rig.data.transform(Matrix.Translation((0, 0, 0.005)))
    wanted = [rig.data.bones[name].head_local.copy() for name in pinned]
    bpy.ops.autorig.refit()
    assert np.allclose([head(rig, name) for name in pinned], wanted, atol=1e-4)


def test_refit_keeps_the_users_other_edits(rigged):
    def change(bones):
        bones["Head"].name = "Skull"
        bones.remove(bones["LeftToes"])
        bones["RightToes"].use_deform = False
        belly = bones.new("Belly")
        belly.head, belly.tail, belly.parent = (0, -0.03, 1.1), (0, -0.1, 1.1), bones["Spine"]
        bones["LeftLowerLeg"].head.z += 0.03

    rig, mesh = rigged
    edit(rig, change)
    bpy.ops.object.mode_set(mode="OBJECT")
    names = set(rig.data.bones.keys())
    mesh.vertex_groups["Neck"].add([0], 0.25, "REPLACE")
    mesh.vertex_groups["Neck"].lock_weight = True
    neck = weights(mesh, ["Neck"])
    bpy.ops.autorig.refit()
    assert set(rig.data.bones.keys()) == names and not rig.data.bones["RightToes"].use_deform
    assert np.array_equal(weights(mesh, ["Neck"]), neck) and weights(mesh, ["Belly"]).any()
    assert np.allclose(weights(mesh, names - {"RightToes"}).sum(axis=1), 1, atol=1e-3)


def test_refit_moves_the_control_rig_along(rigged):
    rig, mesh = rigged
    before = shown(mesh)
    bpy.ops.autorig.add_controls()
    wrist = head(rig, "LeftHand") - (0.02, 0, 0)
    edit(rig, lambda bones: setattr(bones["LeftHand"], "head", wrist))
    bpy.ops.autorig.refit()
    assert np.allclose(head(rig, "CTRL-arm_ik.L"), wrist, atol=1e-4)
    assert np.abs(shown(mesh) - before).max() < 1e-3


def test_the_first_stored_fit_still_opens(rigged):
    rig, _ = rigged
    rig.data["autorig_fit"] = (scenes.FIXTURES / "formats/blender-fit-1.json").read_text()
    assert bpy.ops.autorig.refit() == {"FINISHED"}
    rig.data["autorig_fit"] = '{"version": 2}'
    with pytest.raises(RuntimeError, match="newer autorig"):
        bpy.ops.autorig.refit()


def test_imported_bones_get_their_lengths(rigged, tmp_path):
    true = {bone.name: bone.length for bone in rigged[0].data.bones}
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "out.glb"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "out.glb"), loglevel=50)
    rig, hat = bpy.data.objects["Body Rig"], scenes.tube("Hat")
    hat.parent, hat.parent_type, hat.parent_bone = rig, "BONE", "Head"
    before = shown(hat)

    def error():
        return max(abs(rig.data.bones[name].length / true[name] - 1) for name in ("Head", "LeftHand", "LeftToes"))

    assert error() > 0.5
    select(rig)
    bpy.ops.autorig.fit_lengths()
    assert error() < 0.35
    assert np.allclose(shown(hat), before, atol=1e-5)
