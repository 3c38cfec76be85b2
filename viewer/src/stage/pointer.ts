// What the pointer does in the picture: picking, turning a joint, moving one, and painting.

import { Plane, type Vector2, Vector3 } from "three";
import type { Hit } from "../model/hits.ts";
import type { State } from "../state.ts";
import type { Overlay } from "./overlay.ts";
import type { Viewport } from "./viewport.ts";

/** A press that moves less than this is a click. */
const CLICK_PIXELS = 4;

/** What a drag on the surface does while the mode is `brush`. */
export interface Brush {
  /** In the file's units. */
  radius: number;
  down(hit: Hit, event: PointerEvent): void;
  move(hit: Hit, event: PointerEvent): void;
  up(): void;
}

interface Drag {
  move(to: Vector2, event: PointerEvent): void;
  end?(hasMoved: boolean): void;
  /** Whether it takes the press even if that turns out to be a click. */
  takesClick?: boolean;
}

interface Press {
  start: Vector2;
  figure: number;
  hasMoved: boolean;
  /** Without it, the press orbits. */
  drag: Drag | null;
}

export class Pointer {
  brush: Brush | null = null;
  private press: Press | null = null;

  constructor(
    private readonly viewport: Viewport,
    private readonly overlay: Overlay,
    private readonly state: State,
    private readonly redraw: () => void,
  ) {
    const { canvas } = viewport;
    // Capturing comes before the orbit controls, which must stay out of a drag.
    canvas.addEventListener("pointerdown", (event) => this.down(event), { capture: true });
    canvas.addEventListener("pointermove", (event) => this.move(event));
    canvas.addEventListener("pointerup", (event) => this.up(event));
    canvas.addEventListener("pointercancel", (event) => this.up(event));
    canvas.addEventListener("pointerleave", () => this.hover(null, 0));
    state.listen((change) => {
      if (change === "load") overlay.skeleton.hovered = null;
    });
  }

  pickVertex(pixel: Vector2, figure: number): void {
    const vertex = this.viewport.hit(pixel, figure)?.vertex ?? null;
    this.state.set({ vertex });
  }

  private down(event: PointerEvent): void {
    if (event.button !== 0 || !event.isPrimary) return;
    const { viewport } = this;
    // A field that is being typed in must be done with before another joint is picked.
    viewport.canvas.focus({ preventScroll: true, focusVisible: false });
    const figure = viewport.figureAt(event);
    const start = viewport.pixelAt(event, figure);
    const drag = this.grab(start, figure, event);
    this.press = { start, figure, hasMoved: false, drag };
    viewport.camera.orbit.enabled = !drag;
    viewport.canvas.setPointerCapture(event.pointerId);
  }

  private move(event: PointerEvent): void {
    if (!event.isPrimary) return;
    const { press, viewport } = this;
    const figure = press?.figure ?? viewport.figureAt(event);
    const pixel = viewport.pixelAt(event, figure);
    if (!press) {
      this.hover(event.buttons ? null : pixel, figure);
      return;
    }
    press.hasMoved ||= pixel.distanceTo(press.start) > CLICK_PIXELS;
    if (press.hasMoved) press.drag?.move(pixel, event);
  }

  private up(event: PointerEvent): void {
    const { press, state } = this;
    if (!press || !event.isPrimary) return;
    this.press = null;
    this.viewport.camera.orbit.enabled = true;
    press.drag?.end?.(press.hasMoved);
    if (press.hasMoved || press.drag?.takesClick || event.type === "pointercancel") return;
    const joint = this.overlay.skeleton.jointAt(press.start);
    if (joint !== null) {
      state.set({ finding: null });
      state.pickJoint(joint);
    } else if (state.mode === "pose") {
      this.pickVertex(press.start, press.figure);
    } else if (state.mode === "brush") {
      const hit = this.viewport.hit(press.start, press.figure);
      const heaviest = hit && state.influences(hit.vertex).at(0);
      if (heaviest) state.pickJoint(heaviest[0]);
    }
  }

  private hover(pixel: Vector2 | null, figure: number): void {
    const { overlay, state } = this;
    const { skeleton, rings } = overlay;
    const before = [rings.hovered, skeleton.hovered, overlay.brushed];
    const paints = state.mode === "brush";
    rings.hovered = pixel && rings.ringAt(pixel);
    skeleton.hovered =
      pixel && rings.hovered === null && !paints ? skeleton.jointAt(pixel, state.mode === "move") : null;
    overlay.brushed = pixel && paints ? this.viewport.hit(pixel, figure) : null;
    const grabs = rings.hovered !== null || (skeleton.hovered !== null && state.mode === "move");
    const cursor = overlay.brushed ? "crosshair" : grabs ? "grab" : skeleton.hovered === null ? "" : "pointer";
    this.viewport.canvas.style.cursor = cursor;
    if ([rings.hovered, skeleton.hovered, overlay.brushed].some((now, at) => now !== before[at])) this.redraw();
  }

  private grab(pixel: Vector2, figure: number, event: PointerEvent): Drag | null {
    if (this.state.mode === "move") return this.grabJoint(pixel);
    if (this.state.mode === "brush")
      return event.ctrlKey || event.metaKey ? null : this.startStroke(pixel, figure, event);
    const move = this.overlay.rings.grab(pixel);
    return move && { move };
  }

  /** A joint slides in the plane that faces the camera. */
  private grabJoint(pixel: Vector2): Drag | null {
    const { state, viewport } = this;
    const joint = this.overlay.skeleton.jointAt(pixel, true);
    if (joint === null) return null;
    state.pickJoint(joint);
    const { name } = state.data.joints[joint];
    const start = state.jointPosition(joint);
    const plane = new Plane().setFromNormalAndCoplanarPoint(viewport.forward, start);
    const onPlane = (at: Vector2) => viewport.ray(at).intersectPlane(plane, new Vector3()) ?? start.clone();
    const grip = start.clone().sub(onPlane(pixel));
    return {
      move(to) {
        // A new fit may arrive in the middle of a drag.
        const own = state.jointNamed(name);
        if (own !== null) state.moveMarker(own, onPlane(to).add(grip));
      },
      end: (hasMoved) => hasMoved && state.changed("markers"),
      takesClick: true,
    };
  }

  private startStroke(pixel: Vector2, figure: number, event: PointerEvent): Drag | null {
    const { brush, viewport, overlay } = this;
    const first = brush && viewport.hit(pixel, figure);
    if (!first) return null;
    this.state.pause();
    brush.down(first, event);
    const move = (to: Vector2, next: PointerEvent) => {
      overlay.brushed = viewport.hit(to, figure);
      if (overlay.brushed) brush.move(overlay.brushed, next);
      this.redraw();
    };
    return { move, end: () => brush.up(), takesClick: true };
  }
}
