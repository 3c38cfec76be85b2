// Opens pages from file:// in headless Chromium, and looks at them.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { folder } from "./program.js";

export { assertNear, autorig, folder } from "./program.js";

/** @typedef {import("playwright-core").Page} Page */

const { CHROMIUM, PATH = "" } = process.env;
const screenshots = fileURLToPath(new URL("../../target/viewer", import.meta.url));
/** Software WebGL on a busy machine may take this long, though nothing waits for a time. */
const PATIENCE_MILLISECONDS = 120_000;

const onPath = PATH.split(delimiter).map((each) => join(each, "chromium"));
export const browser = await chromium.launch({
  executablePath: CHROMIUM ?? onPath.find(existsSync),
  args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
});
after(() => browser.close());

/**
 * Runs `steps` on a page, which must log no error and request nothing. Leaves a screenshot in target/viewer.
 * @template Result
 * @param {string} file
 * @param {string} shot
 * @param {(page: Page) => Promise<Result>} steps
 * @param {{ width?: number, height?: number, before?: () => void }} options
 */
export async function visit(file, shot, steps, { width = 860, height = 560, before } = {}) {
  const page = await browser.newPage({ viewport: { width, height }, reducedMotion: "reduce", offline: true });
  const address = pathToFileURL(join(folder, file)).href;
  /** @type {string[]} */
  const complaints = [];
  page.setDefaultTimeout(PATIENCE_MILLISECONDS);
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("request", (request) => request.url() !== address && complaints.push(`requested ${request.url()}`));
  if (before) await page.addInitScript(before);
  try {
    await page.goto(address);
    await page.waitForSelector("body[data-ready]");
    return await steps(page);
  } finally {
    await page.screenshot({ path: join(screenshots, `${shot}.png`) });
    await page.close();
    assert.deepEqual(complaints, []);
  }
}

/** The middle of the picture, in the window. @param {Page} page */
export async function middle(page) {
  const box = await page.locator("#picture").boundingBox();
  assert(box);
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/**
 * @param {Page} page
 * @param {{ x: number, y: number }} from
 * @param {number} right
 * @param {number} down
 */
export async function drag(page, from, right, down) {
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(from.x + right, from.y + down, { steps: 2 });
  await page.mouse.up();
}

/**
 * How many of a canvas's pixels are covered, and how many of those have each colour; their middle; and their bounds.
 * The floor covers none.
 * @param {Page} page
 * @param {"picture" | "overlay"} id
 */
export function pixels(page, id = "picture") {
  return page.evaluate(async (id) => {
    const canvas = /** @type {HTMLCanvasElement} */ (document.getElementById(id));
    // The picture can be read only in the frame that draws it, and any change asks for one.
    document.getElementById("show-skeleton")?.dispatchEvent(new Event("change"));
    await new Promise(requestAnimationFrame);
    const { width, height } = canvas;
    const copy = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
    copy?.drawImage(canvas, 0, 0);
    const data = copy?.getImageData(0, 0, width, height).data ?? [];
    const found = { drawn: 0, red: 0, blue: 0, magenta: 0, x: 0, y: 0, left: width, right: 0, top: height, bottom: 0 };
    for (let at = 0; at < data.length / 4; at++) {
      if (data[4 * at + 3] < 255) continue;
      const [red, green, blue, x, y] = [
        data[4 * at],
        data[4 * at + 1],
        data[4 * at + 2],
        at % width,
        Math.floor(at / width),
      ];
      found.drawn++;
      found.red += Number(red > 2 * Math.max(green, blue));
      found.blue += Number(blue > 2 * Math.max(red, green));
      found.magenta += Number(Math.min(red, blue) > 3 * green && red > 200);
      found.x += x;
      found.y += y;
      [found.left, found.right] = [Math.min(found.left, x), Math.max(found.right, x)];
      [found.top, found.bottom] = [Math.min(found.top, y), Math.max(found.bottom, y)];
    }
    return { ...found, x: found.x / found.drawn, y: found.y / found.drawn, width, height };
  }, id);
}

/** @param {Page} page @param {string} name */
export async function pickInTree(page, name) {
  await page.fill("#search", name);
  await page.press("#search", "Enter");
}

/** Where the picked vertex is. @param {Page} page */
export async function vertexPosition(page) {
  return (await page.innerText("#vertex-position")).replace("at ", "").split(",").map(Number);
}

/** @param {Page} page @param {number} seconds */
export function scrub(page, seconds) {
  return page.fill("#time", `${seconds}`);
}
