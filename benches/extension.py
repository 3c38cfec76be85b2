"""Time the extension's Bind against Blender's automatic weights, inside Blender: extension.py ZIP.

Both are whole operators, on the same scene: the mannequin's body with 110,000 vertices, and its armature.
"""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

MANNEQUIN = Path(__file__).resolve().parent.parent / "fixtures" / "mannequin.glb"
VERTICES = 110_000


def make_scene(bpy: Any) -> tuple[Any, Any]:
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(MANNEQUIN), loglevel=50, merge_vertices=True)
    mesh = bpy.data.objects["Body"]
    armature = next(item for item in bpy.data.objects if item.type == "ARMATURE")
    for item in [item for item in bpy.data.objects if item not in (mesh, armature)]:
        bpy.data.objects.remove(item)
    mesh.shape_key_clear()
    mesh.modifiers.clear()
    mesh.parent = None
    bpy.context.view_layer.objects.active = mesh
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.remove_doubles(threshold=1e-6)
    bpy.ops.mesh.decimate(ratio=VERTICES / 16 / len(mesh.data.vertices))
    bpy.ops.mesh.subdivide(number_cuts=3)
    bpy.ops.object.mode_set(mode="OBJECT")
    # Blender's solver gives up on dense meshes of life size, and not on larger ones.
    for item in (mesh, armature):
        item.scale *= 20
        item.select_set(True)
    bpy.context.view_layer.objects.active = armature
    return mesh, armature


def median(bpy: Any, runs: int, bind: Callable[[], object]) -> float:
    """Each run has a new scene, so that it finds nothing of the last one, such as the mesh's triangles."""
    seconds = []
    for _ in range(runs):
        mesh, _armature = make_scene(bpy)
        mesh.vertex_groups.clear()
        bpy.context.view_layer.update()
        start = time.perf_counter()
        bind()
        seconds.append(time.perf_counter() - start)
        if not all(vertex.groups for vertex in mesh.data.vertices):
            sys.exit("some vertices got no weight, so the time means nothing")
    return statistics.median(seconds)


def main(archive: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BLENDER_USER_RESOURCES"] = folder
        import bpy

        bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
        ours = median(bpy, 7, bpy.ops.autorig.bind)
        own = median(bpy, 3, lambda: bpy.ops.object.parent_set(type="ARMATURE_AUTO", keep_transform=True))
        count = len(bpy.data.objects["Body"].data.vertices)
        print(f"{count} vertices in Blender: Bind {ours:.3f} s, automatic weights {own:.2f} s ({own / ours:.0f} times)")


if __name__ == "__main__":
    main(os.path.abspath(sys.argv[1]))
