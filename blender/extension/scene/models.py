"""Objects as a model of the library."""

import re
from collections.abc import Iterable
from dataclasses import replace

import autorig
import numpy as np
from bpy.types import Object

from . import bones, objects, space, surfaces
from .bones import Bone
from .messages import Refusal
from .space import Array


def plain_names(names: Iterable[str]) -> list[str]:
    """Distinct names that, as patterns in an option, match only themselves."""
    plain: dict[str, None] = {}
    for name in names:
        name = re.sub(r"[*?#=\[\]\\]", "_", name)
        while name in plain:
            name += "_"
        plain[name] = None
    return list(plain)


def skeleton(joints: list[Bone], matrix: Array, use_tails: bool = True) -> autorig.Skeleton:
    """`matrix` leads from the armature's space to the library's world."""
    places = {bone.name: place for place, bone in enumerate(joints)}
    has_tails = use_tails and bones.have_true_tails(joints)
    turn = matrix[:3, :3]
    return autorig.Skeleton(
        plain_names(places),
        [places[bone.parent] if bone.parent else -1 for bone in joints],
        space.moved(matrix, np.array([bone.head for bone in joints])),
        tails=space.moved(matrix, np.array([bone.tail for bone in joints])) if has_tails else None,
        deform=[bone.deforms for bone in joints],
        axes=None if has_tails else [space.axes(turn @ (bone.tail - bone.head), turn @ bone.z) for bone in joints],
    )


def joints_of(armature: Object, meshes: list[Object]) -> list[Bone]:
    """The bones that the library is given."""
    joints = bones.deforming(bones.read(armature))
    if not joints:
        raise Refusal(f"'{armature.name}' has no bone that deforms", "turn on Deform in the bones' properties")
    back = np.linalg.inv(space.to_library(armature))
    corners = [space.moved(back @ space.to_library(mesh), surfaces.corners(mesh)) for mesh in meshes]
    return bones.without_strays(joints, np.concatenate(corners)) if corners else joints


def deforming_places(joints: list[Bone]) -> dict[str, int]:
    return {bone.name: place for place, bone in enumerate(joints) if bone.deforms}


def has_faces(mesh: Object) -> bool:
    return len(mesh.data.polygons) > 0


def require_faces(meshes: list[Object]) -> None:
    for mesh in meshes:
        if not has_faces(mesh):
            raise Refusal(f"'{mesh.name}' has no faces", "deselect it, or apply the modifiers that make its surface")


def weighted_meshes(meshes: list[Object], joints: list[Bone], correction: Array | None = None) -> list[autorig.Mesh]:
    """With their weights as Blender applies them, which is normalized. `correction` moves them in the library."""
    found = []
    for mesh, name in zip(meshes, plain_names(mesh.name for mesh in meshes), strict=True):
        surface = surfaces.read(mesh, deforming_places(joints))
        if surface.weights is not None:
            indices, values = surface.weights
            shares = values / np.maximum(values.sum(axis=1, keepdims=True), np.float32(1e-20))
            surface = replace(surface, weights=autorig.SparseWeights(indices, shares))
        matrix = space.to_library(mesh)
        found.append(surfaces.for_library(surface, name, matrix if correction is None else correction @ matrix))
    return found


class Character:
    """An armature with the meshes that it deforms. The model's joints are `bones`, in the same order."""

    def __init__(self, armature: Object, use_tails: bool = True) -> None:
        meshes = [mesh for mesh in objects.meshes_of(armature) if has_faces(mesh)]
        self.bones = joints_of(armature, meshes)
        true = space.to_library(armature)
        self.to_library = space.evenly_scaled(true)
        self.from_library = np.linalg.inv(self.to_library)
        self.meshes = weighted_meshes(meshes, self.bones, self.to_library @ np.linalg.inv(true))
        self.model = autorig.from_meshes(
            self.meshes, skeleton=skeleton(self.bones, self.to_library, use_tails), name=armature.name
        )
