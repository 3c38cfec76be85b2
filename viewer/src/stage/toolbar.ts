// The buttons above the character: what it is coloured by, and where it is seen from.

import { button, checkbox, choices, make } from "../dom.ts";
import type { State, View } from "../state.ts";
import type { Side } from "./camera.ts";

const VIEWS: [View, string][] = [
  ["textured", "Textured"],
  ["weights", "Weights"],
  ["wireframe", "Wire"],
  ["difference", "Difference"],
];

export function toolbar(state: State, stage: { look(side: Side): void; frame(): void }): HTMLElement {
  const views = choices("View", VIEWS, (view) => state.set({ view }));
  const bones = checkbox("Bones", (showsSkeleton) => state.set({ showsSkeleton }));
  bones.input.id = "show-skeleton";
  const sides = make(
    "div",
    { className: "segmented" },
    button("Front", () => stage.look("front"), { title: "Key 1" }),
    button("Side", () => stage.look("side"), { title: "Key 3" }),
    button("Top", () => stage.look("top"), { title: "Key 7" }),
    button("Frame", () => stage.frame(), { id: "frame", title: "Show the whole character (Home)" }),
  );
  state.follow((change) => {
    if (change === "pose") return;
    views.show(state.view);
    views.labels[3].hidden = !state.character.differences;
    bones.input.checked = state.showsSkeleton || state.mode === "move";
    bones.input.disabled = state.mode === "move";
  });
  return make("div", { id: "toolbar" }, views.group, bones.label, sides);
}
