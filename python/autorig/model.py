"""A character in memory, and the steps that change it."""

from __future__ import annotations

import json
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, _packing
from ._readings import Readings
from .errors import Error, ModelWarning
from .inputs import Mesh, Skeleton, SparseWeights
from .outputs import Body, Clip
from .reports import AnimateReport, CheckReport, Finding, Record, Report, RigReport

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from . import options as keywords

AnyReport = TypeVar("AnyReport", bound=Report)


class Model:
    """A character, from `open`, `from_arrays` or `from_meshes`.

    A step changes the model and returns a report. One that fails raises `Error` and changes nothing. Other threads
    run meanwhile. The arrays that a model gives are read-only, and stay as they are when it changes.
    """

    def __init__(self, asset: _native.Asset, weightless: Sequence[str] = ()) -> None:
        if not isinstance(asset, _native.Asset):
            raise Error("a Model is not made directly", "call autorig.open(path), or autorig.from_arrays")
        self._now = Readings(asset)
        self._weightless = list(weightless)

    def __repr__(self) -> str:
        return f"<autorig.Model {self._now.asset.name()!r}>"

    def copy(self) -> Model:
        """A model that changes apart from this one. It costs next to nothing."""
        return Model(self._now.asset, self._weightless)

    def __deepcopy__(self, memo: object) -> Model:
        return self.copy()

    def rig(self, **options: Unpack[keywords.Rig]) -> RigReport:
        """Fits a skeleton to the meshes, and binds them. `markers={"LeftHand": (x, y, z)}` pins joints."""
        report = self._step("rig", options, RigReport)
        self._weightless = []
        return report

    def bind(self, **options: Unpack[keywords.Bind]) -> Report:
        """Computes weights for the skeleton that it has. `lock=[names]` keeps those joints' weights."""
        given: dict[str, Any] = dict(options)
        replaces_skeleton = given.get("skeleton") is not None
        if self._weightless and not replaces_skeleton:
            given["exclude_joint"] = [*_packing.several(given.get("exclude_joint")), *self._weightless]
        report = self._step("bind", given, Report)
        if replaces_skeleton:
            self._weightless = []
        return report

    def animate(self, **options: Unpack[keywords.Animate]) -> AnimateReport:
        """Adds an idle, a walk, a run and more, generated from the body itself."""
        return self._step("animate", options, AnimateReport)

    def retarget(
        self, source: keywords.Source | Sequence[keywords.Source], **options: Unpack[keywords.Retarget]
    ) -> Report:
        """Adds the animations of motion capture or of other characters."""
        return self._step("retarget", {**options, "from": source}, Report)

    def correct(self, **options: Unpack[keywords.Correct]) -> Report:
        """Adds twist joints and corrective shapes, so that limbs keep their volume."""
        return self._step("correct", options, Report)

    def transfer(self, source: keywords.Source, **options: Unpack[keywords.Transfer]) -> Report:
        """Copies weights from a body or a proxy, and its skeleton too if this model has none."""
        return self._step("transfer", {**options, "from": source}, Report)

    def check(self, **options: Unpack[keywords.Check]) -> CheckReport:
        """Finds faults of topology, rig and weights."""
        failed, found, said = self._now.asset.check(_native_options(options))
        findings = [Finding(json.loads(text), vertices=np.frombuffer(data, np.int32)) for text, data in found]
        _warn(said, 3)
        return CheckReport(failed=failed, findings=findings, warnings=said)

    def save(self, path: keywords.Path, **options: Unpack[keywords.Save]) -> Report:
        """Writes a .glb, .gltf, .fbx, .vrm or .vrma, as `autorig convert` does. A failure leaves an old file whole."""
        text, said = self._now.asset.save(_packing.path(path), _native_options(options))
        _warn(said, 3)
        return Report(json.loads(text, object_hook=Record))

    @property
    def vertices(self) -> NDArray[np.float32]:
        """Vertices × 3, in the world and in the bind pose: one mesh after the other, each in the order it was given."""
        return self._now.vertices

    @property
    def triangles(self) -> NDArray[np.int32]:
        """Triangles × 3, as indices into `vertices`."""
        return self._now.triangles

    @property
    def mesh_names(self) -> list[str]:
        """In the order that they were given."""
        return [name for name, _, _ in self._now.skin["meshes"]]

    @property
    def mesh_slices(self) -> list[slice]:
        """Each mesh's rows of `vertices`, `weights` and `sparse_weights`."""
        return [slice(start, end) for _, start, end in self._now.skin["meshes"]]

    @property
    def joint_names(self) -> list[str]:
        """Parents come first. A `Skeleton` keeps its order."""
        return list(self._now.skin["names"])

    @property
    def joint_parents(self) -> NDArray[np.int32]:
        """Each joint's parent's index, or -1."""
        return self._now.joint_parents

    @property
    def joint_positions(self) -> NDArray[np.float32]:
        """Joints × 3, in the world and in the bind pose."""
        return self._now.joint_matrices[:, :3, 3]

    @property
    def joint_matrices(self) -> NDArray[np.float32]:
        """Joints × 4 × 4, from each joint's space to the world in the bind pose, for `matrix @ column`."""
        return self._now.joint_matrices

    @property
    def joint_tails(self) -> NDArray[np.float32]:
        """Joints × 3: where each bone ends, at the next joint or by the flesh around it. No bone is of no length."""
        return self._now.joint_tails

    @property
    def body(self) -> Body:
        """The body plan of the largest skeleton, with its limbs and each joint's label."""
        return self._now.body

    @property
    def weights(self) -> NDArray[np.float32]:
        """Vertices × joints. The row of a vertex that is not bound is zero."""
        return self._now.weights

    @property
    def sparse_weights(self) -> SparseWeights:
        """The same as indices and values, vertices × the most joints that a vertex has."""
        return self._now.sparse_weights

    @property
    def clips(self) -> list[Clip]:
        """Its animations, with their keys."""
        return list(self._now.clips)

    def sample(self, clip: str | int, times: ArrayLike) -> NDArray[np.float32]:
        """Times × joints × 4 × 4: what `joint_matrices` are at these seconds of a clip, by its name or index."""
        return self._now.sample(clip, times)

    def _step(self, command: str, options: Mapping[str, object], kind: type[AnyReport]) -> AnyReport:
        asset, text, said = self._now.asset.step(command, _native_options(options))
        report = kind(json.loads(text, object_hook=Record))
        report.pop("output", None)
        # A filter may turn a warning into an exception, and then the model must be as it was.
        _warn(said, 4)
        self._now = Readings(asset)
        return report


def open(path: keywords.Path, **options: Unpack[keywords.Open]) -> Model:
    """Reads a glTF, VRM, FBX, OBJ, STL or PLY file."""
    asset, said = _native.open(_packing.path(path), _native_options(options))
    _warn(said, 3)
    return Model(asset)


def from_arrays(
    vertices: ArrayLike, triangles: ArrayLike, *, skeleton: Skeleton | None = None, name: str = "mesh"
) -> Model:
    """A model of one mesh: vertices × 3 in metres with Y up, and triangles × 3."""
    return from_meshes([Mesh(name, vertices, triangles)], skeleton=skeleton, name=name)


def from_meshes(meshes: Iterable[Mesh], *, skeleton: Skeleton | None = None, name: str = "model") -> Model:
    """A model of several meshes, which messages call `name`. With a skeleton there may be none."""
    name = _packing.text(name, "name")
    joints, weightless = _packing.joints(skeleton, name)
    packed = [_packing.mesh(mesh, len(joints), name) for mesh in _packing.several(meshes)]
    return Model(_native.from_arrays(name, packed, joints), weightless)


def _warn(texts: list[str], stacklevel: int) -> None:
    for text in texts:
        warnings.warn(text, ModelWarning, stacklevel)


def _native_options(options: Mapping[str, object]) -> dict[str, object]:
    return _packing.options(options, lambda value: value._now.asset if isinstance(value, Model) else None)
