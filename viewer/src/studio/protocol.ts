// What the page and the program say to each other; src/cli/studio/ is the other side.

import type { Point } from "../data.ts";

/** `joints` is the character in the pose and the world that it came in, and `result` is as it is downloaded. */
export type ServerView = "joints" | "result";
export type Format = "glb" | "fbx" | "vrm";
export type BrushKind = "add" | "subtract" | "set" | "smooth";
export type LimbKind = "tail" | "wing" | "leg" | "limb" | "trunk" | "ear" | "jaw";
export type Setting = string | number | boolean | null;

export type Change =
  | { kind: "pin"; joints: [string, Point][] }
  | { kind: "unpin" | "remove"; joint: string; mirrored: boolean }
  | { kind: "restore"; joint: string }
  | { kind: "addLimb"; limb: { kind: LimbKind; from: Point; to: Point; mirrored: boolean } }
  | { kind: "turn"; quarters: number }
  | { kind: "set"; table: string; key: string; value: Setting }
  | { kind: "removeClip"; name: string }
  | { kind: "clearEdits" };

/** Its points are in the bind pose of the character on show. */
export interface Drawn {
  brush: BrushKind;
  joint: string;
  value: number;
  points: Point[];
  radius: number;
  mirrored: boolean;
  locks: string[];
  meshes: string[];
  isFinished: boolean;
}

export type Action =
  | "show"
  | "undo"
  | "redo"
  | { change: Change }
  | { paint: Drawn }
  | { drop: { asMotion: boolean } }
  | { save: { mayReplace: boolean } }
  | { download: Format };

export interface Fit {
  body: string;
  confidence: number;
  doubtful: string[];
  movable: string[];
  pinned: string[];
  removed: string[];
  fusedLimbs: string[];
}

export interface Project {
  /** Of the model. */
  id: number;
  name: string;
  isOnDisk: boolean;
  /** Whether it gets a new skeleton, gets weights for its own, or keeps both. */
  job: "fit" | "bind" | "keep";
  cameRigged: boolean;
  settings: Record<string, Record<string, Setting | undefined> | undefined>;
  fit: Fit | null;
  edits: number;
  clips: string[];
  warnings: string[];
  downloads: { format: Format; name: string; command: string }[];
  /** The config and any markers. */
  files: { name: string; text: string }[];
}

export interface Status {
  project: Project | null;
  canUndo: boolean;
  canRedo: boolean;
  mostUploadBytes: number;
}

export interface Failure {
  problem: string;
  fix: string | null;
}

export interface Summary {
  /** There is none for a stroke that is only tried out, or for a request that was refused unread. */
  status?: Status | null;
  error: Failure | null;
  notes?: string[];
  /** The files that saving would replace. */
  inTheWay?: string[];
  /** What follows the summary. */
  content?: "data" | "weights" | "file" | null;
}

export interface Dropped {
  path: string;
  file: File;
}
