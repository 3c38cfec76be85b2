// Drives `autorig studio` in headless Chromium, as a user would.
// `cargo test --test suite -- --ignored the_studio_works_in_a_browser` runs it. Screenshots go to target/viewer.
import assert from "node:assert/strict";
import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { browser, drag } from "./browser.js";
import { autorig, fixture, folder } from "./program.js";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {{ stage: import("../src/stage/stage.ts").Stage }} Window */

const { AUTORIG = "", PATH = "" } = process.env;
/** @param {string} path */
const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const [bare, walk] = [fixture("bare.glb"), fixture("walk.bvh")];

/**
 * Runs `steps` on a new studio's page, which must log no error and ask nothing of any other address.
 * @param {string[]} words
 * @param {(page: Page) => Promise<void>} steps
 */
async function inStudio(words, steps) {
  const server = spawn(AUTORIG, ["studio", "--no-open", ...words], {
    cwd: folder,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const page = await browser.newPage({ viewport: { width: 900, height: 620 }, reducedMotion: "reduce" });
  page.setDefaultTimeout(120_000);
  /** @type {string[]} */
  const complaints = [];
  try {
    const [line] = await once(createInterface(server.stdout), "line");
    const address = line.slice(line.indexOf("http"));
    page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("request", (request) => request.url().startsWith(address) || complaints.push(request.url()));
    await page.goto(address);
    await settled(page);
    await steps(page);
  } finally {
    await page.close();
    server.kill();
  }
  assert.deepEqual(complaints, []);
}

/** The page is busy from the event that asks for a change until that is on show. @param {Page} page */
const settled = (page) => page.waitForSelector("body[aria-busy=false]");

/** For a change that starts only after its event. @param {Page} page @param {() => Promise<unknown>} start */
async function answered(page, start) {
  await Promise.all([page.waitForResponse(/ask$/), start()]);
  await settled(page);
}

/** @param {Page} page @param {string} name */
const shot = (page, name) => page.screenshot({ path: inProject(`target/viewer/studio-${name}.png`) });

/** @param {Page} page @param {string} name */
async function goTo(page, name) {
  await page.getByRole("radio", { name, exact: true }).click();
  await settled(page);
}

/** @param {Page} page @param {string} name @param {Buffer} content */
function drop(page, name, content) {
  return answered(page, () =>
    page.evaluate(
      ([name, base64]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
      },
      [name, content.toString("base64")],
    ),
  );
}

/** Where a joint is in the window and in the world, and how much weight it has in all. @param {Page} page @param {string} name */
function joint(page, name) {
  return page.evaluate(async (name) => {
    await new Promise(requestAnimationFrame);
    const { stage } = /** @type {Window} */ (/** @type {unknown} */ (window));
    const { state } = stage;
    const own = state.jointNamed(name);
    if (own === null) throw new Error(`there is no ${name}`);
    let weight = 0;
    for (let vertex = 0; 3 * vertex < state.character.positions.length; vertex++) {
      weight += state.influences(vertex).find(([other]) => other === own)?.[1] ?? 0;
    }
    return { ...stage.screenPosition(state.jointPosition(own)), world: state.jointPosition(own).toArray(), weight };
  }, name);
}

/** Stops the clip, which is costly to draw without a GPU, and returns its name. @param {Page} page */
async function pause(page) {
  await page.getByRole("button", { name: "Pause" }).click();
  return page.locator("#clip option:checked").textContent();
}

/** @param {Page} page @param {import("playwright-core").Locator} button */
async function saved(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  await settled(page);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}

test("a bare mesh is dropped, corrected, painted, played and downloaded, and the command gives the same file", () =>
  inStudio([], async (page) => {
    const name = "my <b>hero's.glb";
    await shot(page, "welcome");
    await drop(page, name, readFileSync(bare));
    assert.equal(await pause(page), "idle");
    assert.equal(await page.innerText("#title"), name);

    await goTo(page, "Joints");
    await page.getByRole("button", { name: "Front" }).click();
    const [left, right] = [await joint(page, "LeftLowerArm"), await joint(page, "RightLowerArm")];
    await drag(page, left, 14, 0);
    await settled(page);
    const [moved, twin] = [await joint(page, "LeftLowerArm"), await joint(page, "RightLowerArm")];
    assert(moved.world[0] > left.world[0] + 0.02 && twin.world[0] < right.world[0] - 0.02);
    assert(moved.weight < 0.97 * left.weight, "the weights follow");
    await page.uncheck("#mirror");
    const [knee, otherKnee] = [await joint(page, "LeftLowerLeg"), await joint(page, "RightLowerLeg")];
    await drag(page, knee, 0, -12);
    await settled(page);
    assert((await joint(page, "LeftLowerLeg")).world[1] > knee.world[1] + 0.02);
    assert(Math.abs((await joint(page, "RightLowerLeg")).world[1] - otherKnee.world[1]) < 1e-4);
    await page.check("#mirror");
    await shot(page, "joints");

    // The stroke is drawn on a frame of the walk.
    await goTo(page, "Paint");
    await page.selectOption("#clip", { label: "walk" });
    await page.fill("#search", "LeftHand");
    await page.press("#search", "Enter");
    const [hand, otherHand] = [await joint(page, "LeftHand"), await joint(page, "RightHand")];
    await drag(page, await joint(page, "LeftLowerArm"), 0, -15);
    await settled(page);
    const painted = (await joint(page, "LeftHand")).weight;
    assert(painted > hand.weight + 3 && (await joint(page, "RightHand")).weight > otherHand.weight + 3);
    await shot(page, "paint");
    await page.keyboard.press("Control+z");
    await settled(page);
    assert.equal((await joint(page, "LeftHand")).weight, hand.weight);
    await page.reload();
    await settled(page);
    assert.equal(await page.locator("h2.picked").innerText(), "LeftHand");
    await page.click("#redo");
    await settled(page);
    assert.equal((await joint(page, "LeftHand")).weight, painted);

    await drop(page, "steps.bvh", readFileSync(walk));
    assert.equal(await pause(page), "steps");
    await shot(page, "play");

    await goTo(page, "Download");
    const again = join(folder, "again");
    mkdirSync(again);
    copyFileSync(bare, join(again, name));
    copyFileSync(walk, join(again, "steps.bvh"));
    for (const engine of ["Any", "Unreal"]) {
      await answered(page, () => page.selectOption("#set-target", { label: engine }));
      const download = await saved(page, page.locator("#download"));
      // A browser takes some characters out of the names that it saves.
      for (const button of await page.locator("#files button").all()) {
        writeFileSync(join(again, (await button.innerText()).slice(2)), (await saved(page, button)).bytes);
      }
      execSync(await page.innerText("#command"), { cwd: again, env: { PATH: dirname(AUTORIG) + delimiter + PATH } });
      const made = readFileSync(join(again, name.replace(".glb", engine === "Any" ? "-rigged.glb" : "-rigged.fbx")));
      assert(made.equals(download.bytes), `the command gives other bytes than ${download.name}`);
    }
    await shot(page, "download");
  }));

test("a file from the command line gets a limb, outlives bad uploads, and is saved only when asked", () => {
  autorig("convert", bare, "-o", "hero.glb");
  writeFileSync(join(folder, "hero.autorig.toml"), "# Mine\n");
  return inStudio(["hero.glb"], async (page) => {
    assert.equal(await pause(page), "idle");
    await drop(page, "cut.glb", readFileSync(bare).subarray(0, 999));
    assert.match(await page.innerText("#message"), /^cut\.glb: .*Fix: /s);
    const huge = join(folder, "huge.glb");
    writeFileSync(huge, "");
    truncateSync(huge, 2 ** 30 + 1);
    await answered(page, () => page.setInputFiles("#files-to-open", huge));
    assert.match(await page.innerText("#message"), /huge\.glb: .* 1 GiB/);

    await goTo(page, "Joints");
    await page.selectOption("#add-limb", "limb");
    for (const name of ["Chest", "LeftUpperLeg"]) {
      const { x, y } = await joint(page, name);
      await page.mouse.click(x + 4, y);
    }
    await settled(page);
    assert((await joint(page, "LeftLimbA3")).world[0] > 0 && (await joint(page, "RightLimbA3")).world[0] < 0);

    await goTo(page, "Download");
    for (const accepts of [false, true]) {
      const asked = page.waitForEvent("dialog").then((dialog) => (accepts ? dialog.accept() : dialog.dismiss()));
      await Promise.all([asked, page.click("#save")]);
      if (accepts) await page.getByText("Saved hero.autorig.toml and hero.markers.toml.").waitFor();
      await settled(page);
      assert.equal(readFileSync(join(folder, "hero.autorig.toml"), "utf8") === "# Mine\n", !accepts);
    }
    assert.match(readFileSync(join(folder, "hero.markers.toml"), "utf8"), /RightLimbA1 = /);
  });
});
