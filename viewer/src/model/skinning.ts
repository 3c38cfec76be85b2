// Morph targets, and linear and dual-quaternion skinning (Kavan and others 2008), as src/animation/deformer.rs does
// them. The picture is skinned on the GPU, from the same tables; this copy places what is clicked, marked or framed.

import { Matrix4, Quaternion, Vector3 } from "three";
import { type Character, MOVER, SHARE } from "./character.ts";
import type { Pose } from "./pose.ts";

/** For each mover: the three rows of its matrix, and then its dual quaternion. */
export const MOTION = 20;
const DUAL = 12;
const ONE = new Vector3(1, 1, 1);

function rigidPart(matrix: Matrix4): Matrix4 {
  const [translation, rotation] = [new Vector3(), new Quaternion()];
  matrix.decompose(translation, rotation, new Vector3());
  return new Matrix4().compose(translation, rotation.normalize(), ONE);
}

/** A pose, ready to be applied to vertices. */
export class Deformer {
  /** A matrix is the mover's whole move or, with dual quaternions, the scaling that comes before its rigid motion. */
  readonly motions: Float64Array;
  readonly morphWeights: number[];
  readonly isMorphed: boolean;
  private readonly positions: Float32Array[] = [];

  constructor(
    private readonly character: Character,
    { worlds, morphWeights }: Pose,
    readonly usesDualQuaternions = false,
  ) {
    this.morphWeights = morphWeights;
    this.isMorphed = morphWeights.some((weight) => weight !== 0);
    this.motions = new Float64Array(MOTION * character.movers.length);
    const move = new Matrix4();
    character.movers.forEach(({ node, inverseBind }, mover) => {
      move.multiplyMatrices(worlds[node], inverseBind);
      if (usesDualQuaternions) {
        const rigid = rigidPart(worlds[node]).multiply(rigidPart(inverseBind.clone().invert()).invert());
        const real = new Quaternion().setFromRotationMatrix(rigid);
        const half = new Vector3().setFromMatrixPosition(rigid).multiplyScalar(0.5);
        this.motions.set([...real, ...new Quaternion(half.x, half.y, half.z, 0).multiply(real)], MOTION * mover + DUAL);
        move.premultiply(rigid.invert());
      }
      for (let k = 0; k < DUAL; k++) this.motions[MOTION * mover + k] = move.elements[4 * (k % 4) + (k >> 2)];
    });
  }

  position(vertex: number, figure = 0): Vector3 {
    return this.carry(new Vector3().fromArray(this.character.positions, 3 * vertex), vertex, figure);
  }

  /** Of all vertices. */
  allPositions(figure = 0): Float32Array {
    if (!this.positions[figure]) {
      const [posed, point] = [this.character.positions.slice(), new Vector3()];
      for (let at = 0; at < posed.length; at += 3)
        this.carry(point.fromArray(posed, at), at / 3, figure).toArray(posed, at);
      this.positions[figure] = posed;
    }
    return this.positions[figure];
  }

  /** Moves a point of the bind pose as this vertex moves. */
  carry(point: Vector3, vertex: number, figure: number): Vector3 {
    if (this.isMorphed) this.morph(point, vertex);
    const { starts, entries } = this.character.weights[figure];
    const start = 4 * starts[vertex];
    const end = 4 * starts[vertex + 1];
    if (start === end) return point;
    const { motions } = this;
    const { x, y, z } = point;
    point.set(0, 0, 0);
    for (let at = start; at < end; at += 4) {
      const own = MOTION * entries[at + MOVER];
      const share = entries[at + SHARE];
      point.x += share * (motions[own] * x + motions[own + 1] * y + motions[own + 2] * z + motions[own + 3]);
      point.y += share * (motions[own + 4] * x + motions[own + 5] * y + motions[own + 6] * z + motions[own + 7]);
      point.z += share * (motions[own + 8] * x + motions[own + 9] * y + motions[own + 10] * z + motions[own + 11]);
    }
    return this.usesDualQuaternions ? this.moveRigidly(point, entries.subarray(start, end)) : point;
  }

  private morph(point: Vector3, vertex: number): void {
    const { starts, entries } = this.character.morphs;
    for (let at = 4 * starts[vertex]; at < 4 * starts[vertex + 1]; at += 4) {
      const weight = this.morphWeights[entries[at + 3]];
      point.set(point.x + weight * entries[at], point.y + weight * entries[at + 1], point.z + weight * entries[at + 2]);
    }
  }

  private moveRigidly(point: Vector3, row: Float32Array): Vector3 {
    const { motions } = this;
    const blend = [0, 0, 0, 0, 0, 0, 0, 0];
    const heaviest = MOTION * row[MOVER] + DUAL;
    for (let at = 0; at < row.length; at += 4) {
      const own = MOTION * row[at + MOVER] + DUAL;
      // A rotation has two quaternions; blend those on the side of the heaviest.
      let side = 0;
      for (let k = 0; k < 4; k++) side += motions[own + k] * motions[heaviest + k];
      for (let k = 0; k < 8; k++) blend[k] += (side < 0 ? -1 : 1) * row[at + SHARE] * motions[own + k];
    }
    const real = new Quaternion().fromArray(blend);
    const factor = 2 / real.length();
    point.applyQuaternion(real.normalize());
    const shift = new Quaternion().fromArray(blend, 4).multiply(real.conjugate());
    return point.set(point.x + factor * shift.x, point.y + factor * shift.y, point.z + factor * shift.z);
  }
}
