// The camera: orbiting by pointer and by key, straight views, framing, and flying to a place. It knows only the stage,
// where the character is one unit large.

import { type Box3, MathUtils, PerspectiveCamera, Quaternion, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

export type Side = "front" | "side" | "top";

/** In degrees. A straight view is all but orthographic, so that a joint that is dragged keeps its depth. */
const [FIELD_OF_VIEW, FLAT_FIELD_OF_VIEW] = [28, 1];
const SIDES = { front: new Vector3(0, 0, 1), side: new Vector3(1, 0, 0), top: new Vector3(0, 1, 1e-4).normalize() };
const FIRST_VIEW = new Vector3(0.35, 0.14, 1).normalize();
/** The bars above and below the character take this many pixels each. */
const BAR_PIXELS = 52;
const MARGIN = 1.04;
/** The least and the most that half the picture's height may show. */
const SPANS = [0.002, 15];
const DEPTH = 30;
const FLIGHT_MILLISECONDS = 400;
const KEY_TURN = MathUtils.degToRad(10);
const KEY_PAN_PIXELS = 30;
const KEY_ZOOM = 0.85;

export class Camera {
  readonly lens = new PerspectiveCamera(FIELD_OF_VIEW);
  readonly orbit: OrbitControls;
  /** Whether it shows the whole character as it was framed, and so should go on doing that. */
  isFramed = true;
  /** The straight view that it has, if any. */
  side: Side | null = null;
  private flight = 0;

  constructor(private readonly canvas: HTMLCanvasElement) {
    this.orbit = new OrbitControls(this.lens, canvas);
    this.orbit.zoomToCursor = true;
    this.reset();
    this.orbit.addEventListener("start", () => cancelAnimationFrame(this.flight));
    this.orbit.addEventListener("change", () => {
      this.isFramed = false;
      if (!this.side || this.toward.distanceTo(SIDES[this.side]) < 1e-3) return;
      this.side = null;
      this.place(this.orbit.target, this.toward, this.span);
    });
  }

  /** Half the height that the picture shows, at the distance of its target. */
  get span(): number {
    return this.orbit.getDistance() * this.slope;
  }

  /** From the target to the camera. */
  get toward(): Vector3 {
    return this.lens.position.clone().sub(this.orbit.target).normalize();
  }

  private get slope(): number {
    return Math.tan(MathUtils.degToRad(this.lens.fov / 2));
  }

  reset(): void {
    this.side = null;
    this.place(new Vector3(0, 0.5, 0), FIRST_VIEW, 1);
  }

  prepare(aspect: number): void {
    const distance = this.orbit.getDistance();
    Object.assign(this.lens, { aspect, near: Math.max(distance / 50, distance - DEPTH), far: distance + DEPTH });
    this.lens.updateProjectionMatrix();
    this.lens.updateMatrixWorld();
  }

  look(side: Side, box: Box3): void {
    const { isFramed, span } = this;
    this.side = side;
    this.place(this.orbit.target, SIDES[side], span);
    if (isFramed) this.frame(box);
  }

  frame(box: Box3): void {
    const half = box.getSize(new Vector3()).multiplyScalar(0.5);
    const toLens = this.lens.quaternion.clone().invert();
    const free = Math.max(0.6, 1 - (2 * BAR_PIXELS) / (this.canvas.clientHeight || 1));
    let span = SPANS[0];
    for (let corner = 0; corner < 8; corner++) {
      const signs = new Vector3(...[1, 2, 4].map((bit) => (corner & bit ? 1 : -1)));
      const { x, y, z } = signs.multiply(half).applyQuaternion(toLens);
      // A body seldom fills the near corners of its box, so they get half of the room that perspective asks for.
      span = Math.max(
        span,
        MARGIN * Math.max(Math.abs(x) / this.lens.aspect, Math.abs(y) / free) + (z * this.slope) / 2,
      );
    }
    cancelAnimationFrame(this.flight);
    this.place(box.getCenter(new Vector3()), this.toward, span);
    this.isFramed = true;
  }

  flyTo(place: Vector3, span: number, toward = this.toward): void {
    const [from, start] = [
      { place: this.orbit.target.clone(), span: this.span, toward: this.toward },
      performance.now(),
    ];
    const turn = new Quaternion().setFromUnitVectors(from.toward, toward);
    const isInstant = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const step = () => {
      const share = isInstant ? 1 : MathUtils.smoothstep(performance.now() - start, 0, FLIGHT_MILLISECONDS);
      const way = from.toward.clone().applyQuaternion(new Quaternion().slerp(turn, share));
      this.place(from.place.clone().lerp(place, share), way, MathUtils.lerp(from.span, span, share));
      if (share < 1) this.flight = requestAnimationFrame(step);
    };
    cancelAnimationFrame(this.flight);
    step();
    this.isFramed = false;
  }

  /** Whether the key is one that moves the camera. */
  press({ key, shiftKey }: KeyboardEvent): boolean {
    const across = Number(key === "ArrowLeft") - Number(key === "ArrowRight");
    const up = Number(key === "ArrowUp") - Number(key === "ArrowDown");
    if ((across || up) && shiftKey) this.orbit.pan(across * KEY_PAN_PIXELS, up * KEY_PAN_PIXELS);
    else if (across) this.orbit.rotateLeft(across * KEY_TURN);
    else if (up) this.orbit.rotateUp(up * KEY_TURN);
    else if (key === "+" || key === "=") this.orbit.dollyIn(KEY_ZOOM);
    else if (key === "-") this.orbit.dollyOut(KEY_ZOOM);
    else return false;
    return true;
  }

  private place(target: Vector3, toward: Vector3, span: number): void {
    this.lens.fov = this.side ? FLAT_FIELD_OF_VIEW : FIELD_OF_VIEW;
    [this.orbit.minDistance, this.orbit.maxDistance] = SPANS.map((limit) => limit / this.slope);
    this.lens.position.copy(target).addScaledVector(toward, span / this.slope);
    this.orbit.target.copy(target);
    this.orbit.update();
  }
}
