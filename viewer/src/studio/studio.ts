// Asks the program for each change, one after the other, and puts its answers on the stage.

import type { PageData } from "../data.ts";
import type { Stage } from "../stage/stage.ts";
import { type Choices, recalled, remember, type Step } from "./choices.ts";
import type { Action, Change, Dropped, Failure, Project, ServerView, Setting, Status } from "./protocol.ts";
import { type Answer, parsed, send } from "./server.ts";

/** A character whose box or axes change by more than this share is framed anew. */
const MOVED = 0.05;

const viewOf = (step: Step): ServerView => (step === "joints" ? "joints" : "result");

export class Studio {
  readonly choices = recalled();
  status: Status = { project: null, canUndo: false, canRedo: false, mostUploadBytes: 0 };
  error: Failure | null = null;
  notes: string[] = [];
  /** How many requests are not answered yet. */
  waiting = 0;
  answered = 0;
  /** The model on the stage, and in which view. */
  private shown: { id: number; view: ServerView } | null = null;
  private last: Promise<unknown> = Promise.resolve();
  private readonly warned = new Set<string>();
  private readonly listeners: (() => void)[] = [];

  constructor(readonly stage: Stage) {}

  get project(): Project | null {
    return this.status.project;
  }

  /** Whether the stage shows what this step works on. Until then a drag would be in the wrong pose. */
  isAt(step: Step): boolean {
    return this.choices.step === step && this.shown?.view === viewOf(step);
  }

  /** Calls the listener now, and after every change. */
  follow(listener: () => void): void {
    this.listeners.push(listener);
    listener();
  }

  changed(): void {
    for (const listener of this.listeners) listener();
  }

  choose(choices: Partial<Choices>): void {
    remember(Object.assign(this.choices, choices));
    this.changed();
  }

  async goTo(step: Step): Promise<void> {
    const needsView = viewOf(step) !== viewOf(this.choices.step) || this.shown?.view !== viewOf(step);
    this.say([]);
    this.choose({ step });
    if (needsView) await this.ask("show");
    if (step === "play" && this.isAt("play")) this.playOn();
  }

  say(notes: string[], error: Failure | null = null): void {
    [this.notes, this.error] = [notes, error];
    this.changed();
  }

  setting(key: string, table = "rig"): Setting {
    return this.project?.settings[table]?.[key] ?? null;
  }

  set(key: string, value: Setting, table = "rig"): Promise<boolean> {
    return this.change({ kind: "set", table, key, value });
  }

  /** Whether it was taken. */
  async change(change: Change): Promise<boolean> {
    return !(await this.ask({ change })).summary.error;
  }

  async drop(files: Dropped[], asMotion: boolean): Promise<void> {
    const known = new Set(this.stage.state.data.clips.map(({ name }) => name));
    const before = this.shown?.id;
    const { summary } = await this.ask({ drop: { asMotion } }, files, "result");
    if (summary.error) return;
    this.choose({ step: "play" });
    const isNew = this.shown?.id !== before;
    const added = this.stage.state.data.clips.findLast(({ name, isTest }) => !isTest && !known.has(name));
    if (added && !isNew && this.project?.clips.length) this.stage.state.show(added, 0);
    this.playOn();
  }

  /** Plays the clip on show, or else the idle, or else the first. */
  playOn(): void {
    const { state } = this.stage;
    const clips = state.data.clips.filter(({ isTest }) => !isTest);
    const idle = clips.find(({ name }) => /idle/i.test(name));
    if (!state.pose.duration && idle) state.show(idle, 0);
    state.play();
  }

  ask(action: Action, files: Dropped[] = [], view = viewOf(this.choices.step)): Promise<Answer> {
    this.waiting++;
    this.say([]);
    const answer = this.last.then(async () => {
      const answer = await send({ view, has: this.shown?.id ?? null, action }, files, this.status.mostUploadBytes);
      const { error, notes = [] } = answer.summary;
      [this.notes, this.error] = [[...this.notes, ...notes], error ?? this.error];
      await this.take(answer, view).catch((cause) => {
        this.error = { problem: `The character cannot be shown: ${cause}`, fix: "reload the page" };
      });
      this.waiting--;
      this.answered++;
      this.changed();
      return answer;
    });
    this.last = answer;
    return answer;
  }

  /** Puts the character back as the program has it, after a refused drag or stroke, and keeps the reason on show. */
  async recover(): Promise<void> {
    const { error } = this;
    await this.ask("show");
    this.say([], error);
  }

  private async take({ summary, content }: Answer, view: ServerView): Promise<void> {
    const { stage } = this;
    const { project } = summary.status ?? this.status;
    if (project && summary.content === "data") {
      const [data, before] = [parsed<PageData>(content), stage.state.data];
      const keepView = this.shown?.id === project.id;
      for (const joint of data.joints) joint.isMarker = project.fit?.movable.includes(joint.name) ?? false;
      if (this.shown && !keepView) Object.assign(this.choices, { locks: [], picked: null });
      await stage.load(data, { keepView });
      if (keepView && hasMoved(before, data)) stage.look("front");
    } else if (summary.content === "weights") {
      stage.state.setWeights(parsed(content));
      stage.state.markers.moved.clear();
    }
    if (project && summary.content && summary.content !== "file") this.shown = { id: project.id, view };
    // A warning is pointed out once, and then stays in the list.
    const fresh = project?.warnings.filter((warning) => !this.warned.has(`${project.id} ${warning}`)) ?? [];
    for (const warning of fresh) this.warned.add(`${project?.id} ${warning}`);
    this.notes.push(...fresh);
    this.status = summary.status ?? this.status;
  }
}

function hasMoved(before: PageData, now: PageData): boolean {
  const gap = (one: number[], other: number[]) => Math.hypot(...one.map((value, at) => value - other[at]));
  const size = gap(...now.bounds);
  return (
    gap(before.bounds.flat(), now.bounds.flat()) > MOVED * size || gap(before.axes.flat(), now.axes.flat()) > MOVED
  );
}
