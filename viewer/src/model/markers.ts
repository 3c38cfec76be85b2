// The joints that the user has moved, and the file that `autorig rig --markers` reads.

import { Matrix4, Vector3 } from "three";
import type { PageData, Point } from "../data.ts";
import { Pose } from "./pose.ts";

export class Markers {
  /** In the world on show. */
  readonly moved = new Map<number, Vector3>();
  private readonly bind: Pose;

  constructor(private readonly data: PageData) {
    this.bind = new Pose(data);
  }

  position(joint: number): Vector3 {
    return this.moved.get(joint)?.clone() ?? this.bind.jointPosition(joint);
  }

  /** When mirrored, a joint's partner moves likewise, and a joint without one keeps its distance from the middle. */
  move(joint: number, to: Vector3, isMirrored: boolean): void {
    const { mirror } = this.data.joints[joint];
    const normal = isMirrored && this.data.mirrorNormal ? new Vector3(...this.data.mirrorNormal) : null;
    const shift = to.clone().sub(this.position(joint));
    const keepsToMiddle = normal && mirror === null;
    this.moved.set(joint, keepsToMiddle ? this.position(joint).add(shift.projectOnPlane(normal)) : to);
    // A partner that stays is pinned too, because `rig` mirrors a pin onto a partner that has none.
    if (mirror !== null)
      this.moved.set(mirror, this.position(mirror).add(normal ? shift.reflect(normal) : new Vector3()));
  }

  /** The earlier pins and the moved joints, in the world and the pose of the mesh that was rigged. */
  pins(): [string, Point][] {
    const pins = new Map(this.data.markers.pins);
    for (const [joint, position] of [...this.moved].sort(([a], [b]) => a - b)) {
      const { name, toInput } = this.data.joints[joint];
      const inInput = toInput ? position.clone().applyMatrix4(new Matrix4().fromArray(toInput)) : position;
      pins.set(name, [...inInput].map((value) => Number(value.toPrecision(7))) as Point);
    }
    return [...pins];
  }

  /** The joints that are not listed are fitted again around those that are. */
  toToml(): string {
    const float = (value: number) => (/[.e]/.test(`${value}`) ? `${value}` : `${value}.0`);
    // A JSON string is a TOML string too, except that TOML forbids a bare DEL.
    const key = (name: string) => JSON.stringify(name).replaceAll("\x7f", "\\u007f");
    const lines = this.pins().map(([name, at]) => `${key(name)} = [${at.map(float).join(", ")}]\n`);
    return `${this.data.markers.rest}\n[joints]\n${lines.join("")}`;
  }
}
