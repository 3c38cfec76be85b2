// Correcting the skeleton: dragging joints, adding and removing limbs, and saying what the body is.

import type { Point } from "../../data.ts";
import { button, make } from "../../dom.ts";
import { markerFields } from "../../panels/markers.ts";
import type { Brush } from "../../stage/stage.ts";
import { chips, field, hint, mirrorBox, row, section, select, settingBox, settingList } from "../controls.ts";
import type { LimbKind } from "../protocol.ts";
import type { Studio } from "../studio.ts";

const BODIES: [string, string][] = [
  ["humanoid", "Humanoid"],
  ["quadruped", "Four legs"],
  ["bird", "Bird"],
  ["fish", "Fish"],
  ["snake", "Snake"],
  ["other", "Other creature"],
];
const LIMBS: [LimbKind, string][] = [
  ["tail", "Tail"],
  ["wing", "Wing"],
  ["leg", "Leg"],
  ["limb", "Arm, fin or tentacle"],
  ["trunk", "Trunk"],
  ["ear", "Ear"],
  ["jaw", "Jaw"],
];

export class JointStep {
  readonly element: HTMLElement;
  /** While a limb is being placed, clicks on the mesh go to this. */
  placer: Brush | null = null;

  constructor(private readonly studio: Studio) {
    const { state } = studio.stage;
    const fitted = make("div", {}, this.pickedSection(), this.limbSection(), this.bodySection());
    const refit = button("Fit a new skeleton", () => studio.set("replace", true), { id: "replace" });
    const own = section(
      hint("This is the file's own skeleton. A new one takes the place of its weights and clips."),
      refit,
    );
    this.element = make("div", {}, own, fitted);
    studio.follow(() => {
      own.hidden = studio.project?.job === "fit";
      fitted.hidden = !own.hidden;
      if (studio.choices.step !== "joints") this.placer = null;
    });
    state.listen((change) => {
      if (change !== "markers" || !state.markers.moved.size) return;
      const joints = [...state.markers.moved]
        .filter(([joint]) => state.data.joints[joint].isMarker)
        .map(([joint, at]): [string, Point] => [state.data.joints[joint].name, at.toArray()]);
      studio.change({ kind: "pin", joints }).then((isTaken) => (isTaken ? undefined : studio.recover()));
    });
  }

  cancelPlacing(): void {
    this.placer = null;
    this.studio.say([]);
  }

  private pickedSection(): HTMLElement {
    const { studio } = this;
    const { state } = studio.stage;
    const change = (kind: "unpin" | "remove") => () => {
      const { picked: joint, mirrored } = studio.choices;
      if (joint !== null) studio.change({ kind, joint, mirrored });
    };
    const name = make("b", { className: "picked" });
    const unpin = button("Reset", change("unpin"), { id: "unpin", title: "Let autorig place it" });
    const remove = button("Remove", change("remove"), { id: "remove", title: "With all joints below it" });
    const picked = row(name, unpin, remove);
    const pick = (joint: string) => ({
      text: joint,
      title: "Pick it",
      click: () => state.pickJoint(state.jointNamed(joint)),
    });
    studio.follow(() => {
      const joint = studio.choices.picked ?? "";
      name.textContent = joint;
      picked.hidden = !studio.project?.fit?.movable.includes(joint);
      unpin.hidden = !studio.project?.fit?.pinned.includes(joint);
    });
    return section(
      make("div", { className: "row spread" }, make("h2", {}, "Drag a joint into place"), mirrorBox(studio, "mirror")),
      chips(studio, "doubtful", () => studio.project?.fit?.doubtful.map(pick) ?? [], "Unsure of"),
      picked,
      markerFields(state),
    );
  }

  private limbSection(): HTMLElement {
    const { studio } = this;
    const kinds = select("add-limb", [["", "Choose…"], ...LIMBS]);
    kinds.onchange = () => (kinds.value ? this.place(kinds.value as LimbKind) : this.cancelPlacing());
    studio.follow(() => {
      if (!this.placer) kinds.value = "";
    });
    const restore = (joint: string) => ({
      text: `${joint} ↺`,
      title: "Bring it back",
      click: () => studio.change({ kind: "restore", joint }),
    });
    const removed = chips(studio, "removed", () => studio.project?.fit?.removed.map(restore) ?? [], "Removed");
    return section(field("Add a limb", kinds), removed);
  }

  /** An ear or a jaw is one joint, and takes one click. A chain takes two. */
  private place(kind: LimbKind): void {
    const { studio } = this;
    let from: Point | null = null;
    const isOneJoint = kind === "ear" || kind === "jaw";
    this.placer = {
      radius: 0,
      down: (hit) => {
        const to = hit.inside.toArray();
        if (from || isOneJoint) {
          this.placer = null;
          studio.change({ kind: "addLimb", limb: { kind, from: from ?? to, to, mirrored: studio.choices.mirrored } });
        } else {
          from = to;
          studio.say(["Now click its tip."]);
        }
      },
      move() {},
      up() {},
    };
    studio.say([`Click where the ${kind} starts. Escape cancels.`]);
  }

  private bodySection(): HTMLElement {
    const { studio } = this;
    const kinds = settingList(studio, "body", [["", ""], ...BODIES]);
    const counts = [0, 1, 2, 3, 4, 5].map((count): [string, string] => [
      `${count}`,
      ["None", "Mitten"][count] ?? `${count}`,
    ]);
    const fingers = field("Fingers", settingList(studio, "fingers", [["", "As modelled"], ...counts]));
    const turn = (text: string, quarters: number) =>
      button(text, () => studio.change({ kind: "turn", quarters }), { id: `turn-${quarters}` });
    const free = settingBox(studio, "free-limbs", "Cut fused limbs free");
    const keep = button("Keep the file's own skeleton", () => studio.set("replace", null), { id: "keep" });
    const doubt = make(
      "p",
      { className: "hint doubt" },
      "Unsure of this body. Check its kind, and which way it faces.",
    );
    studio.follow(() => {
      const { fit, cameRigged } = studio.project ?? {};
      doubt.hidden = (fit?.confidence ?? 1) >= 0.5;
      const found = BODIES.find(([body]) => body === fit?.body)?.[1];
      kinds.options[0].text = found && !studio.setting("body") ? `${found} (found)` : "Find out";
      fingers.hidden = fit?.body !== "humanoid";
      free.hidden = !fit?.fusedLimbs.length && !studio.setting("free-limbs");
      keep.hidden = !cameRigged;
    });
    const turns = make("div", { className: "segmented" }, turn("Left", 1), turn("Around", 2), turn("Right", 3));
    const facing = make(
      "div",
      { className: "field", title: "If the skeleton faces the wrong way" },
      make("span", {}, "Turn it"),
      turns,
    );
    return section(doubt, field("Body", kinds), facing, fingers, free, keep);
  }
}
