"""Weights for an armature that is there."""

from typing import Any

import autorig
from bpy.types import Object

from ..scene import models, objects, space, surfaces, vertex_groups
from ..scene.bones import Bone
from ..scene.messages import warn

Weights = dict[Object, autorig.SparseWeights]


def bind(meshes: list[Object], armature: Object, use_tails: bool, skip_helpers: bool, **options: Any) -> str:
    objects.require_local(meshes)
    objects.require_attachable(meshes, armature)
    models.require_faces(meshes)
    joints = models.joints_of(armature, meshes)
    if not skip_helpers:
        names = models.plain_names(bone.name for bone in joints)
        options["deform_joint"] = [name for name, bone in zip(names, joints, strict=True) if bone.deforms]
    weights = solve(meshes, armature, joints, use_tails, options)

    store(weights, joints)
    # A stray bone gets no new weight, and must not keep its old.
    strays = {bone.name for bone in armature.data.bones if bone.use_deform} - {bone.name for bone in joints}
    for mesh in weights:
        vertex_groups.remove(mesh, strays)
    objects.attach(meshes, armature)
    return f"Bound {sum(len(mesh.data.vertices) for mesh in meshes):,} vertices to '{armature.name}'"


def solve(
    meshes: list[Object], armature: Object, joints: list[Bone], use_tails: bool, options: dict[str, Any]
) -> Weights:
    """The armature's other meshes are there too, so that a garment is bound as a part of its character."""
    others = [mesh for mesh in objects.meshes_of(armature) if mesh not in meshes and models.has_faces(mesh)]
    everything = meshes + [mesh for mesh in others if mesh.visible_get()]
    names = dict(zip(everything, models.plain_names(mesh.name for mesh in everything), strict=True))
    skeleton = models.skeleton(joints, space.to_library(armature), use_tails)
    places = models.deforming_places(joints)
    locks = {mesh: tuple(vertex_groups.locked(mesh, list(places))) for mesh in meshes}
    given = [
        surfaces.for_library(surfaces.read(mesh, places if locks.get(mesh) else None), name, space.to_library(mesh))
        for mesh, name in names.items()
    ]

    # Blender locks a group in one mesh, and the library a joint in all, so each set of locks is solved apart.
    weights: Weights = {}
    for locked in dict.fromkeys(locks.values()):
        chosen = [mesh for mesh in meshes if locks[mesh] == locked]
        if len(locked) < len(places):
            model = autorig.from_meshes(given, skeleton=skeleton, name=armature.name)
            only = [names[mesh] for mesh in chosen] if everything != meshes else None
            model.bind(mesh=only, lock=[skeleton.names[places[name]] for name in locked], **options)
            weights |= {mesh: rows for mesh, rows in of_meshes(model, everything).items() if mesh in chosen}
    return weights


def of_meshes(model: autorig.Model, meshes: list[Object]) -> Weights:
    """Without the rows of mirrored copies."""
    indices, values = model.sparse_weights
    rows = [
        slice(at.start, at.start + len(mesh.data.vertices)) for mesh, at in zip(meshes, model.mesh_slices, strict=False)
    ]
    return {mesh: autorig.SparseWeights(indices[at], values[at]) for mesh, at in zip(meshes, rows, strict=True)}


def store(weights: Weights, joints: list[Bone]) -> None:
    for mesh, rows in weights.items():
        if vertex_groups.make_own(mesh):
            warn(f"'{mesh.name}' shared its mesh data, and now has its own copy for its own weights")
        if any(each.type == "MIRROR" and not each.use_mirror_vertex_groups for each in mesh.modifiers):
            warn(f"The mirrored half of '{mesh.name}' follows the wrong side: turn on the modifier's Vertex Groups")
        vertex_groups.write(mesh, [bone.name if bone.deforms else None for bone in joints], rows)
