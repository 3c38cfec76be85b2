import { button, choices, element, make } from "../dom.ts";
import { Stage } from "../stage/stage.ts";
import type { Mode } from "../state.ts";
import type { Step } from "./choices.ts";
import { acceptDrops, chooser } from "./dropping.ts";
import { showMessages, showProgress } from "./messages.ts";
import { Painter } from "./painter.ts";
import { downloadStep, saveBeside } from "./steps/download.ts";
import { JointStep } from "./steps/joints.ts";
import { paintStep, resizeBrush } from "./steps/paint.ts";
import { playStep } from "./steps/play.ts";
import { Studio } from "./studio.ts";

const STEPS: [Step, string][] = [
  ["joints", "Joints"],
  ["paint", "Paint"],
  ["play", "Play"],
  ["download", "Download"],
];
const BRUSH_GROWTH = 1.25;

const stage = new Stage(element("stage"));
const studio = new Studio(stage);
const [jointStep, painter] = [new JointStep(studio), new Painter(studio)];
const { state } = stage;

function showSteps(): void {
  const tabs = choices("Step", STEPS, (step) => studio.goTo(step));
  const panels = [jointStep.element, paintStep(studio), playStep(studio), downloadStep(studio)];
  const following = () => STEPS.at(STEPS.findIndex(([step]) => step === studio.choices.step) + 1);
  const next = button("", () => studio.goTo(following()?.[0] ?? "download"), {
    id: "next",
    className: "primary large",
  });
  element("steps").append(tabs.group);
  element("panels").prepend(...panels);
  element("footer").append(next);
  studio.follow(() => {
    tabs.show(studio.choices.step);
    for (const [place, panel] of panels.entries()) panel.hidden = STEPS[place][0] !== studio.choices.step;
    element("footer").hidden = !following();
    next.textContent = `${following()?.[1]} →`;
  });
}

function showHeader(): void {
  const files = chooser(studio, "files-to-open", false);
  const [undo, redo] = [element<HTMLButtonElement>("undo"), element<HTMLButtonElement>("redo")];
  document.body.append(files);
  element("open").onclick = element("choose").onclick = () => files.click();
  [undo.onclick, redo.onclick] = [() => studio.ask("undo"), () => studio.ask("redo")];
  studio.follow(() => {
    const { project, canUndo, canRedo } = studio.status;
    [undo.disabled, redo.disabled] = [!canUndo, !canRedo];
    element("title").textContent = element("title").title = project?.name ?? "";
    document.title = project ? `${project.name} · autorig studio` : "autorig studio";
    document.body.classList.toggle("empty", !project);
    element("welcome").hidden = project !== null || studio.waiting > 0;
  });
}

function showWarnings(): void {
  studio.follow(() => {
    const warnings = studio.project?.warnings ?? [];
    element("warnings").hidden = !warnings.length;
    element("warning-count").textContent = warnings.length === 1 ? "1 warning" : `${warnings.length} warnings`;
    element("warning-list").replaceChildren(...warnings.map((warning) => make("li", {}, warning)));
  });
}

/** What a drag does, and how the character looks, follow the step. */
function steerStage(): void {
  let [shownStep, wanted]: [Step | null, Mode] = [null, "pose"];
  studio.follow(() => {
    const { step, mirrored } = studio.choices;
    const fit = studio.project?.fit;
    const moves = studio.isAt("joints") && fit;
    const mode = moves ? (jointStep.placer ? "brush" : "move") : studio.isAt("paint") ? "brush" : "pose";
    stage.brush = jointStep.placer ?? painter;
    if (mode !== wanted) {
      wanted = mode;
      state.set({ mode, vertex: null });
      if (moves && mode === "brush") state.show("bind");
    }
    if (step !== shownStep && studio.isAt(step)) {
      shownStep = step;
      if (step === "paint") state.pause();
      else if (step !== "joints") state.pickJoint(null);
      if (step === "download") state.show("bind");
      state.set({ view: step === "paint" ? "weights" : "textured" });
    }
    const doubtful = fit?.doubtful ?? [];
    if (mirrored !== state.mirrorsMarkers || `${doubtful}` !== `${state.doubtful}`) {
      state.set({ mirrorsMarkers: mirrored, doubtful });
    }
  });
  state.listen((change) => {
    if (change !== "choice" && change !== "load") return;
    const picked = state.joint === null ? null : state.data.joints[state.joint].name;
    if (picked !== studio.choices.picked) studio.choose({ picked });
    // Playing ends the moving of joints, and the clips are in the next view.
    if (wanted === "move" && state.mode === "pose" && studio.choices.step === "joints") studio.goTo("play");
  });
}

function pressed(event: KeyboardEvent): void {
  const { target, shiftKey } = event;
  if (!studio.project || (target instanceof HTMLInputElement && ["text", "search"].includes(target.type))) return;
  const key = (event.ctrlKey || event.metaKey) && !event.altKey ? `ctrl ${event.key.toLowerCase()}` : event.key;
  const keys: Record<string, (() => unknown) | undefined> = {
    "ctrl z": () => studio.ask(shiftKey ? "redo" : "undo"),
    "ctrl y": () => studio.ask("redo"),
    "ctrl s": () => (studio.project?.isOnDisk ? saveBeside(studio) : studio.goTo("download")),
    "[": () => resizeBrush(studio, 1 / BRUSH_GROWTH),
    "]": () => resizeBrush(studio, BRUSH_GROWTH),
    Escape: () => jointStep.cancelPlacing(),
  };
  if (keys[key]) event.preventDefault();
  keys[key]?.();
}

async function start(): Promise<void> {
  const { picked, step } = studio.choices;
  const shown = studio.ask("show");
  for (const show of [showSteps, showHeader, showWarnings, steerStage]) show();
  for (const show of [showProgress, showMessages, acceptDrops]) show(studio);
  addEventListener("keydown", pressed);
  await shown;
  if (studio.isAt("play")) studio.playOn();
  else if (picked !== null && step !== "download") state.pickJoint(state.jointNamed(picked));
}

// Tests find the joints on the screen through this.
Object.assign(window, { stage });
start();
