// Controls that each stand for one key of the config, and others that several steps have.

import { checkbox, make } from "../dom.ts";
import type { Failure } from "./protocol.ts";
import type { Studio } from "./studio.ts";

export const field = (text: string, control: HTMLElement) =>
  make("label", { className: "field" }, make("span", {}, text), control);

export const row = (...children: (Node | string)[]) => make("div", { className: "row" }, ...children);

export const hint = (text = "") => make("p", { className: "hint" }, text);

export const section = (...children: Node[]) => make("section", {}, ...children);

export const folded = (title: string, ...children: Node[]) =>
  make("details", {}, make("summary", {}, title), make("div", { className: "stack" }, ...children));

export function select(id: string, options: [string, string][]): HTMLSelectElement {
  return make("select", { id }, ...options.map(([value, text]) => make("option", { value }, text)));
}

/** The option with an empty value leaves the key to its default. */
export function settingList(studio: Studio, key: string, options: [string, string][]): HTMLSelectElement {
  const list = select(`set-${key}`, options);
  list.onchange = () => studio.set(key, /^\d$/.test(list.value) ? Number(list.value) : list.value || null);
  studio.follow(() => {
    if (studio.waiting) return;
    list.value = `${studio.setting(key) ?? ""}`;
    list.selectedIndex = Math.max(list.selectedIndex, 0);
  });
  return list;
}

export function settingBox(studio: Studio, key: string, text: string, isOnByDefault = () => false): HTMLLabelElement {
  const { label, input } = checkbox(text, (isOn) => studio.set(key, isOn));
  input.id = `set-${key}`;
  studio.follow(() => {
    if (!studio.waiting) input.checked = Boolean(studio.setting(key) ?? isOnByDefault());
  });
  return label;
}

/** `parse` turns what was typed into the value. An empty field leaves the key to its default. */
export function settingText(
  studio: Studio,
  [table, key]: [string, string],
  placeholder: string,
  parse: (text: string) => string | number | Failure = (text) => text,
): HTMLInputElement {
  const input = make("input", { id: `set-${key}`, type: "text", placeholder });
  input.onchange = () => {
    const value = input.value.trim() ? parse(input.value.trim()) : null;
    if (value !== null && typeof value === "object") studio.say([], value);
    else studio.set(key, value, table);
  };
  studio.follow(() => {
    if (!studio.waiting && input !== document.activeElement) input.value = `${studio.setting(key, table) ?? ""}`;
  });
  return input;
}

export function mirrorBox(studio: Studio, id: string): HTMLLabelElement {
  const { label, input } = checkbox("Mirrored", (mirrored) => studio.choose({ mirrored }));
  input.id = id;
  studio.follow(() => {
    input.checked = studio.choices.mirrored;
  });
  return label;
}

export interface Chip {
  text: string;
  title: string;
  click(): void;
}

/** A row of small buttons, which is made anew only when their texts change, so that none is replaced under a click. */
export function chips(studio: Studio, id: string, list: () => Chip[], label = ""): HTMLElement {
  const holder = make("div", { id, className: "row chips" });
  let shown = "";
  studio.follow(() => {
    const wanted = list();
    holder.hidden = !wanted.length;
    const texts = JSON.stringify(wanted);
    if (texts === shown) return;
    shown = texts;
    const made = wanted.map(({ text, title, click }) =>
      make("button", { type: "button", title, onclick: click }, text),
    );
    holder.replaceChildren(make("span", { className: "hint" }, label), ...made);
  });
  return holder;
}

export function saveFile(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
  // The browser may ask where to put the file before it reads it.
  setTimeout(() => URL.revokeObjectURL(href), 600_000);
}
