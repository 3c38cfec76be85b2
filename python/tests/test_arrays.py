"""Arrays in and out."""

from dataclasses import replace

import autorig
import numpy as np
import pytest
import trimesh
from autorig import Mesh, Skeleton, SparseWeights
from conftest import BARE, MANNEQUIN

pytestmark = pytest.mark.filterwarnings("ignore::autorig.ModelWarning")

BALL = trimesh.creation.icosphere(3)
VERTICES, TRIANGLES = np.float32(BALL.vertices * (0.1, 1, 0.1)), np.array(BALL.faces)
HEADS = np.array([(0, -0.9, 0), (0, -0.3, 0), (0, 0.3, 0)])
CHAIN = Skeleton(["low", "middle", "high"], [None, 0, 1], HEADS, HEADS + (0, 0.6, 0))


def worm(weights=None, **changes):
    return autorig.from_meshes([Mesh("worm", VERTICES, TRIANGLES, weights)], skeleton=replace(CHAIN, **changes))


def changed(array, place, value):
    copy = np.array(array, float)
    copy[place] = value
    return copy


def test_a_trimesh_is_rigged_in_its_own_order():
    mesh = trimesh.load(BARE, force="mesh")
    order = np.random.default_rng(1).permutation(len(mesh.vertices))
    vertices = np.vstack([mesh.vertices[order], [(0, 1.6, 0.02)]])
    model = autorig.from_arrays(vertices, np.argsort(order)[mesh.faces])
    assert model.rig().body == "humanoid"
    assert np.allclose(model.vertices, vertices, atol=1e-6) and np.array_equal(order[model.triangles], mesh.faces)
    assert np.allclose(model.weights.sum(axis=1), 1)
    assert model.joint_names[model.weights[vertices[:, 1].argmax()].argmax()] == "Head"
    assert model.joint_names[model.weights[vertices[:, 0].argmax()].argmax()].startswith("Left")


@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        lambda array: array.astype(">f8"),
        lambda array: array.astype(np.longdouble),
        lambda array: array.astype(object),
        lambda array: array.astype(np.uint16) if array.dtype.kind == "i" else array,
        lambda array: np.repeat(array[::-1], 2, axis=1)[::-1, ::2],
        memoryview,
    ],
)
def test_any_type_and_layout_will_do(form):
    model = autorig.from_arrays(form(VERTICES), form(TRIANGLES))
    assert np.array_equal(model.vertices, VERTICES) and np.array_equal(model.triangles, TRIANGLES)


@pytest.mark.parametrize(
    ("vertices", "triangles", "message"),
    [
        (VERTICES.T, TRIANGLES, r"vertices have the shape \(3, 642\)\n  fix: give N × 3"),
        (VERTICES, TRIANGLES.ravel(), r"triangles have the shape \(3840,\)"),
        (VERTICES, [[0, 1, 2], [0, 1, 2, 3]], "triangles are no array"),
        (VERTICES * 1j, TRIANGLES, "vertices are no array of real numbers"),
        (None, TRIANGLES, "vertices are no array of real numbers"),
        ([["1", "2", "3"]], TRIANGLES, "vertices are no array of real numbers"),
        (changed(VERTICES, 7, np.nan), TRIANGLES, "vertex 7: a coordinate is NaN"),
        (changed(VERTICES, 7, 1e300), TRIANGLES, "vertex 7: a coordinate is NaN or infinite"),
        (VERTICES, changed(TRIANGLES, 5, 642), "triangle 5: it has vertex 642, and there are 642"),
        (VERTICES, changed(TRIANGLES, 5, -1), "row 5 has -1"),
        (VERTICES, changed(TRIANGLES, 5, 2**32), "row 5 has 4294967296"),
        (VERTICES, changed(TRIANGLES, 5, 0.5), "row 5 has 0.5"),
        (VERTICES, changed(TRIANGLES, 5, np.nan), "row 5 has nan"),
        (VERTICES, [], "no triangles"),
        ([], [], "no triangles"),
    ],
)
def test_a_bad_mesh_is_named(vertices, triangles, message):
    with pytest.raises(autorig.Error, match=message):
        autorig.from_arrays(vertices, triangles)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"parents": [-1, 2, 0]}, "joint 'middle': its parent does not come before it"),
        ({"parents": [-1, 0]}, r"parents have the shape \(2,\)"),
        ({"parents": [-2, 0, 1]}, "row 0 has -2"),
        ({"names": ["a", "b", "a"]}, "more than one joint is called 'a'"),
        ({"names": ["a", "b", 3]}, "a joint's name is 3"),
        ({"tails": changed(HEADS, 1, np.inf)}, "joint 'middle': a coordinate is NaN or infinite"),
        ({"axes": np.zeros((3, 3, 3))}, "joint 'low': its axes are scaled"),
        ({"deform": [True]}, "deform flags have the shape"),
        ({"weights": np.ones((642, 2))}, r"weights have the shape \(642, 2\)\n  fix: give 642 × 3"),
        ({"weights": changed(np.zeros((642, 3)), 9, np.nan)}, "vertex 9: .*a weight of NaN"),
        ({"weights": -np.ones((642, 3))}, "vertex 0: .*a weight of -1"),
        ({"weights": SparseWeights(np.full((642, 1), 3), np.ones((642, 1)))}, "joint 3, and there are 3"),
    ],
)
def test_a_bad_skeleton_or_weight_is_named(changes, message):
    with pytest.raises(autorig.Error, match=message):
        worm(**changes)


def test_meshes_and_joints_keep_their_order(rigged):
    depth = np.zeros(len(rigged.joint_names), int)
    for joint, parent in enumerate(rigged.joint_parents):
        depth[joint] = depth[parent] + 1 if parent >= 0 else 0
    order = np.argsort(depth, kind="stable")
    names = [rigged.joint_names[joint] for joint in order]
    parents = [-1 if parent < 0 else list(order).index(parent) for parent in rigged.joint_parents[order]]
    meshes = [Mesh("z", VERTICES * 0.05 + (0, 1.9, 0), TRIANGLES), Mesh("a", rigged.vertices, rigged.triangles)]
    model = autorig.from_meshes(meshes, skeleton=Skeleton(names, parents, rigged.joint_positions[order]))
    model.bind()
    assert (model.joint_names, list(model.joint_parents), model.mesh_names) == (names, parents, ["z", "a"])
    assert np.allclose(model.vertices[model.mesh_slices[1]], rigged.vertices)
    assert np.abs(model.weights[model.mesh_slices[1]] - rigged.weights[:, order]).sum(axis=1).mean() < 0.1
    assert names[model.body.head] == "Head"
    assert model.body.labels[names.index("RightFoot")] == autorig.Label("foot", "right", 1, None, None)
    assert np.allclose(
        model.joint_tails[names.index("LeftUpperArm")], model.joint_positions[names.index("LeftLowerArm")]
    )


def test_tails_and_axes_come_back():
    tails = changed(CHAIN.tails, 2, (0.05, 0.8, 0))
    model = worm(tails=tails)
    assert np.allclose(model.joint_tails, tails, atol=1e-6)
    assert np.allclose(model.joint_matrices[2, :3, 1], trimesh.unitize(tails[2] - HEADS[2]), atol=1e-6)
    axes = trimesh.transformations.euler_matrix(0.3, 2, -1)[:3, :3]
    model = worm(axes=[axes] * 3)
    assert np.allclose(model.joint_matrices[:, :3, :3], axes, atol=1e-6)
    assert np.allclose(model.joint_tails, CHAIN.tails, atol=1e-6)


def test_fitted_bones_reach_into_the_flesh(rigged):
    lengths = dict(zip(rigged.joint_names, np.linalg.norm(rigged.joint_tails - rigged.joint_positions, axis=1)))
    assert min(lengths.values()) > 0.005 and 0.1 < lengths["Head"] < 0.35 and 0.05 < lengths["LeftHand"] < 0.25
    eye = rigged.joint_names.index("LeftEye")
    assert trimesh.unitize(rigged.joint_tails[eye] - rigged.joint_positions[eye])[2] > 0.9


def test_a_joint_that_does_not_deform_gets_no_weight():
    model = worm(names=["a", "a*", "ab"], deform=[1, 0, 1])
    for _ in range(2):
        model.bind()
        assert list(model.weights.any(axis=0)) == [True, False, True]


def test_locked_weights_stay_whether_sparse_or_dense():
    dense = np.zeros((len(VERTICES), 3), np.float32)
    dense[:, 0] = np.where(VERTICES[:, 1] > 0, 0.25, 0)
    sparse = SparseWeights(np.tile([-1, 0], (len(VERTICES), 1)), dense[:, 1::-1])
    for model in [worm(dense), worm(sparse)]:
        assert np.array_equal(model.weights, dense)
        model.bind(lock=["low"])
        assert np.allclose(model.weights[:, 0], dense[:, 0]) and np.allclose(model.weights.sum(axis=1), 1)


def test_sparse_weights_are_the_dense_ones_heaviest_first(rigged):
    indices, values = rigged.sparse_weights
    assert np.array_equal(values, -np.sort(-rigged.weights, axis=1)[:, :4])
    assert np.array_equal(np.take_along_axis(rigged.weights, indices, axis=1)[values > 0], values[values > 0])


def test_findings_name_their_vertices():
    weights = np.eye(3)[np.digitize(VERTICES[:, 1], [-0.3, 0.3])]
    unbound, loose = weights.copy(), np.vstack([VERTICES, [(0, 0, 0)]])
    unbound[[5, 77]] = 0
    meshes = [
        Mesh("holed", loose, TRIANGLES[1:], np.vstack([weights, [(0, 1, 0)]])),
        Mesh("unbound", VERTICES * 1.1, TRIANGLES, unbound),
    ]
    report = autorig.from_meshes(meshes, skeleton=CHAIN).check()
    found = {(finding.rule, finding.mesh): finding.vertices.tolist() for finding in report.findings}
    assert found["unweighted-vertices", "unbound"] == [5, 77] and report.failed
    assert found["loose-vertices", "holed"] == [len(VERTICES)]
    assert set(TRIANGLES[0]) <= set(found["open-edges", "holed"]) and len(found["open-edges", "holed"]) == 6


def test_a_skeleton_alone_has_a_body_and_moves(rigged):
    skeleton = Skeleton(rigged.joint_names, rigged.joint_parents, rigged.joint_positions, rigged.joint_tails)
    model = autorig.from_meshes([], skeleton=skeleton)
    assert model.body.plan == "humanoid" and [limb.kind for limb in model.body.limbs] == ["leg", "leg", "arm", "arm"]
    assert model.weights.shape == (0, len(rigged.joint_names))
    (clip,) = model.animate(motion="walk").animations
    start, end = model.sample("walk", [0, clip.seconds])[:, model.body.hips, :3, 3]
    assert np.allclose(end - start, (0, 0, clip.speed * clip.seconds), atol=0.01)


def test_tracks_are_what_sampling_plays(rigged):
    rigged.animate(motion="walk")
    (clip,) = rigged.clips
    knee = rigged.joint_names.index("LeftLowerLeg")
    (track,) = [track for track in clip.tracks if (track.joint, track.property) == (knee, "rotation")]
    worlds = rigged.sample(clip.name, track.times)
    local = np.linalg.inv(worlds[:, rigged.joint_parents[knee]]) @ worlds[:, knee]
    keyed = [trimesh.transformations.quaternion_matrix(np.roll(key, 1)) for key in track.values]
    assert track.node == "LeftLowerLeg" and np.allclose(local[:, :3, :3], np.array(keyed)[:, :3, :3], atol=1e-4)
    assert rigged.sample(0, []).shape == (0, len(rigged.joint_names), 4, 4)
    for clip, times, message in [("run", [0], "matches no animation"), (0, [np.nan], "NaN"), (0, [[0]], "shape")]:
        with pytest.raises(autorig.Error, match=message):
            rigged.sample(clip, times)


def test_a_bare_mesh_has_no_joints(bare):
    assert bare.joint_names == [] and bare.weights.shape == (len(bare.vertices), 0)
    assert bare.joint_tails.shape == bare.joint_positions.shape == (0, 3)
    with pytest.raises(autorig.Error, match="it has no skeleton"):
        _ = bare.body


def test_arrays_are_read_only_and_outlive_a_step():
    model = autorig.open(MANNEQUIN)
    before, copy = model.weights, model.weights.copy()
    model.bind(max_influences=1)
    assert np.array_equal(before, copy) and not np.array_equal(model.weights, copy)
    for array in [model.weights, model.vertices, model.joint_positions, model.joint_parents, *model.sparse_weights]:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
