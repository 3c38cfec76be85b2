// What the user has chosen that is no part of the character. It outlives a reload.

import type { BrushKind, Format } from "./protocol.ts";

export type Step = "joints" | "paint" | "play" | "download";

export interface Choices {
  step: Step;
  mirrored: boolean;
  brush: BrushKind;
  /** The brush's radius, in percent of the character's size. */
  size: number;
  values: Record<BrushKind, number>;
  /** The names of joints. */
  locks: string[];
  picked: string | null;
  format: Format;
}

const KEY = `autorig-studio ${location.pathname}`;
const DEFAULTS: Choices = {
  step: "play",
  mirrored: true,
  brush: "add",
  size: 3,
  values: { add: 0.3, subtract: 0.3, set: 1, smooth: 1 },
  locks: [],
  picked: null,
  format: "glb",
};

// A browser that blocks storage throws. The choices then last as long as the page.
export function recalled(): Choices {
  try {
    return { ...DEFAULTS, ...JSON.parse(sessionStorage.getItem(KEY) ?? "{}") };
  } catch {
    return { ...DEFAULTS };
  }
}

export function remember(choices: Choices): void {
  try {
    sessionStorage.setItem(KEY, JSON.stringify(choices));
  } catch {}
}
