// Plays a clip with the viewer's springs and with three-vrm's, and compares where they put the joints.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { VRMSpringBoneLoaderPlugin } from "@pixiv/three-vrm-springbone";
import { buildSync } from "esbuild";
import { AnimationMixer, Vector3 } from "three";
import { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";
import { autorig, edit, fixture, folder, nodeNamed, read } from "./program.js";

/** @typedef {import("./program.js").Json} Json */

const STEP_SECONDS = 1 / 60;
/** A chain that starts inside a collider is flung out by three-vrm, and eased out here. They agree from then on. */
const START_STEPS = 30;
const outfile = join(folder, "viewer.mjs");
const resolveDir = fileURLToPath(new URL("../src/model", import.meta.url));
const contents = ["player", "pose", "springs"].map((name) => `export * from "./${name}.ts";`).join("");
buildSync({ stdin: { contents, resolveDir }, bundle: true, format: "esm", outfile });
/** @type {typeof import("../src/model/player.ts") & typeof import("../src/model/pose.ts") & typeof import("../src/model/springs.ts")} */
const { Player, Pose, Springs } = await import(pathToFileURL(outfile).href);

autorig("rig", fixture("dancer.glb"), "-o", "dancer.glb", "--chains", "--root");
autorig("retarget", "dancer.glb", "--from", fixture("walk.bvh"), "-o", "walking.glb", "--root-motion");
// Without any keys that stand in for the springs.
edit("walking.glb", "free.glb", (json) => {
  const { springs } = json.extensions.VRMC_springBone;
  const swinging = springs.flatMap((/** @type {Json} */ own) => own.joints).map((/** @type {Json} */ own) => own.node);
  const [clip] = json.animations;
  clip.channels = clip.channels.filter((/** @type {Json} */ { target }) => !swinging.includes(target.node));
});

/** The file's clip as the page plays it. `step` gives the joints' positions by name. @param {string} name */
function ours(name, usesSprings = true) {
  autorig("preview", name, "-o", "page.html");
  /** @type {import("../src/data.ts").PageData} */
  const data = JSON.parse(`${read("page.html")}`.split('id="data">')[1].split("</script>")[0]);
  const pose = new Pose(data).choose(data.clips[data.clips.length - 1]);
  const springs = new Springs(data, pose);
  const player = new Player(pose, springs, data.joints.find(({ label }) => label === "hips")?.node ?? null);
  Object.assign(player, { isPlaying: true, usesSprings }).still();
  const step = () => {
    player.advance(STEP_SECONDS);
    pose.update();
    springs.apply(false);
    return new Map(data.joints.map(({ name }, joint) => [name, pose.jointPosition(joint)]));
  };
  return { step, steps: Math.floor(pose.duration / STEP_SECONDS) - 1 };
}

/** The same in three-vrm. @param {string} name */
async function theirs(name) {
  const loader = new GLTFLoader().register((parser) => new VRMSpringBoneLoaderPlugin(parser));
  const { scene, animations, userData } = await loader.parseAsync(new Uint8Array(read(name)).buffer, "");
  const mixer = new AnimationMixer(scene);
  mixer.clipAction(animations[0]).play();
  mixer.update(STEP_SECONDS);
  scene.updateMatrixWorld(true);
  userData.vrmSpringBoneManager.reset();
  return () => {
    scene.updateMatrixWorld(true);
    userData.vrmSpringBoneManager.update(STEP_SECONDS);
    scene.updateMatrixWorld(true);
    /** @type {Map<string, Vector3>} */
    const positions = new Map();
    scene.traverse((node) => positions.set(node.userData.name, new Vector3().setFromMatrixPosition(node.matrixWorld)));
    mixer.update(STEP_SECONDS);
    return positions;
  };
}

/** @param {Map<string, Vector3>} a @param {Map<string, Vector3>} b */
const largestGap = (a, b) => Math.max(...[...a].map(([name, at]) => at.distanceTo(b.get(name) ?? new Vector3(99))));

test("springs swing as in three-vrm", async (context) => {
  const [swinging, stiff, reference] = [ours("free.glb"), ours("free.glb", false), await theirs("free.glb")];
  let [swing, error] = [0, 0];
  for (let step = 0; step < swinging.steps; step++) {
    const [positions, unswung, expected] = [swinging.step(), stiff.step(), reference()];
    if (step < START_STEPS) continue;
    swing = Math.max(swing, largestGap(positions, unswung));
    error = Math.max(error, largestGap(positions, expected));
  }
  assert(swing > 0.05 && error < 0.1 * swing, `they swing by ${swing} m, and differ by ${error} m`);
  context.diagnostic(`they swing by ${swing.toFixed(3)} m, and differ by ${error.toFixed(4)} m`);
});

test("a clip that travels starts again without a jerk", () => {
  const [swinging, stiff] = [ours("free.glb"), ours("free.glb", false)];
  const swings = Array.from({ length: swinging.steps + 20 }, () => largestGap(swinging.step(), stiff.step()));
  const [before, after] = [swings.slice(0, -20), swings.slice(-20)].map((own) => Math.max(...own));
  assert(after < 1.2 * before, `${after} m after the end, and ${before} m before it`);
});

test("springs that the clip turns already are left to it", () => {
  edit("free.glb", "keyed.glb", (json) => {
    const { channels } = json.animations[0];
    const thigh = nodeNamed(json, "LeftUpperLeg");
    const { sampler } = channels.find((/** @type {Json} */ { target }) => target.node === thigh);
    for (const { joints } of json.extensions.VRMC_springBone.springs) {
      channels.push({ sampler, target: { node: joints[0].node, path: "rotation" } });
    }
  });
  const [swinging, stiff] = [ours("keyed.glb"), ours("keyed.glb", false)];
  for (let step = 0; step < 60; step++) assert(largestGap(swinging.step(), stiff.step()) < 1e-9);
});
