"""Adding and removing a control rig. Neither moves the mesh, in the present pose or in any clip."""

import bpy
import numpy as np
from bpy.types import Object

from ..scene import bones, clips, objects, poses
from ..scene.clips import Clip
from ..scene.messages import Refusal, warn
from . import building, layout, limbs, matching, shapes, trunk
from .figure import Figure
from .layout import Layout
from .plan import Plan

# A clip is not baked if no bone's matrix would change by more than this, with lengths as shares of the armature's.
UNCHANGED = 2e-3


def add(armature: Object) -> str:
    """Clips get keys for the controls, beside those that they have."""
    objects.require_editable_bones(armature)
    if layout.exists(armature):
        raise Refusal(f"'{armature.name}' has a control rig", "remove it first")
    plan = _plan(armature)
    shown, own = poses.current(armature), poses.as_set(armature)
    waiting = [clip for clip in _editable_clips(armature) if not clip.bones() & plan.bones.keys()]
    playing = clips.active(armature)
    left_over = playing.bones() if playing else set()
    takes = {
        clip: clips.sample(armature, clip, clip.frames(), () if clip == playing else left_over) for clip in waiting
    }

    building.build(armature, plan)
    for clip, motions in takes.items():
        clip.write(armature, clip.frames(), matching.controls_for(armature, plan.layout, motions))
    _pose_last(armature, own | matching.controls_for(armature, plan.layout, shown))
    controls = sum(bone.look is not None for bone in plan.bones.values())
    summary = f"Added {controls} controls, with IK on {len(plan.layout.limbs)} limbs"
    return summary + (f", and keyed them in {len(takes)} actions" if takes else "")


def _pose_last(armature: Object, pose: poses.Frames) -> None:
    """Changed keys make Blender play the action again, which would undo what the user has posed and not keyed."""
    bpy.context.view_layer.update()
    poses.apply(armature, pose)


def _plan(armature: Object) -> Plan:
    plan = Plan(Figure(armature))
    body = plan.figure.body
    if body.hips is None:
        raise Refusal(f"No body was found in the bones of '{armature.name}'", "it needs a trunk of deforming bones")
    torso, chest = trunk.add(plan, body.hips)
    for limb in body.limbs:
        if limb.kind != "fin":
            limbs.add(plan, limb, torso, chest)
    for name in (*plan.bones, *plan.followers.values()):
        if name in armature.data.bones:
            raise Refusal(
                f"'{armature.name}' has a bone '{name}'", "rename or delete it; the control rig needs the name"
            )
    return plan


def _editable_clips(armature: Object) -> list[Clip]:
    found = clips.of_armature(armature)
    for clip in found:
        if clip.action.library:
            warn(f"The action '{clip.action.name}' is linked, and was left as it is: make it local first")
    return [clip for clip in found if not clip.action.library]


def remove(armature: Object) -> str:
    """What was animated on the controls is baked into the bones. A clip that was not edited keeps its own keys."""
    objects.require_editable_bones(armature)
    rig = layout.read(armature, is_whole=False)
    controls = {bone.name for bone in armature.data.bones if bones.CONTROL in bone}
    linked = [bone.name for bone in armature.pose.bones if layout.CONSTRAINT in bone.constraints]
    shown, playing = poses.current(armature), clips.active(armature)
    own = {name: basis for name, basis in poses.as_set(armature).items() if name not in controls}
    keyed = {clip: clip.frames() for clip in _editable_clips(armature) if clip.bones() & controls}
    takes = {clip: clips.sample(armature, clip, at, () if clip == playing else controls) for clip, at in keyed.items()}
    others = [item for item in bpy.data.objects if item != armature and item.type == "ARMATURE" and layout.exists(item)]
    shared = {clip for item in others for clip in clips.used_by(item)}

    strip(armature, rig)
    pose = own | poses.bases(armature, shown, linked)
    poses.apply(armature, pose)
    baked = 0
    for clip, motions in takes.items():
        if clip not in shared:
            clip.erase(controls)
        plain = clips.sample(armature, clip, keyed[clip], ())
        if _differ(armature, plain, motions, linked):
            clip.erase(linked, ("location", "rotation_", "scale"))
            clip.write(armature, keyed[clip], poses.bases(armature, motions, linked))
            baked += 1
    _pose_last(armature, pose)
    if baked and rig.muted:
        warn("The armature's own IK constraints are on again, and overrule the baked keys until they are turned off")
    return "Removed the control rig" + (f", and baked {baked} actions into the bones" if baked else "")


def _differ(armature: Object, first: poses.Frames, second: poses.Frames, names: list[str]) -> bool:
    size = max(bone.tail_local.length for bone in armature.data.bones)
    gaps = ((first[name] - second[name]) @ poses.rest(armature, name) / [1, 1, 1, size] for name in names)
    return any(np.abs(gap).max() > UNCHANGED for gap in gaps)


def strip(armature: Object, rig: Layout) -> None:
    """Takes out all that `building` put in, and leaves the clips alone."""
    data = armature.data
    controls = {bone.name for bone in data.bones if bones.CONTROL in bone}
    for curve in list(armature.animation_data.drivers) if armature.animation_data else ():
        if (path := clips.BONE_PATH.match(curve.data_path)) and path[1] in controls:
            armature.animation_data.drivers.remove(curve)
    for bone in armature.pose.bones:
        if layout.CONSTRAINT in bone.constraints:
            bone.constraints.remove(bone.constraints[layout.CONSTRAINT])
        for constraint in bone.constraints:
            if [bone.name, constraint.name] in rig.muted:
                constraint.enabled = True
    with objects.editing_bones(armature) as edit_bones:
        for name in controls:
            edit_bones.remove(edit_bones[name])
    for collection in filter(None, map(data.collections_all.get, rig.collections)):
        data.collections.remove(collection)
    for collection in filter(None, map(data.collections_all.get, rig.hidden_collections)):
        collection.is_visible = True
    del data[layout.RECORD]
    shapes.remove_unused()
