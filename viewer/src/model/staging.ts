// Where the file's world lies on the stage. There the character is one unit large, stands on the origin along Y and
// faces +Z, whatever its axes and units are, and whether or not its clip travels.

import { Box3, Matrix4, Vector3 } from "three";
import type { Character } from "./character.ts";
import { Pose, type Source, startsFromBind } from "./pose.ts";
import { Deformer } from "./skinning.ts";

/** A clip is measured at this many times, by this many vertices. */
const [FRAMES, SAMPLES] = [16, 1500];
/** So many clips have a say in which way is up and forward. */
const VOTING_CLIPS = 12;
/** No pose makes a character this many times as large or as small; other units do. */
const OTHER_SCALE = 2;
/** The stage moves with a body that goes farther than this along each axis, in its own sizes. */
const TRAVEL = new Vector3(0.5, 1, 0.5);
/** A new fit of the same mesh keeps its place unless it is turned by more than the angle of this cosine (30°). */
const SAME_WAY = 0.87;
const AXES = [0, 1, 2].flatMap((axis) => [1, -1].map((sign) => new Vector3().setComponent(axis, sign)));

interface Placement {
  turn: Matrix4;
  /** The character's size in the file's units. */
  size: number;
  /** What comes to the stage's origin, in the turned world. */
  origin: Vector3;
  /** 1 along the axes on which the stage moves with the body, and 0 along the others. */
  follows: Vector3;
  /** What the character takes up, on the stage. */
  box: Box3;
}

const nearestAxis = (way: Vector3, axes = AXES) => axes.reduce((a, b) => (b.dot(way) > a.dot(way) ? b : a));
const turnOf = (up: Vector3, forward: Vector3) =>
  new Matrix4().makeBasis(up.clone().cross(forward), up, forward).transpose();
const diagonal = (box: Box3) => box.getSize(new Vector3()).length();

export class Staging {
  /** From the file's world to the stage, and back. */
  readonly matrix = new Matrix4();
  readonly inverse = new Matrix4();
  /** How far the stage has moved with the body. */
  readonly travel = new Vector3();
  /** The joint with which the whole body goes. */
  readonly anchor: number | null;
  private readonly bind: Placement;
  private placement: Placement;
  private readonly samples: number[];
  private clipTurn: Matrix4 | null = null;

  /** `earlier` staged another fit of what may be the same mesh, which should not jump. */
  constructor(
    private readonly character: Character,
    earlier?: Staging,
  ) {
    const { data, masses, positions, vertexCount } = character;
    const hips = data.joints.findIndex(({ label }) => label === "hips");
    const heaviest = masses.reduce((best, mass, joint) => (mass > masses[best] ? joint : best), 0);
    this.anchor = hips >= 0 ? hips : masses.length ? heaviest : null;

    const [, up, forward] = data.axes.map((axis) => new Vector3(...axis));
    const isAlike = (turn: Matrix4) =>
      Math.min(up.clone().applyMatrix4(turn).y, forward.clone().applyMatrix4(turn).z) > SAME_WAY;
    const turn = earlier && isAlike(earlier.bind.turn) ? earlier.bind.turn : turnOf(up, forward);
    const bounds = new Box3(new Vector3(...data.bounds[0]), new Vector3(...data.bounds[1]));
    const [box, point, inside] = [new Box3(), new Vector3(), [] as number[]];
    for (let vertex = 0; vertex < vertexCount; vertex++) {
      if (!bounds.containsPoint(point.fromArray(positions, 3 * vertex))) continue;
      inside.push(vertex);
      box.expandByPoint(point.applyMatrix4(turn));
    }
    this.samples = inside.filter((_, place) => place % Math.ceil(inside.length / SAMPLES) === 0);
    if (box.isEmpty()) box.copy(bounds).applyMatrix4(turn);
    this.bind = placed(turn, Math.max(...box.getSize(point)) || 1, new Vector3(), box);
    this.placement = this.bind;
  }

  get box(): Box3 {
    return this.placement.box;
  }

  /** In the bind pose, in the file's units. */
  get size(): number {
    return this.bind.size;
  }

  choose(source: Source): void {
    this.placement = source === "bind" ? this.bind : this.measure(source);
  }

  follow(pose: Pose): void {
    const { turn, size, origin, follows } = this.placement;
    this.travel.copy(this.anchorIn(pose, turn)).multiply(follows);
    this.matrix.makeTranslation(this.travel.clone().add(origin).negate()).multiply(turn);
    this.matrix.premultiply(new Matrix4().makeScale(1 / size, 1 / size, 1 / size));
    this.inverse.copy(this.matrix).invert();
    this.travel.divideScalar(size);
  }

  private anchorIn(pose: Pose, turn: Matrix4): Vector3 {
    return this.anchor === null ? new Vector3() : pose.jointPosition(this.anchor).applyMatrix4(turn);
  }

  private measure(source: Source): Placement {
    const { character, bind, samples } = this;
    const pose = new Pose(character.data).choose(source);
    const turn = startsFromBind(source) ? bind.turn : this.turnOfClips();
    const count = pose.duration ? FRAMES : 1;
    const frames = Array.from({ length: count }, (_, frame) => {
      const deformer = new Deformer(character, pose.update((pose.duration * frame) / (FRAMES - 1)));
      const points = samples.length
        ? samples.map((vertex) => deformer.position(vertex))
        : character.data.joints.map((_, joint) => pose.jointPosition(joint));
      const box = new Box3().setFromPoints(points.map((point) => point.applyMatrix4(turn)));
      return { box, anchor: this.anchorIn(pose, turn) };
    });
    const usual = frames.map(({ box }) => diagonal(box)).sort((a, b) => a - b)[count >> 1];
    const scale = usual / (diagonal(bind.box) * bind.size);
    if (!(scale > 0 && Number.isFinite(scale))) return bind;
    const size = bind.size * (Math.max(scale, 1 / scale) > OTHER_SCALE ? scale : 1);
    const path = new Box3().setFromPoints(frames.map(({ anchor }) => anchor)).getSize(new Vector3());
    const follows = new Vector3(...[...path.divide(TRAVEL)].map((way) => Number(way > size)));
    const all = new Box3();
    for (const { box, anchor } of frames) all.union(box.translate(anchor.multiply(follows).negate()));
    if (!startsFromBind(source)) return placed(turn, size, follows, all);
    return { ...bind, box: onStage(all, bind.origin, bind.size) };
  }

  /** One turn for all clips, so that a swimmer still lies and a fall still falls. It keeps the file's floor level. */
  private turnOfClips(): Matrix4 {
    const { anchor, character } = this;
    if (anchor === null) return this.bind.turn;
    if (this.clipTurn) return this.clipTurn;
    const pose = new Pose(character.data);
    const fromStage = pose.jointWorld(anchor).clone().invert().multiply(this.bind.turn.clone().invert());
    const own = character.data.clips.filter((clip) => !clip.isTest).slice(0, VOTING_CLIPS);
    const starts = ["stored" as const, ...own].map((source) => {
      const toWorld = pose.choose(source).update().jointWorld(anchor).clone().multiply(fromStage);
      return {
        up: new Vector3(0, 1, 0).transformDirection(toWorld),
        forward: new Vector3(0, 0, 1).transformDirection(toWorld),
      };
    });
    const ups = starts.map(({ up }) => nearestAxis(up));
    // glTF's up holds if the body ever stands along it.
    const up = ups.find((axis) => axis.y > 0) ?? ups[0];
    const forward = new Vector3();
    for (const [place, start] of starts.entries()) if (ups[place] === up) forward.add(start.forward);
    const level = AXES.filter((axis) => axis.dot(up) === 0);
    this.clipTurn = turnOf(up, nearestAxis(forward, level));
    return this.clipTurn;
  }
}

function onStage(box: Box3, origin: Vector3, size: number): Box3 {
  return new Box3(...[box.min, box.max].map((corner) => corner.clone().sub(origin).divideScalar(size)));
}

/** Stands a box of the turned world on the origin. */
function placed(turn: Matrix4, size: number, follows: Vector3, box: Box3): Placement {
  const origin = box.getCenter(new Vector3()).setY(box.min.y);
  return { turn, size, origin, follows, box: onStage(box, origin, size) };
}
