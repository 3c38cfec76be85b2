"""Generated motions as actions."""

from typing import Any

import autorig
import bpy
import numpy as np
from bpy.types import Object

from ..controls import layout, matching
from ..scene import bones, clips, models, poses
from ..scene.clips import Clip
from ..scene.messages import Refusal
from ..scene.poses import Frames
from ..scene.space import Array


def animate(armature: Object, **options: Any) -> str:
    if armature.library:
        raise Refusal(f"'{armature.name}' is linked from another file", "make a library override of it")
    if armature.animation_data and armature.animation_data.use_tweak_mode:
        raise Refusal(f"A strip of '{armature.name}' is being tweaked", "leave Tweak Mode in the NLA editor")
    controls = layout.read(armature) if layout.exists(armature) else None
    character = models.Character(armature)
    character.model.animate(**options)
    takes = [(clip.name, *_motions(armature, character, clip)) for clip in character.model.clips]

    previous = clips.active(armature)
    if previous and previous not in clips.in_tracks(armature):
        previous.stash(armature)
    made = []
    for name, frames, motions in takes:
        made.append(Clip.new(name, armature))
        keyed = poses.bases(armature, motions, motions)
        made[-1].write(
            armature, frames, keyed | (matching.controls_for(armature, controls, motions) if controls else {})
        )
        made[-1].stash(armature)
    made[0].play(armature)
    return f"Added the actions {', '.join(clip.action.name for clip in made)}"


def _motions(armature: Object, character: models.Character, clip: autorig.Clip) -> tuple[Array, Frames]:
    """A clip is stretched to a whole number of frames, so that it loops without a hitch."""
    render, model = bpy.context.scene.render, character.model
    count = max(round(clip.seconds * render.fps / render.fps_base), 2) + 1
    posed = model.sample(clip.name, np.linspace(0, clip.seconds, count))
    moves = character.from_library @ posed @ np.linalg.inv(model.joint_matrices.astype(float)) @ character.to_library
    motions = {bone.name: moves[:, place] for place, bone in enumerate(character.bones)}
    if model.body.hips is not None:
        hips = character.bones[model.body.hips].name
        motions |= dict.fromkeys(bones.carriers(armature, hips), motions[hips])
    return bpy.context.scene.frame_start + np.arange(count), motions
