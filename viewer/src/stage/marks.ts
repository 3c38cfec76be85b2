// Shows a finding: its pose, its joint, its places, and a side from which they can be seen.

import { Ray, Vector3 } from "three";
import { type FindingData, floats, integers } from "../data.ts";
import { firstHit } from "../model/hits.ts";
import type { State } from "../state.ts";
import type { Camera } from "./camera.ts";

/** The least and the most of the stage that half the picture's height shows of a finding. */
const SPANS = [0.25, 0.6];
/** On the stage, a surface this near to a place does not hide it. */
const CLEARANCE = 0.004;
/** Ways to look from: all around, at three heights. */
const WAYS = [0.15, 0.9, -0.6].flatMap((height) =>
  Array.from({ length: 8 }, (_, step) =>
    new Vector3(0, height, 1).applyAxisAngle(new Vector3(0, 1, 0), (step * Math.PI) / 4).normalize(),
  ),
);

/** Where the finding's marks are in the pose on show. */
export function placesOf({ marks, figure }: FindingData, { deformer }: State): Vector3[] {
  const [places, vertices] = [floats(marks.places), integers(marks.vertices)];
  return Array.from(vertices, (vertex, mark) =>
    deformer.carry(new Vector3().fromArray(places, 3 * mark), vertex, figure),
  );
}

export function visit(finding: FindingData, state: State, camera: Camera): void {
  const { moment, pose, joint, joints } = finding;
  const vertex = integers(finding.marks.vertices).at(0) ?? null;
  state.set({ mode: "pose", usesDualQuaternions: false });
  state.pause();
  state.clearTurns();
  if (moment) state.show(state.data.clips[moment.clip], moment.time);
  else state.show(pose ?? "bind", pose ? pose.duration / 2 : 0);
  if (vertex !== null) state.hide(state.character.submeshOf(vertex), false);
  const ofMesh = joint === null && state.view === "weights" ? "textured" : state.view;
  const view = finding.rule === "difference" ? "difference" : joint === null ? ofMesh : "weights";
  state.pickJoint(joint);
  state.set({ finding, vertex, view, showsSkeleton: state.showsSkeleton || joints.length > 0 });

  const places = vertex === null ? joints.map((own) => state.jointPosition(own)) : placesOf(finding, state);
  if (!places.length) {
    camera.frame(state.staging.box);
    return;
  }
  const [first, ...others] = places.map((place) => place.clone().applyMatrix4(state.staging.matrix));
  const distances = others.map((place) => place.distanceTo(first)).sort((a, b) => a - b);
  const span = Math.min(Math.max(1.5 * (distances[distances.length >> 1] ?? 0), SPANS[0]), SPANS[1]);
  camera.flyTo(first, span, vertex === null ? undefined : clearestWay(state, finding.figure, first, vertex));
}

/** The way nearest to the surface's normal in which nothing lies before the place, or else that nearest one. */
function clearestWay(
  { character, deformer, staging, hidden }: State,
  figure: number,
  place: Vector3,
  vertex: number,
): Vector3 {
  const ahead = new Vector3()
    .fromArray(character.normals, 3 * vertex)
    .add(new Vector3().fromArray(character.positions, 3 * vertex));
  const normal = deformer
    .carry(ahead, vertex, figure)
    .sub(deformer.position(vertex, figure))
    .transformDirection(staging.matrix);
  // From the front and at eye level it is easiest to tell where one is.
  const merit = (way: Vector3) => way.dot(normal) + 0.2 * way.z - 0.4 * Math.abs(way.y);
  const ways = WAYS.toSorted((a, b) => merit(b) - merit(a));
  const isClear = (way: Vector3) => {
    const ray = new Ray(place.clone().addScaledVector(way, CLEARANCE), way.clone()).applyMatrix4(staging.inverse);
    return !firstHit(character, deformer.allPositions(figure), ray, hidden);
  };
  return ways.find(isClear) ?? ways[0];
}
