// Findings, and two files side by side.
import assert from "node:assert/strict";
import { test } from "node:test";
import { middle, pixels, scrub, vertexPosition, visit } from "./browser.js";
import { assertNear, autorig, edit, nodeNamed, strangeArm } from "./program.js";

/** @typedef {import("playwright-core").Page} Page */

autorig("bind", strangeArm, "-o", "arm.glb");
autorig("bind", strangeArm, "-o", "stiff.glb", "--max-influences", "1");

/** @param {Page} page @param {string} rule */
const choose = (page, rule) => page.locator("#findings button", { hasText: rule }).first().click();

test("a finding turns to its vertices, marks them, and shows the weights as they are stored", () => {
  edit("arm.glb", "weak.glb", (json, floatsOf) => {
    const { POSITION, WEIGHTS_0 } = json.meshes[0].primitives[0].attributes;
    const [positions, weights] = [floatsOf(POSITION), floatsOf(WEIGHTS_0)];
    // A patch on the back of the forearm.
    const isWeak = (/** @type {number} */ at) =>
      positions[3 * at + 2] < -0.19 && Math.abs(positions[3 * at + 1] - 1.45) < 0.1;
    weights.set(weights.map((weight, at) => (isWeak(at >> 2) ? weight / 2 : weight)));
  });
  autorig("preview", "weak.glb", "-o", "weak.html");
  return visit("weak.html", "finding", async (page) => {
    const first = await page.locator("#findings button").first().boundingBox();
    assert(first && first.y < 100, "the findings come first");
    await choose(page, "unnormalized-weights");
    assert.match(await page.innerText("#findings"), /Fix: run autorig weights normalize.*drifts toward/s);
    assert.match(await page.innerText("#vertex"), /Sum, not 1\s+0\.500/);
    assert.equal(await page.innerText("#joint-name"), "fore");
    assert((await pixels(page, "overlay")).magenta > 20);
    // The camera has gone round, so that what is in the middle of the picture is the fault.
    const fault = await vertexPosition(page);
    await page.press("#picture", "Escape");
    assert.equal((await pixels(page, "overlay")).magenta, 0);
    await page.press("#picture", "Enter");
    assertNear(await vertexPosition(page), fault);
  });
});

test("a torn seam shows the weights on both of its sides", () => {
  edit("arm.glb", "torn.glb", (json, floatsOf) => {
    const positions = floatsOf(json.meshes[0].primitives[0].attributes.POSITION);
    // A vertex of the wrist comes to lie on one of the shoulder.
    const near = (/** @type {number} */ y) =>
      positions.findIndex((value, at) => at % 3 === 1 && Math.abs(value - y) < 0.06) - 1;
    positions.copyWithin(near(1.4), near(0.2), near(0.2) + 3);
  });
  autorig("preview", "torn.glb", "-o", "torn.html");
  return visit("torn.html", "torn", async (page) => {
    await choose(page, "seam-mismatch");
    assert.deepEqual((await page.locator("#vertex th").allInnerTexts()).sort(), ["fore", "upper"]);
    assert.match(await page.innerText("#vertex"), /Its twin/);
  });
});

test("a finding takes the pose in which it shows", () => {
  autorig(
    "weights",
    "set",
    "arm.glb",
    "-o",
    "spike.glb",
    "--joint",
    "upper",
    "--value",
    "1",
    "--sphere",
    "0.2,1.7,0,0.08",
  );
  autorig("preview", "spike.glb", "-o", "spike.html");
  return visit("spike.html", "stretched", async (page) => {
    const { findings } = JSON.parse(autorig("check", "spike.glb", "--format", "json")).files[0];
    const { time } = findings.find((/** @type {{rule: string}} */ { rule }) => rule === "clip-stretch");
    await page.click("#notes summary");
    await choose(page, "clip-stretch");
    assert.equal(await page.innerText("#clip option:checked"), "bend");
    assert.equal(await page.innerText("#clock"), `${time.toFixed(2)} s`);
    await choose(page, "pose-stretch");
    assert.equal(await page.innerText("#clip option:checked"), "the finding's pose");
    await page.click("#frame");
    const posed = await pixels(page);
    await scrub(page, 0);
    assert(Math.abs((await pixels(page)).drawn - posed.drawn) > 100);
  });
});

test("two files stand side by side in one pose, red where they differ, by the figures of compare", () => {
  autorig("preview", "arm.glb", "stiff.glb", "-o", "both.html");
  return visit("both.html", "both", async (page) => {
    assert.deepEqual(await page.locator("#captions span").allInnerTexts(), ["arm.glb", "stiff.glb"]);
    assert(await page.isHidden("#notice"));
    const compared = JSON.parse(autorig("compare", "arm.glb", "stiff.glb", "--format", "json"));
    assert((await page.innerText("#legend")).includes(`${Number(compared.max_posed_distance.toPrecision(3))}%`));
    await page.press("#picture", "1");
    const [both, { x, y }] = [await pixels(page), await middle(page)];
    // Only the peak is red. The rest of the elbow is between the two colours.
    assert(Math.abs(both.x - x) < 3 && both.red > 0, JSON.stringify(both));
    assert(both.blue > 0.3 * both.drawn && both.blue < 0.9 * both.drawn, JSON.stringify(both));
    await page.mouse.click(1.5 * x + 20, y - 12);
    const counts = await page
      .locator("#vertex table")
      .evaluateAll((tables) => tables.map((table) => table.querySelectorAll("td").length));
    assert(counts[0] > 1 && counts[1] === 1, `${counts}`);
    await choose(page, "differ most");
    assertNear([(await vertexPosition(page))[1]], [1], 0.3);
  });
});

test("two files with different skeletons say so", () => {
  edit("stiff.glb", "other.glb", (json) => {
    json.nodes[json.nodes[nodeNamed(json, "fore")].children[0]].name = "hand";
  });
  autorig("preview", "arm.glb", "other.glb", "-o", "other.html");
  return visit("other.html", "skeletons", async (page) => {
    assert.match(await page.innerText("#notice"), /skeletons differ.*1 joint is only in other\.glb \(hand\)/);
  });
});
