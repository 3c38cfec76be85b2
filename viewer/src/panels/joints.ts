// The searchable tree of joints.

import { make } from "../dom.ts";
import { search } from "../model/search.ts";
import type { State } from "../state.ts";

/** Deeper joints are indented no further, so that their names stay in view. */
const MOST_INDENT = 12;

export function jointList(state: State): HTMLElement {
  const field = make("input", {
    id: "search",
    type: "search",
    placeholder: "Find: left arm, knee…",
    ariaLabel: "Search joints",
  });
  const list = make("select", { id: "joints", size: 7, ariaLabel: "Joints" });
  const nothing = make("p", { id: "no-joints", className: "hint", role: "status" });
  let shown: { joint: number | null; doubtful: string[] } = { joint: null, doubtful: [] };
  const pick = (joint: number | null) => {
    state.set({ finding: null });
    state.pickJoint(joint);
  };

  const fill = () => {
    const { joints } = state.data;
    const { found } = search(joints, field.value);
    const depths: number[] = [];
    for (const { parent } of joints) depths.push(parent === null ? 0 : depths[parent] + 1);
    const option = (joint: number) => {
      const { name, label } = joints[joint];
      const indent = field.value ? "" : "\u00a0\u00a0".repeat(Math.min(depths[joint], MOST_INDENT));
      const isDoubtful = state.doubtful.includes(name);
      const properties = { value: `${joint}`, title: label ?? "", className: isDoubtful ? "doubtful" : "" };
      return make("option", properties, indent + name + (isDoubtful ? " ?" : ""));
    };
    list.replaceChildren(...found.map(option));
    list.hidden = !found.length;
    nothing.textContent = found.length || !joints.length ? "" : `No joint matches “${field.value.trim()}”.`;
    list.value = `${state.joint}`;
  };
  field.oninput = fill;
  field.onkeydown = ({ key }) => {
    const { best } = search(state.data.joints, field.value);
    if (key === "Enter" && best !== null) pick(best);
  };
  list.onchange = () => pick(list.value ? Number(list.value) : null);
  // A click shows in the list before it is reported, so the list is touched only when the state differs from before.
  state.follow((change) => {
    if (change === "load" || state.doubtful !== shown.doubtful) fill();
    else if (state.joint !== shown.joint) list.value = `${state.joint}`;
    shown = { joint: state.joint, doubtful: state.doubtful };
  });
  return make("div", { className: "stack" }, field, list, nothing);
}
