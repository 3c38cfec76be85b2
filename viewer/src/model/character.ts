// The page's data, unpacked: the mesh in its bind pose, its morph targets and each file's weights.

import { Matrix4, Vector3 } from "three";
import { floats, integers, type PageData, type WeightsData } from "../data.ts";

/** What vertices follow: a joint as one skin binds it, or the node of a mesh without a skin. */
export interface Mover {
  node: number;
  inverseBind: Matrix4;
}

/** Four numbers an entry, as a texture holds them. Vertex `v` has the entries from `starts[v]` up to `starts[v + 1]`. */
export interface Rows {
  starts: Uint32Array;
  entries: Float32Array;
}

/** The numbers of an entry of weights. The shares of a row add up to one, and the joint is -1 if there is none. */
export const [MOVER, SHARE, JOINT, STORED] = [0, 1, 2, 3];

/** In the character's diagonals. */
const SAME_PLACE = 1e-5;
/** As for `check`: twins whose weights differ by less (L1) open no gap that shows. */
const SEAM_TOLERANCE = 0.05;

export class Character {
  readonly positions: Float32Array;
  readonly normals: Float32Array;
  readonly triangles: Uint32Array;
  readonly vertexCount: number;
  /** One for each submesh, and then one for each joint of each skin. */
  readonly movers: Mover[];
  /** Each entry is an offset, and the number of its morph target. */
  readonly morphs: Rows;
  /** For each file. */
  readonly weights: Rows[];
  /** For each joint, its weight on all vertices together. */
  masses: number[] = [];
  readonly differences: Float32Array | null;
  readonly largestDifference: number;

  constructor(readonly data: PageData) {
    const { mesh, skins, joints } = data;
    this.positions = floats(mesh.positions);
    this.normals = floats(mesh.normals);
    this.triangles = integers(mesh.triangles);
    this.vertexCount = this.positions.length / 3;
    const ofSkin = (matrices: Float32Array) =>
      joints.map(({ node }, joint) => ({ node, inverseBind: new Matrix4().fromArray(matrices, 16 * joint) }));
    this.movers = mesh.submeshes
      .map(({ node, inverseBind }) => ({ node, inverseBind: new Matrix4().fromArray(inverseBind) }))
      .concat(skins.map(floats).flatMap(ofSkin));
    this.morphs = this.morphRows();
    this.weights = data.figures.map((figure) => this.weightRows(figure));
    this.weigh();
    this.differences = data.differences === null ? null : floats(data.differences);
    this.largestDifference = this.differences?.reduce((a, b) => Math.max(a, b), 0) ?? 0;
  }

  setWeights(weights: WeightsData): void {
    this.weights[0] = this.weightRows(weights);
    this.weigh();
  }

  submeshOf(vertex: number): number {
    return this.data.mesh.submeshes.findLastIndex(({ firstVertex }) => firstVertex <= vertex);
  }

  /** Its first vertex, and the one after its last. */
  verticesOf(submesh: number): [number, number] {
    const { submeshes } = this.data.mesh;
    return [submeshes[submesh].firstVertex, submeshes[submesh + 1]?.firstVertex ?? this.vertexCount];
  }

  /** The vertex's joints with their stored weights, heaviest first. */
  influences(vertex: number, figure = 0): [number, number][] {
    const { starts, entries } = this.weights[figure];
    const found: [number, number][] = [];
    for (let at = 4 * starts[vertex]; at < 4 * starts[vertex + 1]; at += 4) {
      if (entries[at + JOINT] >= 0) found.push([entries[at + JOINT], entries[at + STORED]]);
    }
    return found;
  }

  /** A vertex in the same place with other weights, from which this one will tear. */
  unlikeTwin(vertex: number, figure: number): number | null {
    const [place, other] = [new Vector3().fromArray(this.positions, 3 * vertex), new Vector3()];
    const reach = SAME_PLACE * new Vector3(...this.data.bounds[0]).distanceTo(new Vector3(...this.data.bounds[1]));
    const own = new Map(this.influences(vertex, figure));
    for (let twin = 0; twin < this.vertexCount; twin++) {
      if (other.fromArray(this.positions, 3 * twin).distanceTo(place) > reach) continue;
      const gaps = new Map(own);
      for (const [joint, weight] of this.influences(twin, figure)) gaps.set(joint, (own.get(joint) ?? 0) - weight);
      if ([...gaps.values()].reduce((sum, gap) => sum + Math.abs(gap), 0) > SEAM_TOLERANCE) return twin;
    }
    return null;
  }

  private weigh(): void {
    const { entries } = this.weights[0];
    this.masses = this.data.joints.map(() => 0);
    for (let at = 0; at < entries.length; at += 4) {
      if (entries[at + JOINT] >= 0) this.masses[entries[at + JOINT]] += entries[at + SHARE];
    }
  }

  private weightRows(packed: WeightsData): Rows {
    const { submeshes } = this.data.mesh;
    const [from, joints, weights] = [integers(packed.starts), integers(packed.joints), floats(packed.weights)];
    const starts = new Uint32Array(this.vertexCount + 1);
    const entries = new Float32Array(4 * (joints.length + this.vertexCount));
    let count = 0;
    const add = (mover: number, share: number, joint: number, stored: number) => {
      const at = 4 * count++;
      entries[at + MOVER] = mover;
      entries[at + SHARE] = share;
      entries[at + JOINT] = joint;
      entries[at + STORED] = stored;
    };
    submeshes.forEach(({ skin }, submesh) => {
      const [first, end] = this.verticesOf(submesh);
      const firstMover = submeshes.length + (skin ?? 0) * this.data.joints.length;
      for (let vertex = first; vertex < end; vertex++) {
        const [start, stop] = [from[vertex], from[vertex + 1]];
        if (skin === null) {
          add(submesh, 1, start < stop ? joints[start] : -1, 1);
        } else {
          let sum = 0;
          for (let at = start; at < stop; at++) sum += weights[at];
          for (let at = start; at < stop; at++)
            add(firstMover + joints[at], weights[at] / sum, joints[at], weights[at]);
        }
        starts[vertex + 1] = count;
      }
    });
    return { starts, entries: entries.subarray(0, 4 * count) };
  }

  private morphRows(): Rows {
    const moved = this.data.morphs.map((morph) => integers(morph.vertices));
    const starts = new Uint32Array(this.vertexCount + 1);
    for (const vertices of moved) for (const vertex of vertices) starts[vertex + 1]++;
    for (let vertex = 0; vertex < this.vertexCount; vertex++) starts[vertex + 1] += starts[vertex];
    const [entries, next] = [new Float32Array(4 * starts[this.vertexCount]), starts.slice()];
    moved.forEach((vertices, morph) => {
      const offsets = floats(this.data.morphs[morph].offsets);
      vertices.forEach((vertex, place) => {
        const at = 4 * next[vertex]++;
        for (let axis = 0; axis < 3; axis++) entries[at + axis] = offsets[3 * place + axis];
        entries[at + 3] = morph;
      });
    });
    return { starts, entries };
  }
}
