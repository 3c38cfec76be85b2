"""An armature's actions. From Blender 4.4 on, an action holds one set of curves for each of its slots."""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from . import poses
from .poses import Frames
from .space import Array

HAS_SLOTS = bpy.app.version >= (4, 4)
BONE_PATH = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]')
LINEAR = bpy.types.Keyframe.bl_rna.properties["interpolation"].enum_items["LINEAR"].value
# A channel that changes by less than this gets a single key.
STILL = 1e-6


@dataclass(frozen=True)
class Clip:
    action: Any
    slot: Any

    @staticmethod
    def new(name: str, armature: Object) -> "Clip":
        action = bpy.data.actions.new(name)
        if not HAS_SLOTS:
            return Clip(action, None)
        slot = action.slots.new("OBJECT", armature.name)
        action.layers.new("Layer").strips.new(type="KEYFRAME").channelbag(slot, ensure=True)
        return Clip(action, slot)

    @staticmethod
    def played_by(player: Any) -> "Clip":
        """`player` is animation data or an NLA strip."""
        return Clip(player.action, player.action_slot if HAS_SLOTS else None)

    @property
    def channels(self) -> Any:
        """What has the `fcurves` and their `groups`, or None."""
        if not HAS_SLOTS:
            return self.action
        bags = (strip.channelbag(self.slot) for layer in self.action.layers for strip in layer.strips)
        return next(filter(None, bags), None) if self.slot else None

    def curves(self) -> Iterator[tuple[str, Any]]:
        """Each curve of a bone, with the bone's name."""
        for curve in self.channels.fcurves if self.channels else ():
            if path := BONE_PATH.match(curve.data_path):
                yield bpy.utils.unescape_identifier(path[1]), curve

    def bones(self) -> set[str]:
        return {name for name, _ in self.curves()}

    def frames(self) -> Array:
        """Its first and last keys, and all whole frames between."""
        ends = [end for _, curve in self.curves() for end in curve.range()]
        first, last = min(ends), max(ends)
        return np.array(sorted({first, *range(math.ceil(first), math.floor(last) + 1), last}))

    def play(self, armature: Object) -> None:
        player = armature.animation_data_create()
        player.action = self.action
        if HAS_SLOTS:
            player.action_slot = self.slot

    def stash(self, armature: Object) -> None:
        """On a muted NLA track, it is saved with the file and exporters find it."""
        track = armature.animation_data_create().nla_tracks.new()
        track.name, track.mute = self.action.name, True
        strip = track.strips.new(self.action.name, int(self.action.frame_range[0]), self.action)
        if HAS_SLOTS:
            strip.action_slot = self.slot

    def erase(self, names: Collection[str], properties: tuple[str, ...] = ("",)) -> None:
        """Removes these bones' curves, of the properties that begin so."""
        for name, curve in list(self.curves()):
            if name in names and curve.data_path.rpartition(".")[2].startswith(properties):
                self.channels.fcurves.remove(curve)

    def write(self, armature: Object, frames: Array, bases: Frames) -> None:
        """Keys bones that have no curves yet. The curves repeat if the clip's others do."""
        channels = self.channels
        cycles = next((each for _, curve in self.curves() for each in curve.modifiers if each.type == "CYCLES"), None)
        for name, basis in bases.items():
            bone = armature.pose.bones[name]
            group = channels.groups.get(name) or channels.groups.new(name)
            for key, values in poses.channels(bone, basis).items():
                for index, column in enumerate(values.T):
                    curve = channels.fcurves.new(bone.path_from_id(key), index=index)
                    curve.group = group
                    _set_keys(curve, frames, column)
                    if cycles:
                        repeat = curve.modifiers.new("CYCLES")
                        repeat.mode_before, repeat.mode_after = cycles.mode_before, cycles.mode_after


def _set_keys(curve: Any, frames: Array, values: Array) -> None:
    keys = np.stack([frames, values], axis=1).astype(np.float32)[: 1 if np.ptp(values) < STILL else None]
    curve.keyframe_points.add(len(keys))
    curve.keyframe_points.foreach_set("co", keys.ravel())
    curve.keyframe_points.foreach_set("interpolation", [LINEAR] * len(keys))
    curve.update()


def active(item: Object) -> Clip | None:
    return Clip.played_by(item.animation_data) if item.animation_data and item.animation_data.action else None


def in_tracks(item: Object) -> list[Clip]:
    tracks = item.animation_data.nla_tracks if item.animation_data else []
    return [Clip.played_by(strip) for track in tracks for strip in track.strips if strip.action]


def used_by(item: Object) -> list[Clip]:
    return [*filter(None, [active(item)]), *in_tracks(item)]


def of_armature(armature: Object) -> list[Clip]:
    """The clips that it uses, and those that no object uses and that key mostly its bones."""
    own = used_by(armature)
    taken = {clip for item in bpy.data.objects for clip in used_by(item)}
    stored = (Clip(action, slot) for action in bpy.data.actions for slot in (action.slots if HAS_SLOTS else [None]))
    names = set(armature.data.bones.keys())
    spare = [clip for clip in stored if clip not in taken and 2 * len(clip.bones() & names) > len(clip.bones())]
    return [clip for clip in dict.fromkeys(own + spare) if clip.bones()]


def sample(armature: Object, clip: Clip, frames: Array, at_rest: Collection[str]) -> Frames:
    """All bones' motions in a clip. Bones that it does not key keep their pose, but for those `at_rest`.

    A copy of the armature plays it in a scene of its own, so no mesh is deformed and the user's scene stays as it is.
    """
    scene, double = bpy.data.scenes.new("autorig"), armature.copy()
    position, armature.data.pose_position = armature.data.pose_position, "POSE"
    try:
        scene.collection.objects.link(double)
        double.hide_viewport = False
        player = double.animation_data_create()
        player.use_tweak_mode = player.use_nla = False
        player.action_influence, player.action_blend_type = 1, "REPLACE"
        clip.play(double)
        for bone in double.pose.bones:
            if bone.name in at_rest:
                bone.matrix_basis = np.eye(4)
        posed = []
        for frame in frames.tolist():
            scene.frame_set(math.floor(frame), subframe=frame % 1)
            posed.append(poses.matrices(double.evaluated_get(scene.view_layers[0].depsgraph)))
        return poses.motions(double, np.array(posed))
    finally:
        armature.data.pose_position = position
        bpy.data.batch_remove([double, scene])
