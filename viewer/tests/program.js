// Runs the real program in a folder of its own, and makes odd models out of plain ones.
// `cargo test --test suite -- --ignored the_page_works_in_a_browser` sets AUTORIG and STRANGE_ARM, and runs the tests.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const { AUTORIG, STRANGE_ARM = "" } = process.env;
export const strangeArm = STRANGE_ARM;
/** @param {string} name */
export const fixture = (name) => fileURLToPath(new URL(`../../fixtures/${name}`, import.meta.url));
export const folder = mkdtempSync(join(tmpdir(), "autorig-viewer-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

/** @param {string[]} words */
export function autorig(...words) {
  assert(AUTORIG, "AUTORIG must name the program");
  return execFileSync(AUTORIG, words, { cwd: folder, encoding: "utf8", stdio: "pipe" });
}

/** @param {string} name */
export const read = (name) => readFileSync(resolve(folder, name));
/** @param {string} name @param {string | Buffer} content */
export const write = (name, content) => writeFileSync(join(folder, name), content);

/** @typedef {ReturnType<typeof JSON.parse>} Json */

/**
 * Writes a changed copy of a GLB. `floatsOf` gives an accessor's numbers, which may be changed in place.
 * @param {string} from
 * @param {string} to
 * @param {(json: Json, floatsOf: (accessor: number) => Float32Array) => void} change
 */
export function edit(from, to, change) {
  const glb = read(from);
  const end = 20 + glb.readUInt32LE(12);
  const [json, rest] = [JSON.parse(glb.toString("utf8", 20, end)), new Uint8Array(glb.subarray(end))];
  change(json, (index) => {
    const { bufferView, byteOffset = 0, count, type, componentType } = json.accessors[index];
    const width = type === "MAT4" ? 16 : Number(type.at(-1)) || 1;
    assert.equal(componentType, 5126);
    return new Float32Array(
      rest.buffer,
      8 + (json.bufferViews[bufferView].byteOffset ?? 0) + byteOffset,
      count * width,
    );
  });
  const text = Buffer.from(JSON.stringify(json));
  const padded = Buffer.concat([text, Buffer.alloc(-text.length & 3, " ")]);
  const changed = Buffer.concat([glb.subarray(0, 20), padded, rest]);
  changed.writeUInt32LE(changed.length, 8);
  changed.writeUInt32LE(padded.length, 12);
  write(to, changed);
}

/** Hangs the whole scene from a new node. @param {Json} json @param {object} node */
export function hangFrom(json, node) {
  json.scenes[0].nodes = [json.nodes.push({ ...node, children: json.scenes[0].nodes }) - 1];
}

/** The number of the node with this name. @param {Json} json @param {string} name */
export const nodeNamed = (json, name) => json.nodes.findIndex((/** @type {Json} */ node) => node.name === name);

/** @param {number[]} found @param {number[]} expected */
export function assertNear(found, expected, tolerance = 0.003) {
  const isNear = expected.every((value, axis) => Math.abs(found[axis] - value) <= tolerance);
  assert(isNear, `${found} is not ${expected}`);
}
