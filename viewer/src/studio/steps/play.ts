// The character's clips, and adding more.

import { button, make } from "../../dom.ts";
import { chips, hint, section, settingBox } from "../controls.ts";
import { chooser } from "../dropping.ts";
import type { Studio } from "../studio.ts";

export function playStep(studio: Studio): HTMLElement {
  const files = chooser(studio, "clip-files", true);
  const remove = (name: string) => ({
    text: `${name} ×`,
    title: "Remove its clips",
    click: () => studio.change({ kind: "removeClip", name }),
  });
  const adding = section(
    settingBox(studio, "animate", "Generated motions"),
    button("Add a clip…", () => files.click()),
    hint("Or drop a BVH, FBX or GLB file."),
    chips(studio, "clips", () => studio.project?.clips.map(remove) ?? []),
    files,
  );
  return make("div", {}, doubts(studio), section(clipButtons(studio)), adding);
}

function doubts(studio: Studio): HTMLElement {
  const words = make("p", {});
  const check = button("Check the joints", () => studio.goTo("joints"), { id: "check-joints" });
  const box = section(make("div", { id: "doubts", className: "stack" }, words, check));
  studio.follow(() => {
    const { doubtful = [], confidence = 1 } = studio.project?.fit ?? {};
    const some = doubtful.length === 1 ? "One joint" : `${doubtful.length} joints`;
    words.textContent = confidence < 0.5 ? "The skeleton may be wrong." : `${some} may be out of place.`;
    box.hidden = !doubtful.length && confidence >= 0.5;
  });
  return box;
}

function clipButtons(studio: Studio): HTMLElement {
  const { state } = studio.stage;
  const grid = make("div", { id: "motions" });
  let buttons: [unknown, HTMLButtonElement][] = [];
  state.follow((change) => {
    if (change === "load") {
      const own = state.data.clips.filter(({ isTest }) => !isTest);
      buttons = (own.length ? own : state.data.clips).map((clip) => {
        const play = () => {
          state.show(clip, 0);
          state.play();
        };
        return [clip, button(clip.name, play, { title: clip.name })];
      });
      grid.replaceChildren(...buttons.map(([, made]) => made));
    }
    if (change !== "pose") for (const [clip, made] of buttons) made.ariaPressed = `${clip === state.pose.source}`;
  });
  return grid;
}
