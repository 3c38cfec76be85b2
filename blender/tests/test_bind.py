import bpy
import numpy as np
import pytest
import scenes
from scenes import select, shown, weights

BONES = ["low", "middle", "high"]


def bind(*items, **options):
    select(*items)
    assert bpy.ops.autorig.bind(**options) == {"FINISHED"}


def heights(mesh):
    return shown(mesh)[:, 2]


def assert_follows_the_column(mesh):
    table, z = weights(mesh, BONES), heights(mesh)
    assert np.array_equal(table.sum(axis=1), np.ones(len(z)))
    for place, middle in enumerate((0.3, 1, 1.7)):
        assert table[np.abs(z - middle) < 0.1, place].min() > 0.8


def test_a_mesh_on_which_bone_heat_fails_gets_weights():
    # A shirt with a button, modelled twice over, as kitbashed and exported meshes are.
    mesh, rig = scenes.tube(), scenes.column()
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.002, location=(0.3, 0, 1), segments=64, ring_count=32)
    select(bpy.context.active_object, scenes.tube("Twin"), mesh)
    bpy.ops.object.join()
    select(mesh, rig)
    bpy.ops.object.parent_set(type="ARMATURE_AUTO")
    assert not weights(mesh).any()

    bind(mesh, rig)
    assert_follows_the_column(mesh)
    assert len(mesh.modifiers) == 1


def test_nothing_else_of_the_mesh_changes():
    mesh, rig = scenes.tube(), scenes.column()
    mesh.data.materials.append(bpy.data.materials.new("Skin"))
    mesh.shape_key_add(name="Basis")
    mesh.shape_key_add(name="Bulge").data[100].co.x += 0.1
    mesh.vertex_groups.new(name="Mask").add([3, 4], 0.3, "REPLACE")
    mesh.modifiers.new("Solid", "SOLIDIFY")
    mesh.modifiers.new("Smooth", "SUBSURF")

    def state():
        keys = [[tuple(point.co) for point in key.data] for key in mesh.data.shape_keys.key_blocks]
        faces = [tuple(face.vertices) for face in mesh.data.polygons]
        return mesh.data, keys, faces, mesh.data.materials[:], weights(mesh, ["Mask"]).tolist()

    before, points = state(), shown(mesh)
    bind(mesh, rig)
    assert state() == before
    assert np.allclose(shown(mesh), points, atol=1e-5)
    assert mesh.modifiers.keys() == ["Solid", "Armature", "Smooth"]
    assert mesh.parent == rig


def test_locked_groups_stay_in_each_mesh():
    mesh, other, rig = scenes.tube(), scenes.tube("Other"), scenes.column()
    other.scale = (1.2, 1.2, 1)
    for item in (mesh, other):
        item.vertex_groups.new(name="high").add(range(24), 0.3337, "REPLACE")
    mesh.vertex_groups["high"].lock_weight = True
    painted = weights(mesh, ["high"])
    bind(mesh, other, rig)
    assert np.array_equal(weights(mesh, ["high"]), painted)
    assert np.allclose(weights(mesh).sum(axis=1), 1, atol=1e-3)
    assert_follows_the_column(other)


def test_a_bone_without_the_deform_flag_gets_no_weight():
    mesh, rig = scenes.tube(), scenes.column()
    rig.data.bones["middle"].use_deform = False
    bind(mesh, rig)
    assert mesh.vertex_groups.keys() == ["low", "high"]
    assert np.allclose(weights(mesh).sum(axis=1), 1)


def test_a_last_bone_reaches_as_far_as_its_tail():
    def reach(tail):
        mesh = scenes.tube()
        chains = [
            (["up"], None, [(0.05, 0, 0.1), (0.05, 0, tail)]),
            (["down"], None, [(-0.05, 0, 1.9), (-0.05, 0, 1.5)]),
        ]
        bind(mesh, scenes.armature(chains))
        return weights(mesh, ["up"]).mean()

    assert reach(1.4) > reach(0.3) + 0.15


def test_helpers_are_skipped_unless_asked_for():
    mesh, rig = scenes.bare(), scenes.person()
    bind(mesh, rig)
    assert not weights(mesh, ["root"]).any()
    bind(mesh, rig, skip_helpers=False)
    assert weights(mesh, ["root"]).any()


@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 1, 1), (0.5, 3, 0.01)])
def test_transforms_and_parents_make_no_difference(scale):
    mesh, rig, holder = scenes.tube(), scenes.column(), scenes.link("Holder", None)
    holder.rotation_euler, holder.scale, mesh.parent = (0.3, 0.2, 1), (2, 1, 1), holder
    mesh.location, mesh.rotation_euler, mesh.scale = (1, 2, 3), (1, 0, 0.5), scale
    rig.scale, rig.rotation_euler = (-2, 0.5, 1), (0, 0, 0.4)
    bpy.context.view_layer.update()
    mesh.data.transform(mesh.matrix_world.inverted())
    before = shown(mesh)
    bind(mesh, rig)
    assert np.allclose(shown(mesh), before, atol=1e-4)
    assert np.allclose(mesh.scale, scale)
    assert_follows_the_column(mesh)


def test_objects_that_share_a_mesh_get_their_own_weights():
    mesh, rig = scenes.tube(), scenes.column()
    upside_down, bystander = scenes.link("Flipped", mesh.data), scenes.link("Bystander", mesh.data)
    upside_down.location.z, upside_down.scale = 2, (1.2, 1.2, -1)
    bind(mesh, upside_down, rig)
    assert_follows_the_column(mesh)
    assert_follows_the_column(upside_down)
    assert not bystander.vertex_groups


def test_binding_again_in_edit_mode_sees_the_edit():
    mesh, old, rig = scenes.tube(), scenes.column(["a", "b"]), scenes.column()
    bind(mesh, old)
    bind(mesh, rig)
    select(mesh)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.subdivide()
    bpy.ops.autorig.bind()
    assert [modifier.object for modifier in mesh.modifiers] == [rig]
    assert_follows_the_column(mesh)


def test_a_posed_armature_is_bound_at_rest():
    mesh, rig = scenes.tube(), scenes.column()
    scenes.turn(rig, "middle", 1.5, 0, 0)
    bind(mesh, rig)
    scenes.turn(rig, "middle", 0, 0, 0)
    assert_follows_the_column(mesh)


def test_names_are_no_patterns():
    mesh, rig = scenes.tube("a*"), scenes.column(["b*", "b_", 'b"#2'])
    mesh.vertex_groups.new(name="b*").lock_weight = True
    bind(mesh, rig)
    assert list(weights(mesh).max(axis=0) > 0.9) == [False, True, True]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda mesh, rig: setattr(mesh, "scale", (1, 0, 1)), "'Tube' is scaled flat"),
        (lambda mesh, rig: mesh.data.clear_geometry(), "'Tube' has no faces"),
        (lambda mesh, rig: setattr(rig, "parent", mesh), "'Armature' is a child of 'Tube'"),
        (lambda mesh, rig: rig.data.bones.foreach_set("use_deform", [False] * 3), "has no bone that deforms"),
        (lambda mesh, rig: mesh.data.vertices.foreach_set("co", [np.nan] * 3 * 492), "NaN"),
    ],
)
def test_a_failure_says_why_and_changes_nothing(spoil, message):
    sound, mesh, rig = scenes.tube("Sound"), scenes.tube(), scenes.column()
    spoil(mesh, rig)
    select(sound, mesh, rig)
    bpy.ops.object.mode_set(mode="EDIT")
    before = scenes.inventory()
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.autorig.bind()
    assert scenes.inventory() == before
