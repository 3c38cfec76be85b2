// What the program writes into the page; src/render/page/ is the other side.
// Positions are in the world, in the bind pose. Long lists are base64 of little-endian 32-bit numbers.

export type Point = [number, number, number];
/** A translation, a quaternion and a scale. */
export type Transform = number[];

export interface PageData {
  /** Parents first. */
  nodes: { parent: number | null; stored: Transform; bind: Transform }[];
  joints: JointData[];
  /** For each way of binding the skeleton: a matrix for each joint, from the world to the joint's space. */
  skins: string[];
  mesh: MeshData;
  /** One for each file. Two share the mesh and the skeleton, and differ in their weights. */
  figures: FigureData[];
  /** For two files: how far apart they put each vertex in test poses, in percent of the character's size. */
  differences: string | null;
  /** What the viewer should be told at once. */
  notice: string | null;
  morphs: MorphData[];
  clips: ClipData[];
  springs: SpringData[];
  findings: FindingData[];
  /** The box that holds the character, without stray specks. */
  bounds: [Point, Point];
  /** The character's left, up and forward. */
  axes: [Point, Point, Point];
  /** The normal of the plane between a skeleton's two sides. */
  mirrorNormal: Point | null;
  /** The markers that the skeleton was fitted with: the pinned joints, and the rest of their file as TOML. */
  markers: { pins: [string, Point][]; rest: string };
}

export interface JointData {
  name: string;
  parent: number | null;
  node: number;
  /** What it is to the body, such as "left lower arm". */
  label: string | null;
  /** Whether a markers file may name it. */
  isMarker: boolean;
  /** The matrix from places near it to the world and pose of the mesh that was rigged, if those differ. */
  toInput: number[] | null;
  /** Its partner on the other side. */
  mirror: number | null;
}

export interface MeshData {
  positions: string;
  /** Zero where the file has none. */
  normals: string;
  uvs: string;
  colours: string;
  triangles: string;
  submeshes: SubmeshData[];
  primitives: PrimitiveData[];
  /** Null if those of the data before still hold. */
  images: string[] | null;
}

export interface SubmeshData {
  name: string;
  /** Its node's number in the file. */
  id: number;
  node: number;
  firstVertex: number;
  /** Without a skin it follows its node, and its weights only name the joint that carries that. */
  skin: number | null;
  /** From the world to its node's space. */
  inverseBind: number[];
}

export type Wrap = "repeat" | "clamp" | "mirror";

export interface PrimitiveData {
  submesh: number;
  firstTriangle: number;
  triangleCount: number;
  colour: [number, number, number, number];
  image: number | null;
  wraps: [Wrap, Wrap];
  isTranslucent: boolean;
  /** For a translucent material that is not blended: the least alpha that shows. */
  cutoff: number | null;
}

/** Vertex `v` follows `joints[i]` by `weights[i]`, for `i` from `starts[v]` up to `starts[v + 1]`, heaviest first. */
export interface WeightsData {
  starts: string;
  joints: string;
  /** As stored: they may not add up to one. */
  weights: string;
}

export interface FigureData extends WeightsData {
  name: string;
}

export interface MorphData {
  name: string;
  node: number;
  /** Its place among the node's targets. */
  index: number;
  weight: number;
  vertices: string;
  offsets: string;
}

export interface ClipData {
  name: string;
  /** A test pose starts from the bind pose, and is shown at its height; a clip starts from the stored pose. */
  isTest: boolean;
  duration: number;
  tracks: TrackData[];
}

export interface TrackData {
  node: number;
  property: "translation" | "rotation" | "scale" | "weights";
  isStepped: boolean;
  times: string;
  values: string;
}

/** As in VRM. Lengths are in metres. */
export interface SpringData {
  joints: SpringJointData[];
  /** The node in whose space the joints keep their speed, if that is not the world. */
  centre: number | null;
  /** Capsules, in their nodes' spaces. */
  colliders: { node: number; ends: [Point, Point]; radius: number }[];
}

export interface SpringJointData {
  node: number;
  /** The end that swings, in the node's space. */
  tail: Point;
  radius: number;
  stiffness: number;
  drag: number;
  gravity: Point;
}

export interface FindingData {
  figure: number;
  rule: string;
  severity: string;
  message: string;
  fix: string;
  explanation: string;
  mesh: string | null;
  /** The joint that matters at the first mark. */
  joint: number | null;
  /** The joints at fault, for a finding that is not about a mesh. */
  joints: number[];
  /** Where it shows, the clearest place first, and the vertex at or near each place. */
  marks: { places: string; vertices: string };
  /** The pose in which it shows: a moment of one of the clips, or a test pose of its own. */
  moment: { clip: number; time: number } | null;
  pose: ClipData | null;
}

export const NOTHING: PageData = {
  nodes: [],
  joints: [],
  skins: [],
  mesh: { positions: "", normals: "", uvs: "", colours: "", triangles: "", submeshes: [], primitives: [], images: [] },
  figures: [{ name: "", starts: "", joints: "", weights: "" }],
  differences: null,
  notice: null,
  morphs: [],
  clips: [],
  springs: [],
  findings: [],
  bounds: [
    [-0.5, 0, -0.5],
    [0.5, 1, 0.5],
  ],
  axes: [
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
  ],
  mirrorNormal: null,
  markers: { pins: [], rest: "" },
};

export function bytes(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  const decoded = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) decoded[at] = text.charCodeAt(at);
  return decoded;
}

export const floats = (base64: string) => new Float32Array(bytes(base64).buffer);
export const integers = (base64: string) => new Uint32Array(bytes(base64).buffer);
