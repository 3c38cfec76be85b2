// The picked vertex: where it is, and its joints and stored weights in each file.

import { MathUtils } from "three";
import { button, make } from "../dom.ts";
import type { State } from "../state.ts";

/** As for `check`: weights that are stored in eight bits sum to within this. */
const SUM_TOLERANCE = 0.01;

export function vertexPanel(state: State): HTMLElement {
  const panel = make("div", { id: "vertex", ariaLive: "polite" });
  const place = make("p", { id: "vertex-position", className: "hint", ariaLive: "off" });
  let shown: number | null = null;
  state.follow((change) => {
    const { vertex, character, data } = state;
    panel.hidden = vertex === null;
    if (vertex !== null) {
      const position = state.deformer.position(vertex);
      // Four digits of the largest coordinate, so that one that is all but zero shows as zero.
      const decimals = MathUtils.clamp(3 - Math.floor(Math.log10(position.length())), 0, 20);
      place.textContent = `at ${[...position].map((value) => Number(value.toFixed(decimals))).join(", ")}`;
    }
    if (vertex !== null && (vertex !== shown || change === "weights")) {
      const close = button("×", () => state.set({ vertex: null }), { className: "plain", ariaLabel: "Close" });
      const title = make("h2", {}, make("span", {}, `Vertex ${numberOf(state, vertex)}`), close);
      const isProp = data.mesh.submeshes[character.submeshOf(vertex)].skin === null;
      panel.replaceChildren(title, place, ...(isProp ? [propNote(state, vertex)] : weightTables(state, vertex)));
    }
    shown = vertex;
  });
  return panel;
}

function jointButton(state: State, joint: number): HTMLElement {
  return button(state.data.joints[joint].name, () => state.pickJoint(joint), { className: "plain" });
}

function propNote(state: State, vertex: number): HTMLElement {
  const holder = state.influences(vertex).at(0);
  return holder ? make("p", {}, "A prop on ", jointButton(state, holder[0])) : make("p", {}, "It has no skin.");
}

function numberOf({ data, character }: State, vertex: number): string {
  const { name, firstVertex } = data.mesh.submeshes[character.submeshOf(vertex)];
  return `${vertex - firstVertex} of ${name}`;
}

function weightTables(state: State, vertex: number): HTMLElement[] {
  const { figures } = state.data;
  return figures.flatMap(({ name }, figure) => {
    const own = weightTable(state, figure, vertex, figures.length > 1 ? name : "");
    const twin = state.character.unlikeTwin(vertex, figure);
    return twin === null ? [own] : [own, weightTable(state, figure, twin, `Its twin, ${numberOf(state, twin)}`)];
  });
}

function weightTable(state: State, figure: number, vertex: number, caption: string): HTMLElement {
  const row = (name: HTMLElement | string, weight: number, className = "") =>
    make("tr", { className }, make("th", { scope: "row" }, name), make("td", {}, weight.toFixed(3)));
  const influences = state.character.influences(vertex, figure);
  const rows = influences.map(([joint, weight]) => row(jointButton(state, joint), weight));
  const sum = influences.reduce((all, [, weight]) => all + weight, 0);
  if (Math.abs(sum - 1) > SUM_TOLERANCE) rows.push(row(rows.length ? "Sum, not 1" : "No weights", sum, "fault"));
  return make("table", {}, make("caption", {}, caption), ...rows);
}
