"""Reads the skinned surface and the clips of an uncompressed GLB file."""

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
from layout import Array
from scipy.spatial.transform import Rotation

TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Skinned:
    """All skinned triangles of a file, in the bind space of its first skin."""

    def __init__(self, path: Path) -> None:
        raw = path.read_bytes()
        size = struct.unpack_from("<I", raw, 12)[0]
        self.json, self.buffer = json.loads(raw[20 : 20 + size]), raw[28 + size :]
        nodes = self.json["nodes"]
        self.node_parents = {child: i for i, node in enumerate(nodes) for child in node.get("children", [])}
        users = sorted((node for node in nodes if "skin" in node and "mesh" in node), key=lambda node: node["mesh"])
        binds: dict[int, Array] = {}
        to_common = {}
        for index in dict.fromkeys(node["skin"] for node in users):
            skin = self.json["skins"][index]
            own = dict(zip(skin["joints"], self.read(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)))
            to_common[index] = next((binds[joint] @ own[joint] for joint in own if joint in binds), np.eye(4))
            binds = {joint: to_common[index] @ np.linalg.inv(inverse) for joint, inverse in own.items()} | binds
        self.nodes = sorted(binds)
        self.names: list[str] = [nodes[node].get("name", str(node)) for node in self.nodes]
        self.parents = [self.joint_above(node) for node in self.nodes]
        self.binds = np.array([binds[node] for node in self.nodes])
        points: list[Array] = []
        triangles, weights = [], []
        for node in users:
            columns, matrix = (
                np.searchsorted(self.nodes, self.json["skins"][node["skin"]]["joints"]),
                to_common[node["skin"]],
            )
            for primitive in self.json["meshes"][node["mesh"]]["primitives"]:
                if primitive.get("mode", 4) != 4:
                    continue
                position, joints, amounts = (
                    self.read(primitive["attributes"][name]) for name in ("POSITION", "JOINTS_0", "WEIGHTS_0")
                )
                corners = self.read(primitive["indices"]) if "indices" in primitive else np.arange(len(position))
                triangles.append(corners.astype(int).reshape(-1, 3) + sum(map(len, points)))
                points.append(position @ matrix[:3, :3].T + matrix[:3, 3])
                weights.append(np.zeros((len(position), len(self.nodes)), np.float32))
                np.add.at(weights[-1], (np.arange(len(position))[:, None], columns[joints]), amounts)
        self.points, self.triangles, self.weights = np.vstack(points), np.vstack(triangles), np.vstack(weights)
        self.clips: list[dict[str, Any]] = self.json.get("animations", [])

    def joint_above(self, node: int) -> int:
        while (node := self.node_parents.get(node, -1)) >= 0 and node not in self.nodes:
            pass
        return self.nodes.index(node) if node >= 0 else -1

    def read(self, index: int) -> Array:
        accessor = self.json["accessors"][index]
        view, kind = self.json["bufferViews"][accessor["bufferView"]], np.dtype(TYPES[accessor["componentType"]])
        shape = (accessor["count"], WIDTHS[accessor["type"]])
        strides = (view.get("byteStride", kind.itemsize * shape[1]), kind.itemsize)
        offset = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        values: Array = np.ndarray(shape, kind, self.buffer, offset, strides)
        return values / np.iinfo(kind).max if accessor.get("normalized") else values

    def skinning(self, clip: dict[str, Any] | None = None, share: float = 0) -> Array:
        """Each joint's matrix from bind space to the world, at the key nearest to a share of a clip."""
        nodes = [dict(node) for node in self.json["nodes"]]
        if clip:
            time = share * max(self.read(sampler["input"]).max() for sampler in clip["samplers"])
            for channel in clip["channels"]:
                sampler, target = clip["samplers"][channel["sampler"]], channel["target"]
                if "node" in target and target["path"] != "weights":
                    key = int(np.abs(self.read(sampler["input"]) - time).argmin())
                    key = 3 * key + 1 if sampler.get("interpolation") == "CUBICSPLINE" else key
                    nodes[target["node"]][target["path"]] = self.read(sampler["output"])[key].astype(float)
        known = {-1: np.eye(4)}

        def world(index: int) -> Array:
            if index not in known:
                known[index] = world(self.node_parents.get(index, -1)) @ local_matrix(nodes[index])
            return known[index]

        matrices: Array = np.array([world(node) for node in self.nodes]) @ np.linalg.inv(self.binds)
        return matrices


def local_matrix(node: dict[str, Any]) -> Array:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_quat(node.get("rotation", [0, 0, 0, 1])).as_matrix() * node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix
