"""Scenes for the tests, and ways to measure them."""

from pathlib import Path

import bmesh
import bpy
import numpy as np
from mathutils import Euler, Matrix, Vector

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures"


def select(*items):
    """The last becomes the active object."""
    bpy.context.view_layer.update()
    for item in bpy.context.view_layer.objects:
        item.select_set(item in items)
    bpy.context.view_layer.objects.active = items[-1]


def link(name, data):
    item = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(item)
    return item


def bare():
    """The mannequin as one mesh of quads and triangles, 1.8 m tall and facing -Y."""
    bpy.ops.import_scene.gltf(filepath=str(FIXTURES / "bare.glb"), loglevel=50)
    select(*(item for item in bpy.context.selected_objects if item.type == "MESH"))
    if len(bpy.context.selected_objects) > 1:
        bpy.ops.object.join()
    mesh = bpy.context.active_object
    mesh.name, mesh.rotation_mode = "Body", "XYZ"
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.remove_doubles(threshold=1e-6)
    bpy.ops.mesh.tris_convert_to_quads()
    bpy.ops.object.mode_set(mode="OBJECT")
    return mesh


def armature(chains, connect=False):
    """Each chain is (names, parent, points), with one point more than names."""
    item = link("Armature", bpy.data.armatures.new("Armature"))
    select(item)
    bpy.ops.object.mode_set(mode="EDIT")
    bones = item.data.edit_bones
    for names, parent, points in chains:
        for name, head, tail in zip(names, points, points[1:], strict=False):
            bone = bones.new(name)
            bone.head, bone.tail, bone.parent = head, tail, bones.get(parent or "")
            bone.roll = len(bones) * 0.7
            bone.use_connect = connect and bool(bone.parent) and (bone.parent.tail - bone.head).length < 1e-6
            parent = name
    bpy.ops.object.mode_set(mode="OBJECT")
    return item


def both_sides(chains):
    """`{}` in the names stands for L and R."""
    return [
        ([name.format(side) for name in names], parent.format(side), [(sign * x, y, z) for x, y, z in points])
        for names, parent, points in chains
        for side, sign in (("L", 1), ("R", -1))
    ]


def person(knee=0.0, detached_feet=False):
    """An artist's skeleton, with straight limbs, arbitrary rolls, and hips that are connected to a root."""
    ankle, ball, toe = (0.1, 0, 0.08), (0.1, -0.12, 0.02), (0.1, -0.2, 0.02)
    heights = [(0, 0, z) for z in (0, 0.95, 1.1, 1.25, 1.45, 1.55, 1.8)]
    limbs = [
        (["thigh.{}", "shin.{}"], "hips", [(0.1, 0, 0.92), (0.1, knee, 0.5), ankle]),
        (["foot.{}", "toe.{}"], "root" if detached_feet else "shin.{}", [ankle, ball, toe]),
        (
            ["shoulder.{}", "upper_arm.{}", "forearm.{}", "hand.{}"],
            "chest",
            [(x, 0, 1.4) for x in (0.03, 0.18, 0.45, 0.7, 0.8)],
        ),
        (["thumb1.{}", "thumb2.{}"], "hand.{}", [(0.72, -0.03, 1.4), (0.75, -0.06, 1.4), (0.78, -0.08, 1.4)]),
        *(
            ([f"{finger}{k}.{{}}" for k in (1, 2, 3)], "hand.{}", [(x, y, 1.4) for x in (0.8, 0.84, 0.87, 0.89)])
            for finger, y in (("index", -0.025), ("middle", 0), ("ring", 0.025))
        ),
    ]
    return armature([(["root", "hips", "spine", "chest", "neck", "head"], None, heights), *both_sides(limbs)], True)


def dog():
    """Its hind legs have three long bones."""
    trunk = [(0, 0.4, 0.6), (0, 0.15, 0.62), (0, -0.1, 0.62), (0, -0.35, 0.62), (0, -0.5, 0.78), (0, -0.72, 0.76)]
    hind = [(0.1, 0.4, 0.56), (0.11, 0.3, 0.38), (0.1, 0.46, 0.2), (0.1, 0.42, 0.04), (0.1, 0.34, 0.01)]
    front = [(0.1, -0.3, 0.56), (0.1, -0.24, 0.32), (0.1, -0.3, 0.04), (0.1, -0.38, 0.01)]
    legs = [
        (["thigh.{}", "shin.{}", "cannon.{}", "hind_foot.{}"], "hips", hind),
        (["front_upper.{}", "front_lower.{}", "front_foot.{}"], "chest", front),
    ]
    tail = (["tail1", "tail2", "tail3"], "hips", [(0, y, 0.62) for y in (0.45, 0.6, 0.75, 0.9)])
    return armature([(["hips", "spine", "chest", "neck", "head"], None, trunk), tail, *both_sides(legs)])


def spider():
    reach = ((0.08, 0.2), (0.3, 0.42), (0.5, 0.3), (0.58, 0.08), (0.6, 0))
    legs = [
        ([f"leg{pair}_{k}.{{}}" for k in range(4)], "body", [(x, y * (0.2 + x), z) for x, z in reach])
        for pair, y in enumerate((-0.7, -0.25, 0.25, 0.7))
    ]
    trunk = (["abdomen", "body", "head"], None, [(0, y, 0.2) for y in (0.25, 0.05, -0.22, -0.35)])
    return armature([trunk, *both_sides(legs)])


def tube(name="Tube"):
    """Quads around Z, from 0 to 2."""
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    points = [(0.15 * np.cos(a), 0.15 * np.sin(a), z) for z in np.linspace(0, 2, 41) for a in angles]
    quads = [(i, i - i % 12 + (i + 1) % 12, i - i % 12 + (i + 1) % 12 + 12, i + 12) for i in range(12 * 40)]
    data = bpy.data.meshes.new(name)
    data.from_pydata(points, [], [*quads, range(11, -1, -1), range(480, 492)])
    return link(name, data)


def column(names=("low", "middle", "high")):
    """Bones for the tube."""
    return armature([(names, None, [(0, 0, z) for z in np.linspace(0.05, 1.95, len(names) + 1)])])


def keep_left_half(mesh):
    edited = bmesh.new()
    edited.from_mesh(mesh.data)
    everything = [*edited.verts, *edited.edges, *edited.faces]
    bmesh.ops.bisect_plane(edited, geom=everything, plane_no=(1, 0, 0), clear_inner=True, dist=1e-5)
    edited.to_mesh(mesh.data)


def shown(mesh):
    """Its vertices in the world, after all modifiers."""
    evaluated = mesh.evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = np.empty((len(evaluated.data.vertices), 3), np.float32)
    evaluated.data.vertices.foreach_get("co", points.ravel())
    matrix = np.array(evaluated.matrix_world)
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def weights(mesh, names=None):
    """Vertices × groups."""
    table = np.zeros((len(mesh.data.vertices), len(mesh.vertex_groups)))
    for vertex in mesh.data.vertices:
        for each in vertex.groups:
            table[vertex.index, each.group] = each.weight
    return table if names is None else table[:, [mesh.vertex_groups[name].index for name in names]]


def head(rig, name):
    """In the world, as posed."""
    bpy.context.view_layer.update()
    return np.array(rig.matrix_world @ rig.pose.bones[name].head)


def pose(rig, names):
    bpy.context.view_layer.update()
    return np.array([rig.pose.bones[name].matrix for name in names])


def move(rig, name, offset):
    """By an offset in the world."""
    bpy.context.view_layer.update()
    bone = rig.pose.bones[name]
    bone.matrix = Matrix.Translation(rig.matrix_world.inverted().to_3x3() @ Vector(offset)) @ bone.matrix


def turn(rig, name, *angles):
    bone = rig.pose.bones[name]
    bone.matrix_basis = Matrix.LocRotScale(bone.location, Euler(angles), None)


def play(rig, action):
    rig.animation_data.action = bpy.data.actions[action]
    if bpy.app.version >= (4, 4):
        rig.animation_data.action_slot = bpy.data.actions[action].slots[0]


def over_frames(measure, frames=(1, 5, 9, 14)):
    found = []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        found.append(measure())
    return np.array(found)


def curves(action):
    action = bpy.data.actions[action]
    bag = action.layers[0].strips[0].channelbags[0] if bpy.app.version >= (4, 4) else action
    return {(each.data_path, each.array_index): [tuple(key.co) for key in each.keyframe_points] for each in bag.fcurves}


def inventory():
    """What a failed operator must leave as it was."""
    return [
        (item.name, item.mode, item.parent, item.data, item.modifiers.keys(), item.vertex_groups.keys())
        for item in bpy.data.objects
    ], [len(blocks) for blocks in (bpy.data.armatures, bpy.data.actions, bpy.data.meshes, bpy.data.scenes)]
