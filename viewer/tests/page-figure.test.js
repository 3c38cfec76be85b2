// A whole figure: how it is staged, how its joints are found, and the markers that are saved from it.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { drag, middle, pickInTree, pixels, scrub, vertexPosition, visit } from "./browser.js";
import { assertNear, autorig, edit, fixture, folder, hangFrom, read, write } from "./program.js";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("./program.js").Json} Json */

const bare = fixture("bare.glb");
autorig("rig", bare, "-o", "hero.glb", "--names", "unreal");
autorig("retarget", "hero.glb", "--from", fixture("walk.bvh"), "-o", "walking.glb", "--root-motion");

/** @param {string} model @param {(page: Page) => Promise<void>} steps */
function show(model, steps) {
  autorig("preview", `${model}.glb`, "-o", `${model}.html`);
  return visit(`${model}.html`, model, steps);
}

/** The figure stands upright in the middle, whole and large. @param {Page} page */
async function assertStaged(page) {
  const found = await pixels(page);
  const { x, left, right, top, bottom, width, height } = found;
  const isWhole = left > 0 && right < width - 1 && top > 0 && bottom < height - 1;
  assert(isWhole && bottom - top > 0.6 * height && Math.abs(x - width / 2) < 0.1 * width, JSON.stringify(found));
}

/** The joint at a place in the picture, in shares of the figure's bounds. @param {Page} page */
async function jointAt(page, across = 0.5, down = 0.5) {
  const { left, right, top, bottom } = await pixels(page);
  await page.uncheck("#show-skeleton");
  await page.mouse.click(left + across * (right - left), top + down * (bottom - top));
  return page.locator("#vertex th").first().innerText();
}

for (const [name, rotation] of Object.entries({ backwards: [0, 1, 0, 0], lying: [Math.SQRT1_2, 0, 0, Math.SQRT1_2] })) {
  test(`a figure that is ${name} in its file stands and faces the viewer, also in its clip`, () => {
    edit("walking.glb", `${name}.glb`, (json) => hangFrom(json, { rotation }));
    return show(name, async (page) => {
      await page.getByRole("button", { name: "Front" }).click();
      await assertStaged(page);
      assert.equal(await jointAt(page, 0.8, 0.2), "lowerarm_l");
      await page.selectOption("#clip", { label: "walk" });
      await assertStaged(page);
      assert.match(await jointAt(page, 0.62, 0.65), /_l$/);
    });
  });
}

test("a walk that travels stays in the picture", () =>
  show("walking", async (page) => {
    await page.getByRole("button", { name: "Side" }).click();
    await page.selectOption("#clip", { label: "walk" });
    await assertStaged(page);
    await page.press("#picture", "Enter");
    const start = await vertexPosition(page);
    await scrub(page, Math.floor(Number(await page.getAttribute("#time", "max")) * 10) / 10);
    assert((await vertexPosition(page))[2] > start[2] + 1.5);
    await assertStaged(page);
  }));

test("a clip at another scale than the bind pose is as large", () => {
  edit("walking.glb", "small.glb", (json, floatsOf) => {
    // The keys that moved the root now scale the whole scene to a hundredth.
    const { samplers, channels } = json.animations[0];
    const channel = channels.find((/** @type {Json} */ { target }) => target.path === "translation");
    floatsOf(samplers[channel.sampler].output).fill(0.01);
    hangFrom(json, { name: "units" });
    channel.target = { node: json.nodes.length - 1, path: "scale" };
  });
  return show("small", async (page) => {
    await assertStaged(page);
    await page.selectOption("#clip", { label: "walk" });
    await assertStaged(page);
    await page.press("#picture", "Enter");
    assert(Math.hypot(...(await vertexPosition(page))) < 0.1);
  });
});

test("joints are found by what they are", () =>
  show("hero", async (page) => {
    const found = async (/** @type {string} */ words) => {
      await page.fill("#search", words);
      return page.locator("#joints option").allInnerTexts();
    };
    assert.deepEqual(await found("right knee"), ["calf_r"]);
    assert((await found("forearm")).includes("lowerarm_r"));
    const arm = await found("left arm");
    assert(
      arm.includes("upperarm_l") && arm.includes("lowerarm_l") && arm.every((name) => name.endsWith("_l")),
      `${arm}`,
    );
  }));

/** Saves the markers, rigs with them, and returns the joints' positions. @param {Page} page @param {string[]} words */
async function rigWithSaved(page, ...words) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#save-markers")]);
  await download.saveAs(join(folder, "markers.toml"));
  const report = JSON.parse(
    autorig("rig", ...words, "-o", "again.glb", "--markers", "markers.toml", "--format", "json"),
  );
  /** @type {{name: string, position: number[]}[]} */
  const joints = (report.files?.[0] ?? report).joints;
  return Object.fromEntries(joints.map(({ name, position }) => [name, position]));
}

/** @param {Page} page */
const markerPosition = (page) =>
  Promise.all(["X", "Y", "Z"].map(async (axis) => Number(await page.getByLabel(`Marker ${axis}`).inputValue())));

test("joints are dragged, typed and nudged, mirrored or not, and the next rig has them there", () =>
  show("hero", async (page) => {
    await page.check("[value=move]");
    await pickInTree(page, "calf_r");
    const rightKnee = await markerPosition(page);
    await pickInTree(page, "lowerarm_l");
    for (const key of ["1", "f"]) await page.press("#picture", key);
    const before = await markerPosition(page);
    await drag(page, await middle(page), 0, 15);
    const elbow = await markerPosition(page);
    assert(elbow[1] < before[1] - 0.01);
    assertNear([elbow[0], elbow[2]], [before[0], before[2]], 0.001);

    await pickInTree(page, "ik_hand_l");
    assert(await page.isHidden("#marker-position"), "no marker can name it");

    await page.uncheck("#mirror");
    await pickInTree(page, "calf_l");
    const knee = await markerPosition(page);
    await page.getByLabel("Marker Y").press("ArrowUp");
    const rise = (await markerPosition(page))[1] - knee[1];
    assert(rise > 0 && rise < 0.011, `${rise}`);
    // What is typed belongs to the knee, though the next click is on the elbow.
    await page.getByLabel("Marker Z").fill("0,04");
    const { x, y } = await middle(page);
    await page.mouse.click(x, y + 15);
    assert.equal(await page.innerText("#joint-name"), "lowerarm_l");
    assertNear(await markerPosition(page), elbow, 1e-4);

    const joints = await rigWithSaved(page, bare, "--names", "unreal");
    assertNear(joints.lowerarm_l, elbow, 0.001);
    assertNear(joints.lowerarm_r, [-elbow[0], elbow[1], elbow[2]], 0.005);
    assertNear(joints.calf_l, [knee[0], knee[1] + rise, 0.04], 0.001);
    assertNear(joints.calf_r, rightKnee, 0.001);
  }));

test("saved markers keep the earlier ones, and suit a mesh that was stood up and scaled", () => {
  edit(bare, "turned.glb", (json) => hangFrom(json, { rotation: [0, 1, 0, 0], translation: [3, 0, 0] }));
  write(
    "first.toml",
    'body = "humanoid"\nversion = 1\nremove = ["LeftToes"]\n[joints]\n"hand.R" = [3.68, 1.41, 0.0]\n"shin.L" = [2.9, 0.45, 0.0]\n',
  );
  const flags = ["turned.glb", "--upright", "--height", "3"];
  autorig("rig", ...flags, "-o", "upright.glb", "--markers", "first.toml");
  return show("upright", async (page) => {
    await page.check("[value=move]");
    await page.uncheck("#mirror");
    await pickInTree(page, "LeftLowerLeg");
    await page.getByLabel("Marker Z").fill("0.06");
    await page.getByLabel("Marker Z").press("Enter");
    const knee = await markerPosition(page);
    const joints = await rigWithSaved(page, ...flags);
    assertNear(joints.LeftLowerLeg, knee, 0.01);
    assert.match(
      `${read("markers.toml")}`,
      /body = "humanoid".*remove = \["LeftToes"\].*"RightHand" = \[3.68, 1.41, 0.0\]/s,
    );
  });
});
