"""The sidebar's panels, and the entry in the Parent menu."""

from typing import Any

import bpy
from bpy.types import Context

from .controls import layout
from .scene import objects
from .scene.messages import Refusal

ICONS = {"error": "CANCEL", "warning": "ERROR", "info": "INFO"}


class Sidebar:
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "autorig"


class Steps(Sidebar, bpy.types.Panel):
    bl_idname = "AUTORIG_PT_steps"
    bl_label = "Character"

    def draw(self, context: Context) -> None:
        column = self.layout.column(align=True)
        column.operator("autorig.rig", icon="OUTLINER_OB_ARMATURE")
        column.operator("autorig.refit", icon="PINNED")
        column.operator("autorig.bind", icon="MOD_VERTEX_WEIGHT")
        column.operator("autorig.fit_lengths", icon="BONE_DATA")
        self.layout.operator("autorig.animate", icon="ACTION")
        self.layout.operator("autorig.check", icon="VIEWZOOM")
        column = self.layout.column(align=True)
        severities: dict[str, str] = {}
        for finding in context.window_manager.autorig_findings:
            severities.setdefault(finding.rule, finding.severity)
        for rule, severity in severities.items():
            column.operator("autorig.check", text=rule.replace("-", " ").capitalize(), icon=ICONS[severity]).rule = rule


class Controls(Sidebar, bpy.types.Panel):
    bl_idname = "AUTORIG_PT_controls"
    bl_label = "Control Rig"

    def draw(self, context: Context) -> None:
        armature = objects.current_armature()
        if not armature or not layout.exists(armature):
            self.layout.operator("autorig.add_controls", icon="CON_KINEMATIC")
            return
        try:
            self.draw_rig(armature, layout.read(armature))
        except Refusal as refusal:
            self.layout.label(text=str(refusal), icon="ERROR")
        self.layout.operator("autorig.remove_controls", icon="X")

    def draw_rig(self, armature: Any, rig: layout.Layout) -> None:
        column = self.layout.column(align=True)
        for limb in rig.limbs:
            row = column.split(factor=0.6, align=True)
            row.prop(armature.pose.bones[limb.target], f'["{layout.SWITCH}"]', text=limb.label, slider=True)
            for to in ("FK", "IK"):
                button = row.operator("autorig.switch", text=to)
                button.limb, button.to = limb.label, to
        grid = self.layout.grid_flow(row_major=True, columns=2, align=True)
        for collection in filter(None, map(armature.data.collections_all.get, rig.collections)):
            grid.prop(collection, "is_visible", text=collection.name, toggle=True)
        # These open Blender's own exporters, set to leave the controls out.
        row = self.layout.row(align=True)
        if gltf := row.operator("export_scene.gltf", text="glTF", icon="EXPORT"):
            gltf.export_def_bones = True
        if fbx := row.operator("export_scene.fbx", text="FBX", icon="EXPORT"):
            fbx.use_armature_deform_only, fbx.add_leaf_bones = True, False


def draw_parent_entry(menu: Any, context: Context) -> None:
    if context.active_object and context.active_object.type == "ARMATURE":
        menu.layout.operator("autorig.bind", text="Armature Deform with autorig Weights")


def add_to_menus() -> None:
    bpy.types.VIEW3D_MT_object_parent.prepend(draw_parent_entry)


def remove_from_menus() -> None:
    bpy.types.VIEW3D_MT_object_parent.remove(draw_parent_entry)


CLASSES = (Steps, Controls)
