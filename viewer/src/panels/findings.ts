// What `autorig check` found. Choosing a finding shows it on the character, and opens its explanation.

import type { FindingData } from "../data.ts";
import { make, withCode } from "../dom.ts";
import type { Stage } from "../stage/stage.ts";

export function findingList(stage: Stage): HTMLElement {
  const { state } = stage;
  const panel = make("div", { id: "findings" });
  let items: { finding: FindingData; head: HTMLElement; more: HTMLElement }[] = [];

  const itemOf = (finding: FindingData) => {
    const { severity, rule, mesh, message, fix, explanation } = finding;
    const { figures } = state.data;
    const where = [rule, figures.length > 1 && rule !== "difference" && figures[finding.figure].name, mesh];
    const onclick = () =>
      state.finding === finding ? state.set({ finding: null, vertex: null }) : stage.visit(finding);
    const about = make("span", { className: "hint" }, where.filter(Boolean).join(" · "));
    const head = make("button", { type: "button", className: severity, title: severity, onclick }, message, about);
    const advice = fix ? [make("p", {}, make("b", {}, "Fix: "), ...withCode(fix))] : [];
    return {
      finding,
      head,
      more: make("div", {}, ...advice, make("p", { className: "hint" }, ...withCode(explanation))),
    };
  };
  const fill = () => {
    items = state.data.findings.map(itemOf);
    const listOf = (areNotes: boolean) => {
      const own = items.filter(({ finding }) => (finding.severity === "info") === areNotes);
      return make("ul", {}, ...own.map(({ head, more }) => make("li", {}, head, more)));
    };
    const [faults, notes] = [listOf(false), listOf(true)];
    const count = notes.children.length;
    const summary = make("summary", {}, count === 1 ? "1 note" : `${count} notes`);
    panel.replaceChildren(
      faults.children.length ? faults : make("p", { className: "sound" }, "No faults found"),
      ...(count ? [make("details", { id: "notes" }, summary, notes)] : []),
    );
  };
  state.follow((change) => {
    if (change === "load") fill();
    if (change === "pose") return;
    for (const { finding, head, more } of items) {
      head.ariaExpanded = `${finding === state.finding}`;
      more.hidden = finding !== state.finding;
    }
  });
  return panel;
}
