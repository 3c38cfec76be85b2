"""An artist's rigged character, while its joints are being matched with the landmarks."""

from dataclasses import replace

import numpy as np
from gltf import Skinned
from layout import LANDMARKS, PART_OF_BONE, Array, Body, Kind, Part, unit
from scipy.spatial.transform import Rotation

# How many points a real body's surface gets.
POINTS = 40_000
QUARTER_TURNS = Rotation.create_group("O").as_matrix().round()


def lineage(parents: list[int], joint: int) -> list[int]:
    """The joint and its ancestors."""
    return [joint, *lineage(parents, parents[joint])] if joint >= 0 else []


class Artist:
    def __init__(self, file: Skinned) -> None:
        self.file, self.names, self.parents = file, file.names, list(file.parents)
        rng, corners = np.random.default_rng(0), file.points[file.triangles]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        areas = np.linalg.norm(normals, axis=1).cumsum()
        picked = rng.permutation(np.searchsorted(areas, (np.arange(POINTS) + 0.5) / POINTS * areas[-1]))
        shares = rng.dirichlet((1, 1, 1), POINTS).astype(np.float32)
        self.points: Array = np.einsum("nk,nka->na", shares, corners[picked])
        self.weights = sum(file.weights[file.triangles[picked, k]] * shares[:, k, None] for k in range(3)) + np.float32(
            1e-9
        )
        self.weights /= self.weights.sum(1, keepdims=True)
        self.owners: Array = self.weights.argmax(1)
        self.normals, self.heads = unit(normals[picked]), file.binds[:, :3, 3]
        # From the file's bind space to the space of `points`.
        self.matrix = np.eye(4)
        # The landmarks, and the joint that carries each.
        self.landmarks, self.carriers = np.full((LANDMARKS, 3), np.nan), np.zeros(LANDMARKS, int)
        # Each joint's landmark bone, and its part where that is not the bone's.
        self.bones = np.zeros(len(self.names), int)
        self.parts: dict[int, Part] = {}
        self.is_prop = np.zeros(POINTS, bool)

    def stand(self, axes: Array) -> None:
        """Turns by the quarter turn that is nearest to `axes`, onto the floor, and scales the longest side to 1."""
        turn = max(QUARTER_TURNS, key=lambda turn: float((turn * axes).sum()))
        points = self.points @ turn.T
        low, high = points.min(0), points.max(0)
        step = np.eye(4)
        step[:3] = (
            np.c_[turn, -np.array([np.median(points[:, 0]), low[1], (low[2] + high[2]) / 2])] / (high - low).max()
        )
        self.points, self.heads = (p @ step[:3, :3].T + step[:3, 3] for p in (self.points, self.heads))
        self.normals, self.matrix = self.normals @ turn.T, step @ self.matrix

    def lineage(self, joint: int) -> list[int]:
        return lineage(self.parents, joint)

    def below(self, joint: int) -> list[int]:
        """The joint and its descendants."""
        return [other for other in range(len(self.names)) if joint in self.lineage(other)]

    def flesh(self, joints: list[int]) -> Array:
        flesh: Array = self.points[np.isin(self.owners, joints)]
        return flesh

    def place(self, landmark: int, carrier: int, position: Array) -> None:
        self.landmarks[landmark], self.carriers[landmark] = position, carrier

    def claim(self, landmark: int, joint: int) -> None:
        """The landmark is this joint, and its bone moves all below."""
        self.place(landmark, joint, self.heads[joint])
        self.bones[self.below(joint)] = landmark

    def path_from(self, root: int) -> tuple[list[int], Array]:
        """The joints from `root` to the flesh that is furthest along them, and their positions and then that tip."""
        best: tuple[float, list[int], Array] = (-1, [root], self.heads[[root, root]])
        for joint in self.below(root):
            if len(flesh := self.flesh([joint])) >= 5:
                joints = self.lineage(joint)[: self.lineage(joint).index(root) + 1][::-1]
                reach = np.linalg.norm(flesh - self.heads[joints[max(len(joints) - 2, 0)]], axis=1)
                line = np.vstack([self.heads[joints], flesh[reach >= np.quantile(reach, 0.85)].mean(0)])
                length = np.linalg.norm(np.diff(line, axis=0), axis=1).sum() + 2 * np.linalg.norm(line[-1] - line[0])
                best = max(best, (float(length), joints, line), key=lambda path: path[0])
        return best[1], best[2]

    def follow(self, chain: range, root: int, shares: tuple[float, ...], snap: float = 0) -> None:
        """Puts landmarks at shares of the way from `root` to its tip, or on a joint that is within `snap` of one."""
        joints, line = self.path_from(root)
        along = np.append(0, np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum())
        along /= max(along[-1], 1e-9)
        for landmark, share in zip(chain, shares):
            nearest = along[np.abs(along[:-1] - share).argmin()]
            share = nearest if abs(nearest - share) < min(snap, 0.7 * (1 - share)) else share
            carrier = joints[min(int(np.searchsorted(along, share + 1e-6)) - 1, len(joints) - 1)]
            self.place(landmark, carrier, np.array([np.interp(share, along, line[:, axis]) for axis in range(3)]))
            for joint in [joint for joint, at in zip(joints, along) if at >= share - 0.08 and share < 1][:1]:
                self.bones[self.below(joint)] = landmark

    def body(self, kind: Kind) -> Body:
        folded = self.weights @ np.eye(LANDMARKS, dtype=np.float32)[self.bones]
        bones = np.argsort(-folded, 1)[:, :2]
        top = np.take_along_axis(folded, bones, 1)
        parts = np.array([self.parts.get(joint, PART_OF_BONE[bone]) for joint, bone in enumerate(self.bones)])
        labels = (self.weights @ np.eye(len(Part), dtype=np.float32)[parts]).argmax(1).astype(np.int8)
        labels[self.is_prop] = Part.PROP
        points, normals = self.points.astype(np.float32), self.normals.astype(np.float32)
        return Body(kind, points, normals, bones.astype(np.int8), top[:, 0] / top.sum(1), labels, self.landmarks)

    def moved_landmarks(self, matrices: Array) -> Array:
        moved: Array = np.einsum("jab,jb->ja", matrices[self.carriers, :3], np.c_[self.landmarks, np.ones(LANDMARKS)])
        return moved

    def moved(self, rest: Body, matrices: Array) -> Body:
        blend = (self.weights @ matrices[:, :3].reshape(-1, 12).astype(np.float32)).reshape(-1, 3, 4)
        points = np.einsum("nab,nb->na", blend[:, :, :3], rest.points) + blend[:, :, 3]
        normals = unit(np.einsum("nab,nb->na", blend[:, :, :3], rest.normals))
        return replace(rest, points=points, normals=normals, landmarks=self.moved_landmarks(matrices))
