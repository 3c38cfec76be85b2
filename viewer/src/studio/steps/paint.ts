// The brushes, the joint to paint, and the locks.

import { button, checkbox, choices, make, slider } from "../../dom.ts";
import { jointList } from "../../panels/joints.ts";
import { meshList } from "../../panels/meshes.ts";
import { turnPanel } from "../../panels/turn.ts";
import { chips, folded, hint, mirrorBox, section } from "../controls.ts";
import type { BrushKind } from "../protocol.ts";
import type { Studio } from "../studio.ts";

const BRUSHES: [BrushKind, string][] = [
  ["add", "Add"],
  ["subtract", "Subtract"],
  ["set", "Set"],
  ["smooth", "Smooth"],
];
/** The least, the most and a step, in percent of the character's size. */
const SIZES = [0.25, 15, 0.25];

export function resizeBrush(studio: Studio, factor: number): void {
  studio.choose({ size: Math.min(Math.max(studio.choices.size * factor, SIZES[0]), SIZES[1]) });
}

export function paintStep(studio: Studio): HTMLElement {
  return make("div", {}, brushSection(studio), jointSection(studio), ...extras(studio));
}

function brushSection(studio: Studio): HTMLElement {
  const own = studio.choices;
  const brushes = choices("Brush", BRUSHES, (brush) => studio.choose({ brush }));
  const size = slider("Size", SIZES, (size) => studio.choose({ size }));
  const value = slider("Weight", [0, 1, 0.05], (value) =>
    studio.choose({ values: { ...own.values, [own.brush]: value } }),
  );
  size.label.title = "[ and ]";
  studio.follow(() => {
    brushes.show(own.brush);
    size.show(own.size);
    value.show(own.values[own.brush]);
    value.label.children[0].textContent = own.brush === "set" ? "Weight" : "Strength";
  });
  return section(brushes.group, size.label, value.label, mirrorBox(studio, "mirror-strokes"));
}

function jointSection(studio: Studio): HTMLElement {
  const own = studio.choices;
  const setLock = (joint: string, isLocked: boolean) =>
    studio.choose({ locks: [...own.locks.filter((name) => name !== joint), ...(isLocked ? [joint] : [])] });
  const lock = checkbox("Lock", (isLocked) => own.picked !== null && setLock(own.picked, isLocked));
  lock.input.id = "lock";
  lock.label.title = "No stroke changes a locked joint's weight";
  const [name, help] = [make("h2", {}), hint("Ctrl+click picks another joint.")];
  const unlock = (joint: string) => ({ text: `${joint} ×`, title: "Unlock", click: () => setLock(joint, false) });
  studio.follow(() => {
    name.textContent = own.picked ?? "Click a part to pick its joint";
    name.className = own.picked === null ? "" : "picked";
    lock.label.hidden = help.hidden = own.picked === null;
    lock.input.checked = own.locks.includes(own.picked ?? "");
  });
  return section(
    make("div", { className: "row spread" }, name, lock.label),
    help,
    jointList(studio.stage.state),
    chips(studio, "locks", () => own.locks.map(unlock), "Locked"),
  );
}

function extras(studio: Studio): HTMLElement[] {
  const { state } = studio.stage;
  const clear = button("", () => studio.change({ kind: "clearEdits" }), { id: "clear-edits" });
  const edits = section(clear);
  studio.follow(() => {
    const count = studio.project?.edits ?? 0;
    edits.hidden = !count;
    clear.textContent = count === 1 ? "Clear 1 edit" : `Clear ${count} edits`;
  });
  const pose = folded("Pose", hint("Turn the picked joint, or stop a clip at any frame."), turnPanel(state));
  return [pose, folded("Meshes", hint("Hidden meshes are not painted."), meshList(state)), edits];
}
