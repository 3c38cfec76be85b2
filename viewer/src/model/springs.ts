// Hair and cloth that swing: the Verlet step and the colliders of VRM's specification, VRMC_springBone 1.0.

import { Line3, Matrix4, Quaternion, Vector3 } from "three";
import type { PageData, SpringData, SpringJointData } from "../data.ts";
import type { Pose } from "./pose.ts";

/** The drag is a share for each step, so the length of a step is part of how a spring moves. */
export const STEP_SECONDS = 1 / 60;
const WORLD = new Matrix4();

interface Swinger {
  spring: SpringData;
  settings: SpringJointData;
  /** Where its tail is and was a step ago, in the space of the spring's centre. Null at rest. */
  tails: [Vector3, Vector3] | null;
  /** From its rest, in its own axes. */
  swing: Quaternion;
}

export class Springs {
  /** By node. */
  private swingers = new Map<number, Swinger>();
  /** The nodes that swing and all below them, parents first. */
  private moved: number[] = [];

  constructor(
    private readonly data: PageData,
    private readonly pose: Pose,
  ) {}

  get isEmpty(): boolean {
    return !this.swingers.size;
  }

  /** Stills them. A spring that the clip moves already is left to the clip. */
  reset(): void {
    const free = this.data.springs.filter(({ joints }) => !joints.some(({ node }) => this.pose.turnedNodes.has(node)));
    const ofSpring = (spring: SpringData) =>
      spring.joints.map(
        (settings) => [settings.node, { spring, settings, tails: null, swing: new Quaternion() }] as const,
      );
    this.swingers = new Map<number, Swinger>(free.flatMap(ofSpring));
    const moved = new Set<number | null>();
    this.data.nodes.forEach(({ parent }, node) => {
      if (this.swingers.has(node) || moved.has(parent)) moved.add(node);
    });
    this.moved = [...moved].filter((node) => node !== null);
  }

  /** Adds the swings to a pose that has just been updated, after one more step if `steps`. */
  apply(steps: boolean): void {
    const turn = new Matrix4();
    for (const node of this.moved) {
      const swinger = this.swingers.get(node);
      this.pose.place(node);
      if (!swinger) continue;
      if (steps) this.step(swinger, this.pose.worlds[node]);
      this.pose.worlds[node].multiply(turn.makeRotationFromQuaternion(swinger.swing));
    }
  }

  /** Lets `jump` change the pose at a stroke, as the end of a loop does, and takes the tails along with the `anchor` node. */
  carryOver(anchor: number, jump: () => void): void {
    const change = (matrixOf: (centre: Matrix4) => Matrix4) => {
      for (const { spring, tails } of this.swingers.values()) {
        for (const tail of tails ?? []) tail.applyMatrix4(matrixOf(this.centreOf(spring)));
      }
    };
    change((centre) => this.pose.worlds[anchor].clone().invert().multiply(centre));
    jump();
    change((centre) => centre.clone().invert().multiply(this.pose.worlds[anchor]));
  }

  private centreOf({ centre }: SpringData): Matrix4 {
    return centre === null ? WORLD : this.pose.worlds[centre];
  }

  /** `rest` is the joint's place in the world if it did not swing. */
  private step(swinger: Swinger, rest: Matrix4): void {
    const { spring, settings } = swinger;
    const centre = this.centreOf(spring);
    const toCentre = centre.clone().invert();
    const head = new Vector3().setFromMatrixPosition(rest);
    const restTail = new Vector3(...settings.tail).applyMatrix4(rest);
    const length = restTail.distanceTo(head);
    const still = restTail.clone().applyMatrix4(toCentre);
    const [now, before] = swinger.tails ?? [still, still];

    const tail = now
      .clone()
      .lerp(before, settings.drag - 1)
      .applyMatrix4(centre);
    tail.addScaledVector(restTail.sub(head).normalize(), settings.stiffness * STEP_SECONDS);
    tail.addScaledVector(new Vector3(...settings.gravity), STEP_SECONDS);
    tail.sub(head).setLength(length).add(head);
    const [core, nearest] = [new Line3(), new Vector3()];
    for (const { node, ends, radius } of spring.colliders) {
      core.start.fromArray(ends[0]);
      core.end.fromArray(ends[1]);
      core.applyMatrix4(this.pose.worlds[node]);
      if (core.distanceSq() > 0) core.closestPointToPoint(tail, true, nearest);
      else nearest.copy(core.start);
      const room = radius + settings.radius;
      if (tail.distanceTo(nearest) < room)
        tail.sub(nearest).setLength(room).add(nearest).sub(head).setLength(length).add(head);
    }

    const way = tail.clone().applyMatrix4(rest.clone().invert()).normalize();
    // A joint that a clip scales to nothing has no direction.
    const isSound = way.lengthSq() > 0;
    swinger.tails = isSound ? [tail.applyMatrix4(toCentre), now] : null;
    if (isSound) swinger.swing.setFromUnitVectors(new Vector3(...settings.tail).normalize(), way);
  }
}
