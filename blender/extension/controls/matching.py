"""The poses of controls that give the deforming bones a wanted motion, and snapping between IK and FK."""

import bpy
import numpy as np
from bpy.types import Object

from ..scene import clips, poses
from ..scene.poses import Frames
from ..scene.space import Array
from . import layout
from .layout import Layout, Limb

# A pole stands off its limb by this share of the limb's length.
POLE_DISTANCE = 0.75


def pole_position(start: Array, tip: Array, toward: Array, length: Array) -> Array:
    """IK turns a limb about its line until `toward`, an axis of its first bone, faces the pole."""

    def unit(vectors: Array) -> Array:
        return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30))

    line = unit(tip - start)
    aside = unit(toward - line * (toward * line).sum(axis=-1, keepdims=True))
    return np.asarray((start + tip) / 2 + aside * POLE_DISTANCE * length[..., None])


def controls_for(armature: Object, rig: Layout, motions: Frames) -> Frames:
    """The bases of the FK and IK controls for the user's bones' motions, while all other controls are at rest."""
    driven = layout.driven(armature)
    wanted = {follower: motions[name] for follower, name in driven.items() if name in motions}
    controls = {control: wanted[follower] for control, follower in rig.followers.items() if follower in wanted}
    for limb in rig.limbs:
        if all(control in controls for control in limb.fk):
            controls |= _ik_motions(armature, limb, [controls[control] for control in limb.fk])
    return poses.bases(armature, wanted | controls, controls)


def _ik_motions(armature: Object, limb: Limb, chain: list[Array]) -> Frames:
    """Of the target and the pole, for the motions of the limb's bones."""
    target, pole = poses.rest(armature, limb.target), poses.rest(armature, limb.pole)
    bones = [motion @ poses.rest(armature, name) for motion, name in zip(chain, limb.fk, strict=True)]
    tip = (chain[limb.long_bones - 1] @ target)[:, :3, 3]
    points = np.array([*(bone[:, :3, 3] for bone in bones[: limb.long_bones]), tip])
    length = np.linalg.norm(np.diff(points, axis=0), axis=2).sum(axis=0)

    posed_target, posed_pole = chain[-1] @ target, np.tile(pole, (len(tip), 1, 1))
    posed_target[:, :3, 3] = tip
    posed_pole[:, :3, 3] = pole_position(points[0], tip, limb.pole_side * bones[0][:, :3, 2], length)
    return {limb.target: posed_target @ np.linalg.inv(target), limb.pole: posed_pole @ np.linalg.inv(pole)}


def switch(armature: Object, limb: Limb, to_ik: bool) -> None:
    """Hands a limb to its IK or its FK controls, in the pose that it shows. With auto keying on, that is keyed."""
    bones, now = armature.pose.bones, poses.current(armature)
    chain = [now[name] for name in limb.solved]
    wanted = dict(zip(limb.fk, chain, strict=True))
    if to_ik:
        wanted |= _ik_motions(armature, limb, chain)
    pose = poses.bases(armature, now | wanted, wanted)
    if to_ik:
        pose[limb.pole][:, :3, :3] = np.eye(3)
        pose |= {limb.roll: np.eye(4)[None]} if limb.roll else {}
    # The roll no longer holds the toes flat, so their own controls must.
    pose |= poses.bases(armature, {name: now[name] for name in (limb.solved[-1], *limb.toes)}, limb.toes)

    frame = bpy.context.scene.frame_current
    keys = bpy.context.tool_settings.use_keyframe_insert_auto
    if keys:
        _key(armature, limb, list(pose), frame - 1)
    poses.apply(armature, pose)
    bones[limb.target][layout.SWITCH] = float(to_ik)
    if keys:
        _key(armature, limb, list(pose), frame)
    armature.update_tag()


def _key(armature: Object, limb: Limb, names: list[str], frame: int) -> None:
    """The switch is keyed as it is. A control gets its value of that frame, so the motion before it is kept."""
    bones, clip = armature.pose.bones, clips.active(armature)
    is_past = frame != bpy.context.scene.frame_current
    curves = [curve for name, curve in clip.curves() if name in names] if clip and is_past else []
    values = [curve.evaluate(frame) for curve in curves]
    bones[limb.target].keyframe_insert(f'["{layout.SWITCH}"]', frame=frame, group=limb.target)
    for name in names:
        for key in ("location", poses.rotation_property(bones[name]), "scale"):
            bones[name].keyframe_insert(key, frame=frame, group=name)
    for curve, value in zip(curves, values, strict=True):
        if not curve.data_path.endswith(f'["{layout.SWITCH}"]'):
            curve.keyframe_points.insert(frame, value)
