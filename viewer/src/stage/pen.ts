// Flat shapes with a dark outline, in pixels.

import type { Vector2 } from "three";
import { OUTLINE } from "./colours.ts";

export class Pen {
  constructor(readonly context: CanvasRenderingContext2D) {}

  dot(centre: Vector2, radius: number, colour: string): void {
    this.circlePath(centre, radius);
    this.fill(colour);
  }

  circle(centre: Vector2, radius: number, colour: string, width: number): void {
    this.circlePath(centre, radius);
    this.stroke(colour, width);
  }

  line(points: Vector2[], colour: string, width: number, opacity = 1): void {
    this.path(points);
    this.context.globalAlpha = opacity;
    this.stroke(colour, width);
    this.context.globalAlpha = 1;
  }

  polygon(points: Vector2[], colour: string, opacity: number): void {
    this.path(points);
    this.context.closePath();
    this.context.globalAlpha = opacity;
    this.fill(colour);
    this.context.globalAlpha = 1;
  }

  text(text: string, { x, y }: Vector2, colour: string): void {
    const font = "600 13px system-ui, sans-serif";
    Object.assign(this.context, { font, strokeStyle: OUTLINE, lineWidth: 4, lineJoin: "round", fillStyle: colour });
    this.context.strokeText(text, x, y);
    this.context.fillText(text, x, y);
  }

  private circlePath({ x, y }: Vector2, radius: number): void {
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
  }

  private path(points: Vector2[]): void {
    this.context.beginPath();
    for (const { x, y } of points) this.context.lineTo(x, y);
  }

  private fill(colour: string): void {
    Object.assign(this.context, { strokeStyle: OUTLINE, lineWidth: 2.5, lineJoin: "round", fillStyle: colour });
    this.context.stroke();
    this.context.fill();
  }

  private stroke(colour: string, width: number): void {
    Object.assign(this.context, { strokeStyle: OUTLINE, lineWidth: width + 2, lineJoin: "round" }).stroke();
    Object.assign(this.context, { strokeStyle: colour, lineWidth: width }).stroke();
  }
}

/** How far a pixel is from the line between two others. */
export function distanceToLine(pixel: Vector2, from: Vector2, to: Vector2): number {
  const way = to.clone().sub(from);
  const share = Math.min(1, Math.max(0, pixel.clone().sub(from).dot(way) / (way.lengthSq() || 1)));
  return from.clone().addScaledVector(way, share).distanceTo(pixel);
}
