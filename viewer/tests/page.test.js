// The page's controls, on an arm.
import assert from "node:assert/strict";
import { test } from "node:test";
import { drag, middle, pickInTree, pixels, scrub, vertexPosition, visit } from "./browser.js";
import { assertNear, autorig, edit, nodeNamed, read, strangeArm } from "./program.js";

/** @typedef {import("playwright-core").Page} Page */

autorig("bind", strangeArm, "-o", "arm.glb");
autorig("preview", "arm.glb", "-o", "arm.html");

/** Clicks the arm from the front, beside its bones, this many pixels above its elbow. @param {Page} page @param {number} above */
async function pickVertex(page, above) {
  await page.press("#picture", "1");
  const { x, y } = await middle(page);
  await page.mouse.click(x + 20, y - above);
  return vertexPosition(page);
}

/** A point turned about the Z axis through the elbow. @param {number[]} point @param {number} angle */
const bent = ([x, y, z], angle) => [
  x * Math.cos(angle) - (y - 1) * Math.sin(angle),
  1 + x * Math.sin(angle) + (y - 1) * Math.cos(angle),
  z,
];

test("the texture shows, each view differs, and a mesh can be hidden", () =>
  visit("arm.html", "hidden", async (page) => {
    const textured = await pixels(page);
    assert(textured.drawn > 20000 && textured.red > 0.85 * textured.drawn, JSON.stringify(textured));
    assert((await pixels(page, "overlay")).drawn > 50);
    await page.uncheck("#show-skeleton");
    assert.equal((await pixels(page, "overlay")).drawn, 0);
    await page.check("[value=wireframe]");
    const wires = await pixels(page);
    assert(wires.red === 0 && wires.drawn > 100 && wires.drawn < 0.7 * textured.drawn, JSON.stringify(wires));
    await page.check("[value=textured]");
    await page.locator("#meshes input").first().uncheck();
    const stud = await pixels(page);
    assert(stud.red === 0 && stud.drawn > 50 && stud.drawn < 1000, JSON.stringify(stud));
  }));

test("dragging orbits, the wheel zooms, and the buttons bring the view back", () =>
  visit("arm.html", "top", async (page) => {
    await page.getByRole("button", { name: "Front" }).click();
    const front = await pixels(page);
    await drag(page, { x: 100, y: 300 }, 0, 100);
    const above = await pixels(page);
    assert(above.bottom - above.top < 0.8 * (front.bottom - front.top));
    await page.dispatchEvent("#picture", "wheel", { deltaY: 1000, clientX: 270, clientY: 280 });
    assert((await pixels(page)).drawn < 0.8 * above.drawn);
    await page.getByRole("button", { name: "Front" }).click();
    await page.click("#frame");
    assertNear([(await pixels(page)).drawn], [front.drawn], 20);
    await page.getByRole("button", { name: "Top" }).click();
    const top = await pixels(page);
    assertNear([(top.bottom - top.top) / (top.right - top.left)], [1], 0.2);
  }));

test("a joint is picked by its dot, its bone or the tree, and its weights run from blue to red", () =>
  visit("arm.html", "picked", async (page) => {
    await page.press("#picture", "1");
    const { x, y } = await middle(page);
    await page.mouse.click(x + 2, y);
    assert.equal(await page.innerText("#joint-name"), "fore");
    const fore = await pixels(page);
    assert(fore.red > 0.1 * fore.drawn && fore.blue > 0.25 * fore.drawn, JSON.stringify(fore));
    await page.mouse.click(x, y + 110);
    assert.equal(await page.innerText("#joint-name"), "upper");
    assert((await pixels(page)).red > 1.2 * fore.red);
    await pickInTree(page, "FOR");
    assert.equal(await page.locator("#joints option").count(), 1);
    assert.equal(await page.innerText("#joint-name"), "fore");
    await page.fill("#search", "wing");
    assert.match(await page.innerText("#no-joints"), /No joint matches “wing”/);
  }));

test("the tree takes a click while a clip plays", () =>
  visit("arm.html", "playing", async (page) => {
    await page.click("#play");
    await page.locator("#joints option").nth(1).hover();
    await page.mouse.down();
    const pressed = await page.innerText("#clock");
    await page.waitForFunction((then) => document.getElementById("clock")?.textContent !== then, pressed);
    await page.mouse.up();
    assert.equal(await page.innerText("#joint-name"), "fore");
    await page.click("#play");
  }));

test("a vertex shows the weights that the file holds", () =>
  visit("arm.html", "vertex", async (page) => {
    await pickVertex(page, 12);
    const vertex = (await page.innerText("#vertex")).split(" ")[1];
    const shown = (await page.locator("#vertex td").allInnerTexts()).map(Number);
    autorig("weights", "export", "arm.glb", "-o", "weights.csv");
    const stored = `${read("weights.csv")}`
      .split("\n")
      .filter((row) => row.includes(`,${vertex},`) && !row.startsWith("1,Stud"))
      .map((row) => Number(row.split(",").at(-1)))
      .sort((a, b) => b - a);
    assert(shown.length > 1 && shown.length === stored.length, `${shown} and ${stored}`);
    assertNear(shown, stored, 0.001);
  }));

test("the slider and the rings turn a joint", () =>
  visit("arm.html", "turned", async (page) => {
    const rest = await pickVertex(page, 160);
    await pickInTree(page, "fore");
    await page.getByLabel("Turn Z", { exact: true }).fill("90");
    assertNear(await vertexPosition(page), bent(rest, Math.PI / 2));
    await page.click("#reset");
    assertNear(await vertexPosition(page), rest);

    const [straight, { x, y }] = [await pixels(page), await middle(page)];
    await drag(page, { x: x + 41, y: y - 41 }, -41, -17);
    assertNear([Number(await page.getByLabel("Turn Z", { exact: true }).inputValue())], [45], 1);
    assertNear(await vertexPosition(page), bent(rest, Math.PI / 4), 0.02);
    assert((await pixels(page)).x < straight.x - 20);
  }));

test("clips and test poses play and scrub", () =>
  visit("arm.html", "clip", async (page) => {
    const rest = await pickVertex(page, 160);
    await page.selectOption("#clip", { label: "bend" });
    await scrub(page, 1.2);
    assertNear(await vertexPosition(page), bent(rest, 0.9));
    await page.click("#play");
    await page.waitForFunction(() => document.getElementById("clock")?.textContent !== "1.20 s");
    await page.click("#play");
    assertNear(await vertexPosition(page), bent(rest, 0.75 * Number.parseFloat(await page.innerText("#clock"))), 0.01);

    await page.selectOption("#clip", { label: "limbs forward and back" });
    assert(Math.abs((await vertexPosition(page))[2] - rest[2]) > 0.1);
    await scrub(page, 0);
    assertNear(await vertexPosition(page), rest);
  }));

test("a morph slider moves the mesh", () =>
  visit("arm.html", "morphed", async (page) => {
    const [[x, y, z], thin] = [await pickVertex(page, 100), await pixels(page)];
    await page.getByRole("slider", { name: "thick" }).fill("0.5");
    assertNear(await vertexPosition(page), [1.5 * x, y, 1.5 * z]);
    const thick = await pixels(page);
    assertNear([(thick.right - thick.left) / (thin.right - thin.left)], [1.5], 0.04);
  }));

test("dual quaternions keep the girth that linear skinning loses in a twist", () =>
  visit("arm.html", "twisted", async (page) => {
    const girth = (/** @type {number[]} */ [x, , z]) => Math.hypot(x, z);
    const [rest, whole] = [await pickVertex(page, 0), await pixels(page)];
    await pickInTree(page, "fore");
    await page.getByLabel("Turn Y", { exact: true }).fill("150");
    assert(girth(await vertexPosition(page)) < 0.6 * girth(rest));
    assert((await pixels(page)).drawn < 0.95 * whole.drawn);
    await page.getByLabel("Dual quaternion").check();
    const kept = await vertexPosition(page);
    assertNear([girth(kept), kept[1]], [girth(rest), rest[1]]);
    assertNear([(await pixels(page)).drawn / whole.drawn], [1], 0.02);
  }));

test("a prop names its joint, and a texture is mirrored beyond its edge", () => {
  edit("arm.glb", "prop.glb", (json, floatsOf) => {
    const stud = nodeNamed(json, "Stud");
    const { attributes } = json.meshes[json.nodes[stud].mesh].primitives[0];
    for (const name of ["JOINTS_0", "WEIGHTS_0"]) delete attributes[name];
    json.nodes[nodeNamed(json, "fore")].children.push(
      json.nodes.push({ name: "Ring", mesh: json.nodes[stud].mesh }) - 1,
    );
    json.nodes[stud] = {};
    // Blue, and red to its right. At 1.75 it is blue if it is mirrored, and red if it repeats or is clamped.
    const png = "iVBORw0KGgoAAAANSUhEUgAAAAIAAAABCAIAAAB7QOjdAAAAD0lEQVR4nGNgYPj/n4EBAAcAAf8DN59tAAAAAElFTkSuQmCC";
    json.images[0] = { uri: `data:image/png;base64,${png}` };
    json.samplers = [{ wrapS: 33648 }];
    json.textures[0].sampler = 0;
    floatsOf(json.meshes[0].primitives[0].attributes.TEXCOORD_0).fill(1.75);
  });
  autorig("preview", "prop.glb", "-o", "prop.html");
  return visit("prop.html", "prop", async (page) => {
    const { blue, drawn } = await pixels(page);
    assert(blue > 0.85 * drawn);
    assert.match(await page.innerText("#meshes"), /Ring\s+on fore/);
    await page.locator("#meshes input").first().uncheck();
    await page.uncheck("#show-skeleton");
    const { x, y } = await pixels(page);
    await page.mouse.click(x, y);
    assert.match(await page.innerText("#vertex"), /A prop on\s+fore/);
  });
});

test("the keyboard alone does it, in a narrow window", () =>
  visit(
    "arm.html",
    "narrow",
    async (page) => {
      const whole = await pixels(page);
      for (const key of ["Tab", "+", "+", "Enter"]) await page.keyboard.press(key);
      assert((await pixels(page)).drawn > 1.2 * whole.drawn);
      assert.match(await page.innerText("#vertex"), /fore/);
      for (let tabs = 0; tabs < 30 && !(await page.locator("#joints:focus").count()); tabs++)
        await page.keyboard.press("Tab");
      for (const key of ["ArrowDown", "ArrowDown", "Tab", "Tab", "PageUp"]) await page.keyboard.press(key);
      assert.equal(await page.innerText("#joint-name"), "fore");
      assert(Number(await page.getByLabel("Turn X", { exact: true }).inputValue()) > 0);
      const overflows = (/** @type {Element[]} */ all) => all.some((each) => each.scrollWidth > each.clientWidth);
      assert(!(await page.locator("html, aside, #toolbar, #playbar").evaluateAll(overflows)));
    },
    { width: 360, height: 700 },
  ));

test("without WebGL it says so, and still lists the findings", () =>
  visit(
    "arm.html",
    "no-webgl",
    async (page) => {
      assert.match(await page.innerText("#notice"), /no WebGL/);
      assert.match((await page.textContent("#findings")) ?? "", /Stud/);
    },
    { before: () => Object.assign(HTMLCanvasElement.prototype, { getContext: () => null }) },
  ));

test("a name that looks like markup is only a name", () =>
  visit("arm.html", "strange-name", async (page) => {
    await pickInTree(page, "script");
    await pickVertex(page, 50);
    for (const id of ["#joint-name", "#legend", "#vertex", "#joints", "#meshes"]) {
      assert((await page.innerText(id)).includes(`</script><img src=x onerror="document.title='run'"><!--`), id);
    }
    assert.equal(await page.locator("img").count(), 0);
    assert.equal(await page.title(), "arm.glb · autorig");
  }));
