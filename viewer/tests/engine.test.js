// Plays what autorig writes in three.js, as a game would, and compares the skinned vertices with `autorig pose`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { AnimationMixer, Mesh, Vector3 } from "three";
import { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";

const SECONDS = 0.6;
/** In metres, on a figure of 1.75 m. */
const TOLERANCE = 0.001;
const folder = mkdtempSync(join(tmpdir(), "autorig-"));
after(() => rmSync(folder, { recursive: true }));

/** @param {string[]} words */
function autorig(...words) {
  execFileSync(process.env.AUTORIG ?? "autorig", [...words, "--quiet"], { cwd: folder });
}

/**
 * Every vertex in the world, with the file's first clip playing if it has one.
 * @param {string} name
 */
async function shown(name) {
  const { scene, animations } = await new GLTFLoader().parseAsync(
    new Uint8Array(readFileSync(join(folder, name))).buffer,
    "",
  );
  const mixer = new AnimationMixer(scene);
  for (const clip of animations.slice(0, 1)) mixer.clipAction(clip).play();
  mixer.setTime(SECONDS);
  scene.updateMatrixWorld(true);
  /** @type {Map<string, Vector3[]>} */
  const meshes = new Map();
  scene.traverse((mesh) => {
    if (!(mesh instanceof Mesh)) return;
    const vertex = (/** @type {unknown} */ _, /** @type {number} */ index) =>
      mesh.localToWorld(mesh.getVertexPosition(index, new Vector3()));
    meshes.set(mesh.name, Array.from({ length: mesh.geometry.attributes.position.count }, vertex));
  });
  return meshes;
}

/**
 * @param {string} name
 * @param {string[]} poseFlags
 */
async function assertShowsAsOurs(name, poseFlags) {
  autorig("pose", name, "-o", "posed.glb", ...poseFlags);
  const [theirs, ours] = [await shown(name), await shown("posed.glb")];
  assert.deepEqual([...theirs.keys()].sort(), [...ours.keys()].sort());
  const apart = [...ours].flatMap(([mesh, points]) =>
    points.map((point, at) => point.distanceTo(theirs.get(mesh)?.[at] ?? new Vector3(9))),
  );
  assert.ok(
    apart.length > 1000 && apart.every((distance) => distance < TOLERANCE),
    `${name} is off by ${Math.max(...apart)}`,
  );
}

for (const [flags, travel] of [
  [[], []],
  [["--names", "unreal", "--stance", "a", "--height", "1.5"], ["--root-motion"]],
]) {
  test(`rig, retarget and correct play in three.js ${flags.join(" ")}`, async () => {
    const playing = ["--animation", "0", "--time", `${SECONDS}`];
    autorig("rig", resolve("../fixtures/bare.glb"), "-o", "rigged.glb", ...flags);
    await assertShowsAsOurs("rigged.glb", []);
    autorig("retarget", "rigged.glb", "--from", resolve("../fixtures/walk.bvh"), "-o", "walking.glb", ...travel);
    await assertShowsAsOurs("walking.glb", playing);
    autorig("correct", "walking.glb", "-o", "corrected.glb");
    await assertShowsAsOurs("corrected.glb", playing);
  });
}
