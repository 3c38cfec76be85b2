"""Messages name Blender's controls, and none of the command's flags."""

import importlib

import bpy
import pytest
import scenes


def test_a_refusal_names_the_dialogs_options():
    scenes.person()
    with pytest.raises(RuntimeError, match="In Place cannot be used with Root Motion: turn one off"):
        bpy.ops.autorig.animate(in_place=True, root_motion=True)


def test_a_finding_names_a_button():
    mesh = scenes.tube()
    scenes.select(mesh, scenes.column())
    bpy.ops.autorig.bind()
    for group in mesh.vertex_groups:
        group.remove([5])
    bpy.ops.autorig.check()
    texts = {each.rule: each.text for each in bpy.context.window_manager.autorig_findings}
    assert texts["unweighted-vertices"].endswith("press Bind, or paint them")


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("correct it with --body or --markers", "choose its Body, or move bones in Edit Mode and press Refit"),
        ("have `autorig rig` fit the skeleton with --root", "have Rig fit the skeleton with Root Bone"),
        ("lower the joint there with `autorig weights set --value 0`", "lower the joint there in Weight Paint mode"),
        (
            "the mesh's '--root' and 'a --b' exceed --max-influences",
            "the mesh's '--root' and 'a --b' exceed Max Influences",
        ),
    ],
)
def test_advice_is_reworded_and_names_are_not(given, shown):
    assert importlib.import_module("bl_ext.user_default.autorig.scene.wording").for_blender(given) == shown
