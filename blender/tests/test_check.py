import bpy
import numpy as np
import scenes


def selection(mesh):
    assert mesh.mode == "EDIT"
    bpy.ops.object.mode_set(mode="OBJECT")
    return [vertex.index for vertex in mesh.data.vertices if vertex.select]


def test_a_sound_character_has_no_faults(rigged):
    # Blender normalizes weights as it applies them.
    rigged[1].vertex_groups["Head"].add([int(scenes.shown(rigged[1])[:, 2].argmax())], 0.5, "REPLACE")
    bpy.ops.autorig.check()
    assert all(each.severity == "info" for each in bpy.context.window_manager.autorig_findings)
    assert bpy.context.mode == "OBJECT"


def test_it_selects_the_vertices_without_weight_in_the_right_mesh():
    sound, mesh, rig = scenes.tube("A"), scenes.tube("B"), scenes.column()
    mesh.scale = (1.3, 1.3, 1)
    scenes.select(sound, mesh, rig)
    bpy.ops.autorig.bind()
    for group in mesh.vertex_groups:
        group.remove([5, 77, 300])
    bpy.ops.autorig.check()
    assert sound.mode == "OBJECT"
    assert selection(mesh) == [5, 77, 300]


def test_it_selects_a_hand_that_follows_the_other_arm(rigged):
    _, mesh = rigged
    hand = np.flatnonzero(scenes.shown(mesh)[:, 0] > scenes.head(rigged[0], "LeftHand")[0]).tolist()
    for group in mesh.vertex_groups:
        group.remove(hand)
    mesh.vertex_groups["RightUpperArm"].add(hand, 1, "REPLACE")
    bpy.ops.autorig.check()
    bpy.ops.autorig.check(rule="far-joint")
    chosen = selection(mesh)
    assert set(chosen) <= set(hand) and len(chosen) > 0.5 * len(hand)


def test_a_mesh_without_an_armature_is_checked_for_its_topology():
    mesh = scenes.tube()
    mesh.data.polygons[100].flip()
    scenes.select(mesh)
    bpy.ops.autorig.check()
    assert selection(mesh) == sorted(mesh.data.polygons[100].vertices)
