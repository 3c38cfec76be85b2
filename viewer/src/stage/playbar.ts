// The bar below the character: choosing, playing and scrubbing clips and test poses.

import { button, checkbox, make } from "../dom.ts";
import type { Source } from "../model/pose.ts";
import type { State } from "../state.ts";

const nameOf = (source: Source) =>
  source === "bind" ? "Bind pose" : source === "stored" ? "Stored pose" : source.name;

export function playbar(state: State): HTMLElement {
  let sources: Source[] = [];
  const list = make("select", { id: "clip", ariaLabel: "Pose or clip" });
  const play = button("Play", () => state.togglePlaying(), { id: "play", className: "primary", title: "Space" });
  const time = make("input", { id: "time", type: "range", min: "0", step: "any", ariaLabel: "Time" });
  const clock = make("output", { id: "clock", ariaLive: "off" });
  const springs = checkbox("Springs", (usesSprings) => state.set({ usesSprings }));
  const bar = make("div", { id: "playbar" }, play, list, time, clock, springs.label);
  list.onchange = () => {
    const source = sources[Number(list.value)];
    state.set({ finding: null });
    state.show(source);
  };
  time.oninput = () => {
    const wanted = time.valueAsNumber;
    state.pause();
    state.show(state.pose.source, wanted);
  };

  const fill = () => {
    const { clips, joints, springs: all } = state.data;
    // A finding's pose is listed for as long as it is on show.
    sources = [...new Set<Source>(["bind", "stored", ...clips, state.pose.source])];
    const options = (wanted: (source: Source) => boolean) =>
      sources.flatMap((source, place) =>
        wanted(source) ? [make("option", { value: `${place}` }, nameOf(source))] : [],
      );
    const group = (label: string, isTest: boolean) =>
      make("optgroup", { label }, ...options((source) => typeof source !== "string" && source.isTest === isTest));
    const groups = [group("Clips", false), group("Test poses", true)].filter((own) => own.children.length);
    list.replaceChildren(...options((source) => typeof source === "string"), ...groups);
    bar.hidden = !joints.length && !clips.length;
    play.disabled = !clips.some((clip) => clip.duration > 0);
    springs.label.hidden = !all.length;
  };
  let shown: Source | null = null;
  state.follow((change) => {
    const { source, duration } = state.pose;
    // Touching the list in every frame would undo a choice that is being made in it.
    if (change === "load" || source !== shown) {
      if (change === "load" || !sources.includes(source) || sources.length > state.data.clips.length + 2) fill();
      list.value = `${sources.indexOf(source)}`;
      shown = source;
    }
    const label = state.isPlaying ? "Pause" : "Play";
    if (play.textContent !== label) play.textContent = label;
    Object.assign(time, { disabled: !duration, max: `${duration || 1}`, valueAsNumber: state.pose.time });
    clock.value = `${state.pose.time.toFixed(2)} s`;
    Object.assign(springs.input, { checked: state.usesSprings, disabled: !state.hasFreeSprings });
    springs.label.title = state.hasFreeSprings ? "Swing hair and cloth" : "This clip moves them itself";
  });
  return bar;
}
