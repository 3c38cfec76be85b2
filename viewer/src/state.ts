// What is on show, and all that the user has chosen. The stage and each panel listen to it, and not to each other.

import type { Quaternion, Vector3 } from "three";
import { type ClipData, type FindingData, NOTHING, type PageData, type WeightsData } from "./data.ts";
import { Character } from "./model/character.ts";
import { Markers } from "./model/markers.ts";
import { Player } from "./model/player.ts";
import { Pose, type Source } from "./model/pose.ts";
import { Deformer } from "./model/skinning.ts";
import { Springs } from "./model/springs.ts";
import { Staging } from "./model/staging.ts";

/** `pose` comes with every frame of a clip, `drag` with every move of a joint, and `markers` when that is over. */
export type Change = "load" | "weights" | "pose" | "choice" | "drag" | "markers";
export type View = "textured" | "weights" | "wireframe" | "difference";
/** What a drag does: it turns the picked joint, moves a joint, or paints. */
export type Mode = "pose" | "move" | "brush";

type Choices = Pick<
  State,
  | "mode"
  | "view"
  | "showsSkeleton"
  | "mirrorsMarkers"
  | "usesDualQuaternions"
  | "usesSprings"
  | "doubtful"
  | "vertex"
  | "finding"
>;

/** A pose by names, which holds for another fit of the character too. */
interface Moment {
  source: "bind" | "stored" | { name: string };
  time: number;
  isPlaying: boolean;
  turns: [string, Quaternion][];
}

/** A character, and all that is made anew for it. */
function unpack(data: PageData, earlier?: Staging) {
  const [character, pose] = [new Character(data), new Pose(data)];
  const [staging, springs] = [new Staging(character, earlier), new Springs(data, pose)];
  const player = new Player(pose, springs, staging.anchor === null ? null : data.joints[staging.anchor].node);
  return { character, pose, staging, springs, player, markers: new Markers(data) };
}

export class State {
  mode: Mode = "pose";
  view: View = "textured";
  joint: number | null = null;
  vertex: number | null = null;
  finding: FindingData | null = null;
  showsSkeleton = true;
  mirrorsMarkers = true;
  usesDualQuaternions = false;
  usesSprings = true;
  /** The names of joints. */
  doubtful: string[] = [];
  /** Submeshes. */
  readonly hidden = new Set<number>();

  private shown = unpack(NOTHING);
  private cachedDeformer: Deformer | null = null;
  /** Joints are moved in the bind pose. This is the pose to go back to. */
  private interrupted: Moment | null = null;
  private isFramePending = false;
  private readonly listeners: ((change: Change) => void)[] = [];

  get data(): PageData {
    return this.shown.character.data;
  }

  get character(): Character {
    return this.shown.character;
  }

  get pose(): Pose {
    return this.shown.pose;
  }

  get staging(): Staging {
    return this.shown.staging;
  }

  get markers(): Markers {
    return this.shown.markers;
  }

  get isPlaying(): boolean {
    return this.shown.player.isPlaying;
  }

  /** Whether any spring is left for the viewer to swing. */
  get hasFreeSprings(): boolean {
    return !this.shown.springs.isEmpty;
  }

  get deformer(): Deformer {
    this.cachedDeformer ??= new Deformer(this.character, this.pose, this.usesDualQuaternions);
    return this.cachedDeformer;
  }

  listen(listener: (change: Change) => void): void {
    this.listeners.push(listener);
  }

  /** Listens, and starts as if the character had just been loaded. */
  follow(listener: (change: Change) => void): void {
    this.listen(listener);
    listener("load");
  }

  changed(change: Change): void {
    if (change === "load" || change === "pose") {
      this.pose.update();
      this.shown.springs.apply(false);
      this.staging.follow(this.pose);
    }
    if (change === "load" || change === "pose" || change === "weights") this.cachedDeformer = null;
    for (const listener of this.listeners) listener(change);
    if (this.shown.player.isRunning && !this.isFramePending) this.requestFrame();
  }

  load(data: PageData, keepsChoices: boolean): void {
    const [before, moment] = [this.data, this.moment()];
    const hidden = new Set([...this.hidden].map((submesh) => before.mesh.submeshes[submesh].name));
    this.shown = unpack(data, keepsChoices ? this.staging : undefined);
    this.shown.player.usesSprings = this.usesSprings;
    this.joint = keepsChoices && this.joint !== null ? this.jointNamed(before.joints[this.joint].name) : null;
    [this.vertex, this.finding] = [null, null];
    this.hidden.clear();
    if (keepsChoices) {
      for (const [submesh, { name }] of data.mesh.submeshes.entries()) if (hidden.has(name)) this.hidden.add(submesh);
      this.resume(moment);
    } else {
      [this.view, this.interrupted] = [data.differences === null ? "textured" : "difference", null];
      this.choose("bind");
    }
    this.changed("load");
  }

  setWeights(weights: WeightsData): void {
    this.character.setWeights(weights);
    this.changed("weights");
  }

  set(choices: Partial<Choices>): void {
    const [wasMoving, { usesSprings, usesDualQuaternions }] = [this.mode === "move", this];
    Object.assign(this, choices);
    const isMoving = this.mode === "move";
    if (isMoving && !wasMoving) {
      [this.interrupted, this.finding] = [this.moment(), null];
      this.resume({ source: "bind", time: 0, isPlaying: false, turns: [] });
    } else if (wasMoving && !isMoving && this.interrupted) {
      this.resume(this.interrupted);
    }
    if (usesSprings !== this.usesSprings) this.shown.player.still();
    this.shown.player.usesSprings = this.usesSprings;
    const isSame = usesSprings === this.usesSprings && usesDualQuaternions === this.usesDualQuaternions;
    if (isMoving !== wasMoving || !isSame) this.changed("pose");
    this.changed("choice");
  }

  pickJoint(joint: number | null): void {
    this.joint = joint;
    if (joint !== null && this.view === "textured" && this.mode !== "move") this.view = "weights";
    this.changed("choice");
  }

  hide(submesh: number, isHidden: boolean): void {
    if (isHidden) this.hidden.add(submesh);
    else this.hidden.delete(submesh);
    this.changed("choice");
  }

  /** A clip that is playing goes on with the new one. */
  show(source: Source, time?: number): void {
    if (this.mode === "move" && source !== "bind") this.mode = "pose";
    this.choose(source, time);
    this.changed("pose");
    this.changed("choice");
  }

  /** In a still pose it starts the file's first clip, or else the first test pose. */
  play(): void {
    if (this.mode === "move") this.set({ mode: "pose" });
    const moving = this.data.clips.filter((clip) => clip.duration > 0);
    const first = moving.find((clip) => !clip.isTest) ?? moving[0];
    if (!this.pose.duration && first) this.show(first, 0);
    this.shown.player.isPlaying = this.pose.duration > 0;
    this.changed("choice");
  }

  pause(): void {
    this.shown.player.isPlaying = false;
    this.changed("choice");
  }

  togglePlaying(): void {
    if (this.isPlaying) this.pause();
    else this.play();
  }

  turn(joint: number, rotation: Quaternion): void {
    this.pose.turns.set(joint, rotation);
    this.shown.player.stir();
    this.changed("pose");
  }

  clearTurns(): void {
    this.pose.turns.clear();
    this.shown.player.still();
    this.changed("pose");
  }

  moveMarker(joint: number, to: Vector3): void {
    this.markers.move(joint, to, this.mirrorsMarkers);
    this.changed("drag");
  }

  jointNamed(name: string): number | null {
    const joint = this.data.joints.findIndex((own) => own.name === name);
    return joint < 0 ? null : joint;
  }

  clipNamed(name: string): ClipData | null {
    return this.data.clips.findLast((clip) => clip.name === name) ?? null;
  }

  jointPosition(joint: number): Vector3 {
    return this.mode === "move" ? this.markers.position(joint) : this.pose.jointPosition(joint);
  }

  influences(vertex: number): [number, number][] {
    return this.character.influences(vertex);
  }

  posedPositions(): Float32Array {
    return this.deformer.allPositions();
  }

  private choose(source: Source, time?: number): void {
    const { pose, staging, player } = this.shown;
    if (source !== pose.source) {
      pose.choose(source);
      staging.choose(source);
    }
    pose.time = Math.min(time ?? pose.time, pose.duration);
    player.isPlaying &&= pose.duration > 0;
    player.still();
  }

  private moment(): Moment {
    const { source, time, turns } = this.pose;
    const named = [...turns].map(([joint, turn]): [string, Quaternion] => [this.data.joints[joint].name, turn]);
    return { source, time, isPlaying: this.isPlaying, turns: named };
  }

  private resume({ source, time, isPlaying, turns }: Moment): void {
    const own = typeof source === "string" ? source : this.clipNamed(source.name);
    this.shown.player.isPlaying = isPlaying;
    this.choose(own ?? "bind", time);
    this.pose.turns.clear();
    for (const [name, turn] of turns) {
      const joint = this.jointNamed(name);
      if (joint !== null) this.pose.turns.set(joint, turn);
    }
  }

  private requestFrame(): void {
    const before = performance.now();
    this.isFramePending = true;
    requestAnimationFrame(() => {
      const { player } = this.shown;
      this.isFramePending = false;
      if (!player.isRunning) return;
      const passed = (performance.now() - before) / 1000;
      // Asking first counts the time that this frame takes.
      this.requestFrame();
      player.advance(passed);
      this.changed("pose");
    });
  }
}
