// Elements are made here and given text, never markup, so that names from a file stay names.

export function element<T extends HTMLElement = HTMLElement>(id: string): T {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found as T;
}

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function button(text: string, onclick: () => void, properties: Partial<HTMLButtonElement> = {}) {
  return make("button", { type: "button", onclick, ...properties }, text);
}

export function checkbox(text: string, change: (isChecked: boolean) => void) {
  const input = make("input", { type: "checkbox", onchange: () => change(input.checked) });
  return { label: make("label", { className: "check" }, input, make("span", {}, text)), input };
}

/** A row of buttons, of which one is chosen. */
export function choices<Value extends string>(name: string, options: [Value, string][], change: (to: Value) => void) {
  const inputs = options.map(([value]) => make("input", { type: "radio", name, value, onchange: () => change(value) }));
  const labels = inputs.map((input, place) => make("label", {}, input, options[place][1]));
  return {
    group: make("div", { className: "segmented", role: "radiogroup", ariaLabel: name }, ...labels),
    labels,
    show(value: Value): void {
      for (const input of inputs) input.checked = input.value === value;
    },
  };
}

export interface Slider {
  label: HTMLLabelElement;
  show(value: number): void;
}

export function slider(name: string, [min, max, step]: number[], change: (value: number) => void): Slider {
  const range = make("input", { type: "range", min: `${min}`, max: `${max}`, step: `${step}`, ariaLabel: name });
  const output = make("output", { ariaLive: "off" });
  range.oninput = () => change(range.valueAsNumber);
  return {
    label: make("label", { className: "slider" }, make("span", {}, name), range, output),
    show(value) {
      range.valueAsNumber = value;
      output.value = step < 1 ? value.toFixed(2) : `${Math.round(value)}`;
    },
  };
}

/** Text in which what stands between backticks is code. */
export const withCode = (text: string) => text.split("`").map((part, at) => (at % 2 ? make("code", {}, part) : part));

export function download(name: string, text: string): void {
  make("a", { href: `data:application/octet-stream,${encodeURIComponent(text)}`, download: name }).click();
}
