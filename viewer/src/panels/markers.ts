// Moving joints by number, and saving them as markers.

import { button, checkbox, download, make } from "../dom.ts";
import type { State } from "../state.ts";

/** An arrow key moves a joint by about this share of the character's size, and ten times as far with Shift. */
const NUDGE = 0.002;

/** The picked joint's position, while joints are being moved. */
export function markerFields(state: State): HTMLElement {
  const row = make("div", { id: "marker-position", className: "row" });
  let joint: number | null = null;
  const nudge = () => 10 ** Math.round(Math.log10(NUDGE * state.staging.size));
  const show = (field: HTMLInputElement, axis: number) => {
    const decimals = Math.min(Math.max(1 - Math.round(Math.log10(nudge())), 0), 20);
    field.value = joint === null ? "" : `${Number(state.jointPosition(joint).getComponent(axis).toFixed(decimals))}`;
  };
  const fields = ["X", "Y", "Z"].map((name, axis) => {
    const field = make("input", { type: "text", ariaLabel: `Marker ${name}` });
    const typed = () => (field.value.trim() ? Number(field.value.replace(",", ".")) : Number.NaN);
    const move = (value: number) => {
      if (joint !== null && Number.isFinite(value)) {
        state.moveMarker(joint, state.jointPosition(joint).setComponent(axis, value));
        state.changed("markers");
      }
      show(field, axis);
    };
    field.onchange = () => move(typed());
    field.onkeydown = (event) => {
      const way = Number(event.key === "ArrowUp") - Number(event.key === "ArrowDown");
      if (!way) return;
      event.preventDefault();
      move(typed() + way * nudge() * (event.shiftKey ? 10 : 1));
    };
    row.append(make("label", {}, name, field));
    return field;
  });
  state.follow(() => {
    const picked = state.mode === "move" && state.joint !== null && state.data.joints[state.joint].isMarker;
    const [before, now] = [joint, picked ? state.joint : null];
    joint = now;
    row.hidden = now === null;
    fields.forEach((field, axis) => {
      if (now !== before || field !== document.activeElement) show(field, axis);
    });
  });
  return row;
}

export function markerPanel(state: State): HTMLElement {
  const mirror = checkbox("Mirrored", (mirrorsMarkers) => state.set({ mirrorsMarkers }));
  mirror.input.id = "mirror";
  let saved = "";
  const saveFile = () => {
    saved = state.markers.toToml();
    download("markers.toml", saved);
  };
  // The browser then asks before moved joints are lost.
  addEventListener("beforeunload", (event) => {
    if (state.markers.moved.size && state.markers.toToml() !== saved) event.preventDefault();
  });
  const save = button("Save markers", saveFile, { id: "save-markers", className: "primary" });
  const reset = button("Reset", () => {
    state.markers.moved.clear();
    state.changed("markers");
  });
  const next = make(
    "p",
    { className: "hint" },
    "Then rig the mesh as before, with ",
    make("code", {}, "--markers markers.toml"),
  );
  const panel = make(
    "div",
    { className: "stack" },
    markerFields(state),
    make("div", { className: "row" }, save, reset, mirror.label),
    next,
  );
  state.follow(() => {
    panel.hidden = state.mode !== "move";
    mirror.label.hidden = !state.data.mirrorNormal;
    mirror.input.checked = state.mirrorsMarkers;
    save.disabled = reset.disabled = next.hidden = !state.markers.moved.size;
  });
  return panel;
}
