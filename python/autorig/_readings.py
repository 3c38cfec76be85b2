"""What one state of a model holds, as arrays. Each is made when it is first asked for."""

import json
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, _packing
from .inputs import SparseWeights
from .outputs import Body, Clip, Label, Limb, Track


class Readings:
    def __init__(self, asset: _native.Asset) -> None:
        self.asset = asset

    @cached_property
    def skin(self) -> dict[str, Any]:
        header, buffers = self.asset.skin()
        keys = ["matrices", "positions", "triangles", "indices", "values"]
        return {**json.loads(header), **dict(zip(keys, buffers, strict=True))}

    @property
    def vertices(self) -> NDArray[np.float32]:
        return np.frombuffer(self.skin["positions"], np.float32).reshape(-1, 3)

    @property
    def triangles(self) -> NDArray[np.int32]:
        return np.frombuffer(self.skin["triangles"], np.int32).reshape(-1, 3)

    @property
    def joint_parents(self) -> NDArray[np.int32]:
        return np.frombuffer(np.array(self.skin["parents"], np.int32).tobytes(), np.int32)

    @property
    def joint_matrices(self) -> NDArray[np.float32]:
        return _matrices(self.skin["matrices"], -1)

    @cached_property
    def joint_tails(self) -> NDArray[np.float32]:
        return np.frombuffer(self.asset.tails(), np.float32).reshape(-1, 3)

    @property
    def sparse_weights(self) -> SparseWeights:
        shape = (len(self.vertices), self.skin["width"])
        indices, values = np.frombuffer(self.skin["indices"], np.int32), np.frombuffer(self.skin["values"], np.float32)
        return SparseWeights(indices.reshape(shape), values.reshape(shape))

    @cached_property
    def weights(self) -> NDArray[np.float32]:
        indices, values = self.sparse_weights
        dense = np.zeros((len(values), len(self.skin["names"])), np.float32)
        vertices, slots = np.nonzero(values)
        dense[vertices, indices[vertices, slots]] = values[vertices, slots]
        dense.flags.writeable = False
        return dense

    @cached_property
    def body(self) -> Body:
        fields = json.loads(self.asset.anatomy())
        fields["limbs"] = [Limb(**limb) for limb in fields["limbs"]]
        fields["labels"] = [label and Label(**label) for label in fields["labels"]]
        return Body(**fields)

    @cached_property
    def clips(self) -> list[Clip]:
        joint_of_node = {node: joint for joint, node in enumerate(self.skin["nodes"])}
        clips = []
        for name, seconds, packed in self.asset.clips():
            tracks = []
            for node, node_name, driven, interpolation, packed_times, packed_values in packed:
                times, values = np.frombuffer(packed_times), np.frombuffer(packed_values)
                rows = (len(times), 3) if interpolation == "cubic" else (len(times),)
                keys = values.reshape(*rows, len(values) // int(np.prod(rows)))
                tracks.append(Track(node_name, joint_of_node.get(node), driven, interpolation, times, keys))
            clips.append(Clip(name, seconds, tracks))
        return clips

    def sample(self, clip: str | int, times: ArrayLike) -> NDArray[np.float32]:
        seconds = _packing.numbers(times, f"{self.asset.name()}: times", "N").astype(float).tolist()
        sampled = self.asset.sample(_packing.text(str(clip), "clip"), seconds)
        return _matrices(sampled, len(seconds), len(self.skin["names"]))


def _matrices(by_columns: bytes, *shape: int) -> NDArray[np.float32]:
    return np.frombuffer(by_columns, np.float32).reshape(*shape, 4, 4).swapaxes(-1, -2)
