// Sliders that turn the picked joint.

import { Euler, MathUtils, Quaternion } from "three";
import { button, make, slider } from "../dom.ts";
import type { State } from "../state.ts";

const AXES = ["x", "y", "z"] as const;
/** About X, then Y, then Z, as `autorig pose --rotate` has it. */
const ORDER = "ZYX";

export function turnPanel(state: State): HTMLElement {
  // Several sets of angles give one rotation, so the set on show is kept for as long as it is right.
  const angles = new Euler(0, 0, 0, ORDER);
  const sliders = AXES.map((axis) =>
    slider(`Turn ${axis.toUpperCase()}`, [-180, 180, 1], (degrees) => {
      angles[axis] = MathUtils.degToRad(degrees);
      if (state.joint !== null) state.turn(state.joint, new Quaternion().setFromEuler(angles));
    }),
  );
  const group = make("div", { id: "turn" }, ...sliders.map(({ label }) => label));
  const reset = button("Reset pose", () => state.clearTurns(), { id: "reset" });
  const panel = make("div", { className: "stack" }, group, reset);
  state.follow(() => {
    const { joint, pose, mode } = state;
    const turn = (joint !== null && pose.turns.get(joint)) || new Quaternion();
    if (!turn.equals(new Quaternion().setFromEuler(angles))) angles.setFromQuaternion(turn, ORDER);
    for (const [index, axis] of AXES.entries()) sliders[index].show(MathUtils.radToDeg(angles[axis]));
    group.hidden = joint === null;
    reset.hidden = !pose.turns.size;
    panel.hidden = mode === "move" || (group.hidden && reset.hidden);
  });
  return panel;
}
