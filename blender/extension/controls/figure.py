"""The character that a control rig is made for, in the armature's space."""

from collections.abc import Iterator

import autorig
import numpy as np
from bpy.types import Object

from ..scene import models, space
from ..scene.space import Array

# A control is drawn this much wider than the flesh, so that it can be seen and picked.
CLEARANCE = 1.25


class Figure:
    """The library tells what the joints are. The meshes, if there are any, give the controls' sizes and the soles."""

    def __init__(self, armature: Object) -> None:
        character = models.Character(armature)
        model, back = character.model, character.from_library
        self.body = model.body
        self.names = [bone.name for bone in character.bones]
        self.parents: list[int] = model.joint_parents.tolist()
        self.heads = np.array([bone.head for bone in character.bones])
        self.tails = space.moved(back, model.joint_tails)
        self.up, self.forward = (space.unit(back[:3, :3] @ way) for way in (self.body.up, self.body.forward))
        self._is_mirrored = bool(np.linalg.det(back) < 0)
        self.size = space.length(np.ptp(np.concatenate([self.heads, self.tails]), axis=0))
        self.is_connected = [armature.data.bones[name].use_connect for name in self.names]

        points, owners = [np.empty((0, 3))], [np.empty(0, int)]
        for mesh in character.meshes:
            if isinstance(mesh.weights, autorig.SparseWeights):
                indices, values = mesh.weights
                is_bound = values.any(axis=1)
                points.append(space.moved(back, np.asarray(mesh.vertices))[is_bound])
                owners.append(indices[np.arange(len(indices)), values.argmax(axis=1)][is_bound])
        self._points, self._owners = np.concatenate(points), np.concatenate(owners)

    def side(self, limb: autorig.Limb) -> str:
        """As the bones are named. Under a negative scale, that is not the side that the world sees."""
        return "Left" if (limb.side == "left") != self._is_mirrored else "Right"

    def ancestors(self, joint: int) -> Iterator[int]:
        while (joint := self.parents[joint]) >= 0:
            yield joint

    def subtree(self, joint: int) -> list[int]:
        return [each for each in range(joint, len(self.names)) if each == joint or joint in self.ancestors(each)]

    def aim(self, start: Array, end: Array) -> Array:
        """The direction between two points, or up if they coincide."""
        return space.unit(end - start) if space.length(end - start) > 1e-5 * self.size else self.up

    def flesh(self, joints: list[int]) -> Array:
        """The vertices that follow these joints most, or without any the ends of their bones."""
        points: Array = self._points[np.isin(self._owners, joints)]
        return points if len(points) else np.concatenate([self.heads[joints], self.tails[joints]])

    def radius(self, joint: int, end: Array, with_all_below: bool = False) -> float:
        """Of a ring around the bone from a joint to `end`."""
        head = self.heads[joint]
        twists = [at for limb in self.body.limbs for at in limb.twists if self.parents[at] == joint]
        offsets = (
            self._points[np.isin(self._owners, self.subtree(joint) if with_all_below else [joint, *twists])] - head
        )
        if not len(offsets):
            return max(0.3 * space.length(end - head), 0.01 * self.size)
        distances = np.linalg.norm(np.cross(offsets, self.aim(head, end)), axis=1)
        return max(CLEARANCE * float(np.quantile(distances, 0.85)), 0.003 * self.size)

    def floor(self) -> float:
        """The height of the lowest point."""
        return float((self.flesh(list(range(len(self.names)))) @ self.up).min())
