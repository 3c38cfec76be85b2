// The skeleton, drawn over the mesh: a dot for each joint and a spike for each bone. Sizes are in pixels.

import { MathUtils, Vector2 } from "three";
import type { State } from "../state.ts";
import * as colours from "./colours.ts";
import { distanceToLine, type Pen } from "./pen.ts";
import type { Viewport } from "./viewport.ts";

/** The least and the most. Between them a dot goes by its bone's length, so that fingers do not run together. */
const DOT_RADII = [1.3, 3.5] as const;
const MARKER_RADII = [2, 6.5] as const;
const BONE_WIDTHS = [0.5, 4] as const;
const [JOINT_REACH, MARKER_REACH, BONE_REACH] = [8, 14, 5];

export class SkeletonView {
  hovered: number | null = null;

  constructor(
    private readonly viewport: Viewport,
    private readonly state: State,
  ) {}

  private get isShown(): boolean {
    return this.state.showsSkeleton || this.state.mode === "move";
  }

  /** The joint under a pixel, or else the one whose bone is. Of those that may be moved, if `movable`. */
  jointAt(pixel: Vector2, movable = false): number | null {
    if (!this.isShown) return null;
    const [{ joints }, places] = [this.state.data, this.places()];
    const nearest = (reach: number, candidate: (joint: number, place: Vector2) => [number | null, number]) => {
      let [found, least]: [number | null, number] = [null, reach];
      places.forEach((place, joint) => {
        const [own, distance] = place ? candidate(joint, place) : [null, reach];
        // Of joints in one place, the picked one keeps the pointer, and a control yields to one that moves skin.
        const lead = own === this.state.joint ? 1 : own !== null && this.state.character.masses[own] > 0 ? 0.5 : 0;
        if (own !== null && distance - lead <= least && (!movable || joints[own].isMarker))
          [found, least] = [own, distance - lead];
      });
      return found;
    };
    const byDot = nearest(movable ? MARKER_REACH : JOINT_REACH, (joint, place) => [joint, place.distanceTo(pixel)]);
    if (byDot !== null || movable) return byDot;
    return nearest(BONE_REACH, (joint, place) => {
      const { parent } = joints[joint];
      const head = parent === null ? null : places[parent];
      return [parent, head ? distanceToLine(pixel, head, place) : Number.POSITIVE_INFINITY];
    });
  }

  draw(pen: Pen): void {
    if (!this.isShown) return;
    const { data, character, joint: picked, mode, markers, finding } = this.state;
    const [places, doubtful] = [this.places(), new Set(this.state.doubtful)];
    const colourOf = (joint: number, otherwise: string) =>
      joint === picked ? colours.PICKED : joint === this.hovered ? colours.HOVERED : otherwise;
    const hasWeights = character.masses.some((mass) => mass > 0);
    const swinging = new Set(data.springs.flatMap(({ joints }) => joints.map(({ node }) => node)));
    const room = places.map(() => 0);
    data.joints.forEach(({ parent }, joint) => {
      const [head, tail] = [parent === null ? null : places[parent], places[joint]];
      if (parent === null || !head || !tail) return;
      const length = head.distanceTo(tail);
      const colour = colourOf(parent, colours.BONE);
      // The many chains of hair and cloth are drawn lightly, so that the body's bones show among them.
      if ([parent, joint].some((end) => swinging.has(data.joints[end].node))) {
        pen.line([head, tail], colour, 1, colour === colours.BONE ? 0.45 : 1);
        return;
      }
      for (const end of [parent, joint]) room[end] = Math.max(room[end], length);
      // A root or a control moves no skin itself, and its long bones would hide those that do.
      if (hasWeights && !character.masses[parent]) pen.line([head, tail], colour, 1, colour === colours.BONE ? 0.3 : 1);
      else pen.polygon(spike(head, tail), colour, colour === colours.BONE ? 0.6 : 1);
    });
    data.joints.forEach(({ name, isMarker }, joint) => {
      const place = places[joint];
      if (!place) return;
      const isMovable = mode === "move" && isMarker;
      const [least, most] = isMovable ? MARKER_RADII : DOT_RADII;
      const radius =
        joint === picked || joint === this.hovered ? most + 1.5 : MathUtils.clamp(room[joint] / 6, least, most);
      const movable = markers.moved.has(joint) ? colours.MOVED : colours.MOVABLE;
      const isDoubtful = doubtful.has(name);
      if (isDoubtful) pen.circle(place, 2 * radius + 2, colours.DOUBTFUL, Math.min(2, radius / 2));
      if (finding?.joints.includes(joint)) pen.circle(place, 9, colours.MARK, 2);
      pen.dot(place, radius, colourOf(joint, isDoubtful ? colours.DOUBTFUL : isMovable ? movable : colours.BONE));
    });
    const named = this.hovered === null ? null : places[this.hovered];
    if (named && this.hovered !== null)
      pen.text(data.joints[this.hovered].name, new Vector2(12, -10).add(named), colours.HOVERED);
  }

  private places(): (Vector2 | null)[] {
    return this.state.data.joints.map((_, joint) => this.viewport.project(this.state.jointPosition(joint)));
  }
}

function spike(head: Vector2, tail: Vector2): Vector2[] {
  const way = tail.clone().sub(head);
  const across = new Vector2(-way.y, way.x).setLength(MathUtils.clamp(way.length() / 14, ...BONE_WIDTHS));
  const widest = head.clone().addScaledVector(way, 0.18);
  return [head, widest.clone().add(across), tail, widest.sub(across)];
}
