// The character in an element, with the controls that lie over it. The viewer and the studio both show one.

import { Vector2, type Vector3 } from "three";
import type { FindingData, PageData } from "../data.ts";
import { button, make } from "../dom.ts";
import type { Hit } from "../model/hits.ts";
import { State } from "../state.ts";
import { Camera, type Side } from "./camera.ts";
import { captions, legend } from "./legend.ts";
import { visit } from "./marks.ts";
import { Overlay } from "./overlay.ts";
import { Picture } from "./picture.ts";
import { playbar } from "./playbar.ts";
import { type Brush, Pointer } from "./pointer.ts";
import { Images } from "./textures.ts";
import { toolbar } from "./toolbar.ts";
import { Viewport, type WindowPoint } from "./viewport.ts";

export type { Brush, Hit };

/** How much of the stage half the picture's height shows around a joint. */
const CLOSE_UP = 0.2;
const SIDE_KEYS: Record<string, Side | undefined> = { 1: "front", 3: "side", 7: "top" };
const NO_WEBGL =
  "This browser has no WebGL 2, so the mesh cannot be drawn. Turn on hardware acceleration, or have autorig preview draw a .png.";
const NO_TEXTURES = "This browser cannot decode some of the textures, so plain colours stand in for them.";

export class Stage {
  readonly state = new State();
  private readonly camera: Camera;
  private readonly viewport: Viewport;
  /** Without WebGL there is none, but the skeleton and the panels still work. */
  private readonly picture: Picture | null;
  private readonly overlay: Overlay;
  private readonly pointer: Pointer;
  private readonly message = make("span", {});
  private readonly notice = make("div", { id: "notice", role: "alert", hidden: true }, this.message);
  private loads = 0;
  /** Of the newest data that had any, until they are on show. */
  private decoding: Promise<Images> | null = null;
  /** The overlay is cheap, and is drawn with any change. */
  private pending: "overlay" | "all" | null = null;

  constructor(host: HTMLElement) {
    const { state } = this;
    const ariaLabel = "The character. Arrow keys orbit, plus and minus zoom, Enter inspects the vertex in the middle.";
    const canvas = make("canvas", { id: "picture", tabIndex: 0, ariaLabel });
    const context = canvas.getContext("webgl2", { antialias: true });
    this.camera = new Camera(canvas);
    this.viewport = new Viewport(canvas, this.camera, state);
    this.picture = context && new Picture(context, this.viewport, state);
    this.overlay = new Overlay(this.viewport, state);
    this.pointer = new Pointer(this.viewport, this.overlay, state, () => this.drawSoon("overlay"));
    this.notice.append(button("×", () => this.notify(null), { ariaLabel: "Dismiss" }));
    const above = make("div", { className: "above" }, toolbar(state, this), captions(state), this.notice);
    host.classList.add("stage");
    host.prepend(
      canvas,
      this.overlay.canvas,
      above,
      make("div", { className: "below" }, legend(state), playbar(state)),
    );

    let { source } = state.pose;
    state.listen((change) => {
      if (source !== state.pose.source && change !== "load") this.keepFramed();
      source = state.pose.source;
      this.drawSoon(change === "drag" ? "overlay" : "all");
    });
    this.camera.orbit.addEventListener("change", () => this.drawSoon());
    canvas.addEventListener("webglcontextrestored", () => this.drawSoon());
    document.addEventListener("keydown", (event) => {
      // While no control has the focus, the keys are the picture's.
      const isOurs = event.target === canvas || event.target === document.body;
      if (isOurs && !event.ctrlKey && !event.metaKey && !event.altKey && this.press(event)) event.preventDefault();
    });
    new ResizeObserver(() => this.keepFramed()).observe(canvas);
  }

  get brush(): Brush | null {
    return this.pointer.brush;
  }

  set brush(brush: Brush | null) {
    this.pointer.brush = brush;
  }

  /** With `keepView`, the camera stays, and so do the clip, the picked joint, the turns and the hidden meshes. */
  async load(data: PageData, { keepView = false } = {}): Promise<void> {
    const load = ++this.loads;
    if (data.mesh.images) this.decoding = Images.decode(data.mesh.images);
    const images = await this.decoding;
    if (load !== this.loads) return;
    this.decoding = null;
    this.state.load(data, keepView);
    this.picture?.load(images);
    if (!keepView) {
      this.camera.reset();
      this.frame();
    }
    const notices = [data.notice, !this.picture && NO_WEBGL, images?.areAllDecoded === false && NO_TEXTURES];
    if (!keepView || notices.some(Boolean)) this.notify(notices.filter(Boolean).join(" "));
  }

  notify(text: string | null): void {
    this.message.textContent = text;
    this.notice.hidden = !text;
  }

  /** Shows the whole character, through all of its clip. */
  frame(): void {
    this.viewport.measure();
    this.camera.frame(this.state.staging.box);
    this.drawSoon();
  }

  look(side: Side): void {
    this.camera.look(side, this.state.staging.box);
    this.drawSoon();
  }

  visit(finding: FindingData): void {
    visit(finding, this.state, this.camera);
  }

  hit(point: WindowPoint): Hit | null {
    const figure = this.viewport.figureAt(point);
    return this.viewport.hit(this.viewport.pixelAt(point, figure), figure);
  }

  /** Where a point of the file's world is in the window; not a number if it is behind the camera. */
  screenPosition(point: Vector3): { x: number; y: number } {
    this.viewport.measure();
    const { left, top } = this.viewport.canvas.getBoundingClientRect();
    const { x, y } = this.viewport.project(point) ?? { x: Number.NaN, y: Number.NaN };
    return { x: left + x, y: top + y };
  }

  private keepFramed(): void {
    if (this.camera.isFramed) this.frame();
    else this.drawSoon();
  }

  /** Whether the key does something. */
  private press(event: KeyboardEvent): boolean {
    const { state, viewport, camera } = this;
    const [key, { joint }] = [event.key.toLowerCase(), state];
    const side = SIDE_KEYS[key];
    viewport.measure();
    if (side) this.look(side);
    else if (key === "enter") this.pointer.pickVertex(new Vector2(viewport.width / 2, viewport.height / 2), 0);
    else if (key === " ") state.togglePlaying();
    else if (key === "escape") this.pickNothing();
    else if (key === "f" && joint !== null)
      camera.flyTo(state.jointPosition(joint).applyMatrix4(state.staging.matrix), CLOSE_UP);
    else if (key === "f" || key === "home") this.frame();
    else return camera.press(event);
    return true;
  }

  private pickNothing(): void {
    this.state.set({ vertex: null, finding: null });
    this.state.pickJoint(null);
  }

  private drawSoon(what: "overlay" | "all" = "all"): void {
    if (!this.pending) requestAnimationFrame(() => this.draw());
    if (this.pending !== "all") this.pending = what;
  }

  private draw(): void {
    const { pending } = this;
    this.pending = null;
    this.viewport.measure();
    if (pending === "all") this.picture?.draw();
    this.overlay.draw(this.brush?.radius ?? 0);
  }
}
