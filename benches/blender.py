"""Bind a skinned glTF again with Blender's automatic weights: blender.py IN OUT.

Prints one line of JSON: the seconds of the weighting step, and the vertices that it left unweighted.
"""

import json
import sys
import time

import bpy


def main(source: str, target: str) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=source, loglevel=50)
    meshes = [item for item in bpy.data.objects if item.vertex_groups]
    armature = meshes[0].find_armature()
    # Blender's solver gives up on dense meshes of life size, and not on larger ones.
    armature.scale *= 20
    bpy.context.view_layer.update()
    for item in bpy.data.objects:
        item.select_set(item == armature or item in meshes)
    for mesh in meshes:
        mesh.vertex_groups.clear()
    bpy.context.view_layer.objects.active = armature

    start = time.perf_counter()
    bpy.ops.object.parent_set(type="ARMATURE_AUTO", keep_transform=True)
    seconds = time.perf_counter() - start

    bpy.ops.export_scene.gltf(filepath=target)
    unweighted = sum(not vertex.groups for mesh in meshes for vertex in mesh.data.vertices)
    print(json.dumps({"seconds": seconds, "unweighted": unweighted}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:3])
