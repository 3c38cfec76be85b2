// The picked vertex: where it is, and its joints and stored weights in each file.

import { button, make, rounded } from "../dom.ts";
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
    if (vertex !== null)
      place.textContent = `at ${[...state.deformer.position(vertex)].map((value) => rounded(value, 4)).join(", ")}`;
    if (vertex !== null && (vertex !== shown || change === "weights")) {
      const { name, firstVertex, skin } = data.mesh.submeshes[character.submeshOf(vertex)];
      const close = button("×", () => state.set({ vertex: null }), { className: "plain", ariaLabel: "Close" });
      const title = make("h2", {}, make("span", {}, `Vertex ${vertex - firstVertex} of ${name}`), close);
      const weights =
        skin === null ? [propNote(state, vertex)] : data.figures.map((_, figure) => weightTable(state, figure, vertex));
      panel.replaceChildren(title, place, ...weights);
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

function weightTable(state: State, figure: number, vertex: number): HTMLElement {
  const { figures } = state.data;
  const row = (name: HTMLElement | string, weight: number, className = "") =>
    make("tr", { className }, make("th", { scope: "row" }, name), make("td", {}, weight.toFixed(3)));
  const influences = state.character.influences(vertex, figure);
  const rows = influences.map(([joint, weight]) => row(jointButton(state, joint), weight));
  const sum = influences.reduce((all, [, weight]) => all + weight, 0);
  if (Math.abs(sum - 1) > SUM_TOLERANCE) rows.push(row(rows.length ? "Sum, not 1" : "No weights", sum, "fault"));
  return make("table", {}, ...(figures.length > 1 ? [make("caption", {}, figures[figure].name)] : []), ...rows);
}
