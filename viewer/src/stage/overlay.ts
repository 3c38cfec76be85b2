// What is drawn flat over the picture: the skeleton, the rings, a finding's marks, the picked vertex and the brush.

import { Vector3 } from "three";
import { make } from "../dom.ts";
import type { Hit } from "../model/hits.ts";
import type { State } from "../state.ts";
import * as colours from "./colours.ts";
import { placesOf } from "./marks.ts";
import { Pen } from "./pen.ts";
import { Rings } from "./rings.ts";
import { SkeletonView } from "./skeleton.ts";
import type { Viewport } from "./viewport.ts";

const BRUSH_SEGMENTS = 40;
/** More marks than this are drawn small. */
const FEW_MARKS = 100;

export class Overlay {
  readonly canvas = make("canvas", { id: "overlay" });
  readonly skeleton: SkeletonView;
  readonly rings: Rings;
  /** Where the brush is over the surface. */
  brushed: Hit | null = null;

  constructor(
    private readonly viewport: Viewport,
    private readonly state: State,
  ) {
    this.skeleton = new SkeletonView(viewport, state);
    this.rings = new Rings(viewport, state);
  }

  draw(brushRadius: number): void {
    const { canvas, state } = this;
    const { width, height } = this.viewport;
    const context = canvas.getContext("2d");
    if (!context) return;
    const wanted = [canvas.clientWidth, height].map((side) => Math.floor(side * devicePixelRatio));
    if (canvas.width !== wanted[0] || canvas.height !== wanted[1]) [canvas.width, canvas.height] = wanted;
    context.clearRect(0, 0, canvas.width, canvas.height);
    const pen = new Pen(context);
    for (const figure of state.data.figures.keys()) {
      context.save();
      context.scale(devicePixelRatio, devicePixelRatio);
      context.translate(figure * width, 0);
      context.beginPath();
      context.rect(0, 0, width, height);
      context.clip();
      this.skeleton.draw(pen);
      this.rings.draw(pen);
      this.drawMarks(pen, figure);
      if (this.brushed && state.mode === "brush") this.drawBrush(pen, this.brushed, brushRadius);
      context.restore();
    }
  }

  private drawMarks(pen: Pen, figure: number): void {
    const { state, viewport } = this;
    const places = state.finding?.figure === figure ? placesOf(state.finding, state) : [];
    for (const pixel of places.map((place) => viewport.project(place))) {
      if (pixel) pen.dot(pixel, places.length > FEW_MARKS ? 1.8 : 3, colours.MARK);
    }
    const picked = state.vertex === null ? null : viewport.project(state.deformer.position(state.vertex, figure));
    if (picked) pen.circle(picked, 7, colours.HOVERED, 2);
  }

  private drawBrush(pen: Pen, { point, normal }: Hit, radius: number): void {
    const helper = Math.abs(normal.x) < 0.5 ? new Vector3(1, 0, 0) : new Vector3(0, 1, 0);
    const spoke = helper.cross(normal).setLength(radius);
    const rim = Array.from({ length: BRUSH_SEGMENTS + 1 }, (_, step) =>
      this.viewport.project(
        spoke
          .clone()
          .applyAxisAngle(normal, (2 * Math.PI * step) / BRUSH_SEGMENTS)
          .add(point),
      ),
    );
    pen.line(
      rim.filter((pixel) => pixel !== null),
      colours.HOVERED,
      1.5,
    );
  }
}
