// What lies over the stage: progress, errors and notes.

import { button, element, make } from "../dom.ts";
import { progress } from "./server.ts";
import type { Studio } from "./studio.ts";

/** Quicker work than this shows no progress. */
const PATIENCE_MILLISECONDS = 200;
/** The words for each of the program's stages, and how much of the work is done by then. */
const STAGES: Record<string, [string, number] | undefined> = {
  Fit: ["Finding the joints", 0.25],
  Weld: ["Weighting", 0.6],
  Surface: ["Weighting", 0.65],
  Bones: ["Weighting", 0.7],
  Solve: ["Weighting", 0.75],
  Finish: ["Weighting", 0.8],
  Patch: ["Finishing", 0.9],
};

export function showProgress(studio: Studio): void {
  const [box, words, bar] = [element("progress"), element("progress-words"), element<HTMLProgressElement>("bar")];
  let isWatching = false;
  const watch = async () => {
    isWatching = true;
    [words.textContent, bar.value] = ["Working", 0.1];
    while (studio.waiting) {
      const { answered } = studio;
      await new Promise((done) => setTimeout(done, PATIENCE_MILLISECONDS));
      // A stroke is many quick requests, one after the other.
      box.hidden = !studio.waiting || studio.answered !== answered;
      if (box.hidden) continue;
      const stage = STAGES[await progress()];
      if (stage) [words.textContent, bar.value] = [stage[0], Math.max(bar.value, stage[1])];
    }
    isWatching = false;
  };
  studio.follow(() => {
    document.body.ariaBusy = `${studio.waiting > 0}`;
    if (!studio.waiting) box.hidden = true;
    else if (!isWatching) watch();
  });
}

export function showMessages(studio: Studio): void {
  const [box, text] = [element("message"), make("div", {})];
  box.append(
    text,
    button("×", () => studio.say([]), { ariaLabel: "Dismiss" }),
  );
  studio.follow(() => {
    const { error, notes } = studio;
    const fix = error?.fix ? [make("p", { className: "hint" }, `Fix: ${error.fix}`)] : [];
    const lines = [...(error ? [error.problem] : []), ...notes].map((line) => make("p", {}, line));
    text.replaceChildren(...lines, ...fix);
    box.hidden = !lines.length;
    box.classList.toggle("error", error !== null);
  });
}
