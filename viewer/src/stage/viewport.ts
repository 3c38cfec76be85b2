// From the file's world to pixels and back. Each figure has a viewport of its own, side by side under one camera.

import { type Ray, Raycaster, Vector2, Vector3 } from "three";
import { firstHit, type Hit } from "../model/hits.ts";
import type { State } from "../state.ts";
import type { Camera } from "./camera.ts";

export interface WindowPoint {
  clientX: number;
  clientY: number;
}

export class Viewport {
  width = 1;
  height = 1;

  constructor(
    readonly canvas: HTMLCanvasElement,
    readonly camera: Camera,
    private readonly state: State,
  ) {}

  /** To be called before drawing or picking, since the canvas and the camera may have changed. */
  measure(): void {
    this.width = (this.canvas.clientWidth || 1) / this.state.data.figures.length;
    this.height = this.canvas.clientHeight || 1;
    this.camera.prepare(this.width / this.height);
  }

  figureAt({ clientX }: WindowPoint): number {
    this.measure();
    const figure = Math.floor((clientX - this.canvas.getBoundingClientRect().left) / this.width);
    return Math.max(0, Math.min(figure, this.state.data.figures.length - 1));
  }

  /** From the top left of the figure's viewport. */
  pixelAt({ clientX, clientY }: WindowPoint, figure: number): Vector2 {
    const { left, top } = this.canvas.getBoundingClientRect();
    return new Vector2(clientX - left - figure * this.width, clientY - top);
  }

  /** Null behind the camera. */
  project(point: Vector3): Vector2 | null {
    const { x, y, z } = point.clone().applyMatrix4(this.state.staging.matrix).project(this.camera.lens);
    return Math.abs(z) < 1 ? new Vector2(((1 + x) * this.width) / 2, ((1 - y) * this.height) / 2) : null;
  }

  /** A direction of the file's world as the camera has it: X to the right, Y up and Z toward the viewer. */
  seen(way: Vector3): Vector3 {
    return way
      .clone()
      .transformDirection(this.state.staging.matrix)
      .transformDirection(this.camera.lens.matrixWorldInverse);
  }

  ray({ x, y }: Vector2): Ray {
    const caster = new Raycaster();
    caster.setFromCamera(new Vector2((2 * x) / this.width - 1, 1 - (2 * y) / this.height), this.camera.lens);
    return caster.ray.applyMatrix4(this.state.staging.inverse);
  }

  /** From the camera into the picture. */
  get forward(): Vector3 {
    return this.camera.lens.getWorldDirection(new Vector3()).transformDirection(this.state.staging.inverse);
  }

  hit(pixel: Vector2, figure: number): Hit | null {
    const { character, deformer, hidden } = this.state;
    return firstHit(character, deformer.allPositions(figure), this.ray(pixel), hidden);
  }
}
