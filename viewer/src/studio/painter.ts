// Gathers a stroke's points. The program paints: while the stroke grows it tries it out, and at its end it keeps it.

import type { Vector3 } from "three";
import type { Brush, Hit } from "../stage/stage.ts";
import type { Drawn } from "./protocol.ts";
import type { Studio } from "./studio.ts";

/** How far apart the points lie, in radii. The brush is whole out to half a radius. */
const SPACING = 0.35;
/** A gap that is still too wide at this many pixels is a jump to another part of the body. */
const FINEST_PIXELS = 2;

interface Sample {
  clientX: number;
  clientY: number;
  place: Vector3;
}

export class Painter implements Brush {
  private stroke: { settings: Omit<Drawn, "points" | "isFinished">; points: Vector3[]; last: Sample } | null = null;
  private isTrying = false;

  constructor(private readonly studio: Studio) {}

  get radius(): number {
    const [min, max] = this.studio.stage.state.data.bounds;
    return (Math.hypot(...max.map((value, axis) => value - min[axis])) * this.studio.choices.size) / 100;
  }

  down(hit: Hit, { clientX, clientY }: PointerEvent): void {
    const { stage, choices } = this.studio;
    const { state } = stage;
    const { brush, mirrored } = choices;
    if (state.joint === null && brush !== "smooth") {
      state.pickJoint(state.influences(hit.vertex).at(0)?.[0] ?? null);
      return;
    }
    const { name, skin } = state.data.mesh.submeshes[hit.submesh];
    if (skin === null) {
      this.studio.say([`${name} has no weights to paint. Hide it under Meshes to reach what is behind it.`]);
      return;
    }
    const shown = state.data.mesh.submeshes.filter(({ skin }, submesh) => skin !== null && !state.hidden.has(submesh));
    const settings = {
      brush,
      mirrored,
      joint: state.joint === null ? "" : this.uniqueName(state.joint),
      value: choices.values[brush],
      radius: this.radius,
      locks: choices.locks.filter((name) => state.jointNamed(name) !== null),
      meshes: state.hidden.size ? shown.map(({ name }) => name) : [],
    };
    this.stroke = { settings, points: [hit.restPoint], last: { clientX, clientY, place: hit.restPoint } };
    this.tryOut();
  }

  move(hit: Hit, { clientX, clientY }: PointerEvent): void {
    const { stroke } = this;
    if (!stroke) return;
    const [count, next] = [stroke.points.length, { clientX, clientY, place: hit.restPoint }];
    const spacing = SPACING * stroke.settings.radius;
    for (const place of this.between(stroke.last, next, spacing)) {
      if (stroke.points.every((point) => point.distanceTo(place) >= spacing)) stroke.points.push(place);
    }
    stroke.last = next;
    if (stroke.points.length > count) this.tryOut();
  }

  up(): void {
    const paint = this.drawn(true);
    this.stroke = null;
    if (paint) this.studio.ask({ paint }).then(({ summary }) => summary.error && this.studio.recover());
  }

  /** The places on the surface along a quick move of the pointer, up to its end. */
  private between(from: Sample, to: Sample, spacing: number): Vector3[] {
    const pixels = Math.hypot(to.clientX - from.clientX, to.clientY - from.clientY);
    if (pixels < FINEST_PIXELS || from.place.distanceTo(to.place) <= spacing) return [to.place];
    const middle = { clientX: (from.clientX + to.clientX) / 2, clientY: (from.clientY + to.clientY) / 2 };
    const place = this.studio.stage.hit(middle)?.restPoint;
    if (!place) return [to.place];
    return [...this.between(from, { ...middle, place }, spacing), ...this.between({ ...middle, place }, to, spacing)];
  }

  /** One request at a time, and then another if the stroke has grown meanwhile. */
  private async tryOut(): Promise<void> {
    const paint = this.drawn(false);
    if (this.isTrying || !paint) return;
    this.isTrying = true;
    const { stroke } = this;
    const { summary } = await this.studio.ask({ paint });
    this.isTrying = false;
    const isUnseen = this.stroke !== stroke || this.stroke?.points.length !== paint.points.length;
    if (isUnseen && !summary.error) this.tryOut();
  }

  private drawn(isFinished: boolean): Drawn | null {
    const { stroke } = this;
    return stroke && { ...stroke.settings, points: stroke.points.map((point) => point.toArray()), isFinished };
  }

  /** Of joints with one name, the second is `NAME#2`. */
  private uniqueName(joint: number): string {
    const { joints } = this.studio.stage.state.data;
    const namesakes = joints.filter(({ name }) => name === joints[joint].name);
    return joints[joint].name + (namesakes.length > 1 ? `#${namesakes.indexOf(joints[joint]) + 1}` : "");
  }
}
