// The rings that turn the picked joint about its own axes. Sizes are in pixels.

import { Quaternion, Vector2, Vector3 } from "three";
import type { State } from "../state.ts";
import * as colours from "./colours.ts";
import { distanceToLine, type Pen } from "./pen.ts";
import type { Viewport } from "./viewport.ts";

const RADIUS = 58;
const REACH = 7;
const SEGMENTS = 48;
/** A ring whose axis is within this cosine of the line of sight is turned like a dial, and any other is rolled. */
const FACING = 0.5;

interface Ring {
  centre: Vector2;
  /** As the camera sees it. A positive turn is counter-clockwise about it. */
  axis: Vector3;
  /** The part that can be grabbed: all of a ring that faces the viewer, and else its near half. */
  arc: Vector2[];
}

export class Rings {
  hovered: number | null = null;

  constructor(
    private readonly viewport: Viewport,
    private readonly state: State,
  ) {}

  ringAt(pixel: Vector2): number | null {
    const distanceTo = ({ arc }: Ring) => Math.min(...arc.slice(1).map((to, at) => distanceToLine(pixel, arc[at], to)));
    const distances = this.rings().map(distanceTo);
    const least = Math.min(...distances);
    return least < REACH ? distances.indexOf(least) : null;
  }

  /** What dragging from this pixel does, if it is on a ring. */
  grab(start: Vector2): ((to: Vector2) => void) | null {
    const [index, { joint, pose }] = [this.ringAt(start), this.state];
    if (index === null || joint === null) return null;
    const { centre, axis } = this.rings()[index];
    const before = pose.turns.get(joint) ?? new Quaternion();
    // Pixels count downward, so angles in them are clockwise.
    const bearing = (pixel: Vector2) => -pixel.clone().sub(centre).angle();
    const rolling = new Vector2(axis.y, axis.x).normalize();
    return (to) => {
      const dialled = (bearing(to) - bearing(start)) * Math.sign(axis.z);
      const angle = Math.abs(axis.z) > FACING ? dialled : to.clone().sub(start).dot(rolling) / RADIUS;
      const turn = new Quaternion().setFromAxisAngle(new Vector3().setComponent(index, 1), angle);
      this.state.turn(joint, turn.premultiply(before));
    };
  }

  draw(pen: Pen): void {
    for (const [index, { arc }] of this.rings().entries()) {
      pen.line(arc, index === this.hovered ? colours.HOVERED : colours.AXES[index], 3.5);
    }
  }

  private rings(): Ring[] {
    const { joint, pose, mode, showsSkeleton, finding } = this.state;
    // They would hide a finding's marks.
    if (joint === null || mode !== "pose" || !showsSkeleton || finding) return [];
    const [world, centre] = [pose.jointWorld(joint), this.viewport.project(pose.jointPosition(joint))];
    if (!centre) return [];
    return [0, 1, 2].map((index) => {
      const axis = this.viewport.seen(new Vector3().setFromMatrixColumn(world, index));
      if (world.determinant() < 0) axis.negate();
      const isWhole = Math.abs(axis.z) > 0.9;
      const nearest = (isWhole ? new Vector3(1, 0, 0) : new Vector3(0, 0, 1)).projectOnPlane(axis).setLength(RADIUS);
      const arc = Array.from({ length: SEGMENTS + 1 }, (_, step) => {
        const { x, y } = nearest.clone().applyAxisAngle(axis, (step / SEGMENTS - 0.5) * Math.PI * (isWhole ? 2 : 1.1));
        return new Vector2(x, -y).add(centre);
      });
      return { centre, axis, arc };
    });
  }
}
