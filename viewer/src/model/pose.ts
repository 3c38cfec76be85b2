// A clip at some time, with the user's turns and morph weights on top.

import {
  DiscreteInterpolant,
  type Interpolant,
  LinearInterpolant,
  Matrix4,
  Quaternion,
  QuaternionLinearInterpolant,
  Vector3,
} from "three";
import { type ClipData, floats, type PageData, type TrackData } from "../data.ts";

export type Source = "bind" | "stored" | ClipData;

/** Keys of a rotation that differ by less only round differently. */
const SAME_KEY = 1e-4;

/** The bind pose may lie in another space than the stored pose and the clips: turned, and at another scale. */
export const startsFromBind = (source: Source) => (typeof source === "string" ? source === "bind" : source.isTest);

function interpolant({ property, isStepped, ...track }: TrackData): Interpolant {
  const [times, values] = [floats(track.times), floats(track.values)];
  const smooth = property === "rotation" ? QuaternionLinearInterpolant : LinearInterpolant;
  return new (isStepped ? DiscreteInterpolant : smooth)(times, values, values.length / times.length);
}

export class Pose {
  time = 0;
  /** By joint, in its own axes. */
  readonly turns = new Map<number, Quaternion>();
  /** By name. They overrule the clip, until another is chosen. */
  readonly chosenMorphWeights = new Map<string, number>();
  /** For each node: to its parent's space, and to the world. */
  readonly locals: Matrix4[];
  readonly worlds: Matrix4[];
  /** For each morph target. */
  morphWeights: number[] = [];
  source: Source = "bind";
  /** The nodes whose rotation changes in the course of the clip. */
  turnedNodes = new Set<number>();
  private tracks: [TrackData, Interpolant][] = [];
  private readonly parts: { translation: Vector3; rotation: Quaternion; scale: Vector3 }[];

  constructor(private readonly data: PageData) {
    this.locals = data.nodes.map(() => new Matrix4());
    this.worlds = data.nodes.map(() => new Matrix4());
    this.parts = data.nodes.map(() => ({
      translation: new Vector3(),
      rotation: new Quaternion(),
      scale: new Vector3(),
    }));
    this.update();
  }

  get duration(): number {
    return typeof this.source === "string" ? 0 : this.source.duration;
  }

  choose(source: Source): this {
    const clip = typeof source === "string" ? null : source;
    this.source = source;
    this.chosenMorphWeights.clear();
    this.tracks = (clip?.tracks ?? []).map((track) => [track, interpolant(track)]);
    const turns = ([{ property }, { sampleValues: keys }]: [TrackData, Interpolant]) =>
      property === "rotation" && keys.some((value, at) => Math.abs(value - keys[at % 4]) > SAME_KEY);
    this.turnedNodes = new Set(this.tracks.filter(turns).map(([{ node }]) => node));
    this.time = clip?.isTest ? clip.duration / 2 : 0;
    return this;
  }

  jointWorld(joint: number): Matrix4 {
    return this.worlds[this.data.joints[joint].node];
  }

  jointPosition(joint: number): Vector3 {
    return new Vector3().setFromMatrixPosition(this.jointWorld(joint));
  }

  update(time = this.time): this {
    const { nodes, joints, morphs } = this.data;
    const { parts } = this;
    const fromBind = startsFromBind(this.source);
    this.time = time;
    nodes.forEach(({ bind, stored }, node) => {
      const start = fromBind ? bind : stored;
      parts[node].translation.fromArray(start);
      parts[node].rotation.fromArray(start, 3);
      parts[node].scale.fromArray(start, 7);
    });
    const animatedMorphs = new Map<number, ArrayLike<number>>();
    for (const [{ node, property }, keys] of this.tracks) {
      const value = keys.evaluate(time);
      if (property === "weights") animatedMorphs.set(node, value);
      else parts[node][property].fromArray(value);
    }
    for (const [joint, turn] of this.turns) parts[joints[joint].node].rotation.multiply(turn);
    parts.forEach(({ translation, rotation, scale }, node) => {
      this.locals[node].compose(translation, rotation.normalize(), scale);
      this.place(node);
    });
    this.morphWeights = morphs.map(
      ({ name, node, index, weight }) =>
        this.chosenMorphWeights.get(name) ?? animatedMorphs.get(node)?.[index] ?? weight,
    );
    return this;
  }

  /** Puts a node where its parent now has it. */
  place(node: number): void {
    const { parent } = this.data.nodes[node];
    if (parent === null) this.worlds[node].copy(this.locals[node]);
    else this.worlds[node].multiplyMatrices(this.worlds[parent], this.locals[node]);
  }
}
