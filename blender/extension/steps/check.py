"""The library's findings, and the selection of their vertices."""

import autorig
import bmesh
import bpy
import numpy as np
from bpy.types import Object

from ..scene import bones, models, objects, space, surfaces
from ..scene.space import Array

Found = list[tuple[Object | None, autorig.Finding]]


def check(meshes: list[Object]) -> Found:
    """Each finding with its mesh. A mesh is checked together with all others of its armature."""
    models.require_faces(meshes)
    found: Found = []
    for armature in dict.fromkeys(map(objects.armature_of, meshes)):
        group = objects.meshes_of(armature) if armature else [mesh for mesh in meshes if not objects.armature_of(mesh)]
        group = [mesh for mesh in group if models.has_faces(mesh)]
        names = models.plain_names(mesh.name for mesh in group)
        joints = bones.deforming(bones.read(armature)) if armature else []
        if armature and joints:
            skeleton = models.skeleton(joints, space.to_library(armature))
            model = autorig.from_meshes(models.weighted_meshes(group, joints), skeleton=skeleton, name=armature.name)
        else:
            pairs = zip(group, names, strict=True)
            bare = [surfaces.for_library(surfaces.read(mesh), name, space.to_library(mesh)) for mesh, name in pairs]
            model = autorig.from_meshes(bare, name=group[0].name)
        named = dict(zip(names, group, strict=True))
        with_meshes = [(named.get(finding.mesh or ""), finding) for finding in model.check().findings]
        found += [(mesh, finding) for mesh, finding in with_meshes if mesh is None or mesh in meshes]
    return found


def select(found: Found) -> int:
    """Shows the findings' vertices in Edit Mode, and counts them. Without any, the selection stays."""
    masks: dict[Object, Array] = {}
    for mesh, finding in found:
        if mesh and len(finding.vertices) and mesh.visible_get() and mesh.data.is_editable:
            mask = masks.setdefault(mesh, np.zeros(len(mesh.data.vertices), bool))
            # A mirrored copy stands for its original.
            mask[finding.vertices % len(mask)] = True
    if not masks:
        return 0
    objects.select_only(list(masks))
    bpy.context.tool_settings.mesh_select_mode = (True, False, False)
    objects.set_mode("EDIT")
    bpy.ops.mesh.select_all(action="DESELECT")
    for mesh, mask in masks.items():
        edited = bmesh.from_edit_mesh(mesh.data)
        edited.verts.ensure_lookup_table()
        for index in np.flatnonzero(mask).tolist():
            edited.verts[index].hide_set(False)
            edited.verts[index].select = True
        edited.select_flush(True)
        bmesh.update_edit_mesh(mesh.data)
    return sum(int(mask.sum()) for mask in masks.values())
