// The words on the picture: each file's name, and what the colours mean.

import { make } from "../dom.ts";
import type { State } from "../state.ts";

export function captions(state: State): HTMLElement {
  const row = make("div", { id: "captions" });
  state.follow((change) => {
    if (change !== "load") return;
    const { figures } = state.data;
    row.replaceChildren(...(figures.length > 1 ? figures.map(({ name }) => make("span", {}, name)) : []));
  });
  return row;
}

export function legend(state: State): HTMLElement {
  const top = make("span", {});
  const row = make("div", { id: "legend" }, "0", make("span", { id: "ramp" }), top);
  state.follow((change) => {
    if (change === "pose") return;
    top.textContent = topOfScale(state);
    row.hidden = !top.textContent;
  });
  return row;
}

function topOfScale({ view, joint, character, data }: State): string {
  if (view === "difference")
    return `${Number(character.largestDifference.toPrecision(3))}% of its size apart, in test poses`;
  return view === "weights" && joint !== null ? `1 · ${data.joints[joint].name}` : "";
}
