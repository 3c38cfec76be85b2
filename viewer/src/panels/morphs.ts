// A slider for each morph target. Targets of one name, such as a smile on the face and the teeth, share one.

import { make, type Slider, slider } from "../dom.ts";
import type { State } from "../state.ts";

export function morphPanel(state: State): HTMLElement {
  const panel = make("div", { id: "morphs", className: "scrolling" });
  let sliders: [number, Slider][] = [];
  const sliderOf = (name: string) =>
    slider(name, [0, 1, 0.01], (weight) => {
      state.pose.chosenMorphWeights.set(name, weight);
      state.changed("pose");
    });
  state.follow((change) => {
    if (change === "load") {
      const morphOfName = new Map(state.data.morphs.map(({ name }, morph) => [name, morph]));
      sliders = [...morphOfName].map(([name, morph]) => [morph, sliderOf(name)]);
      panel.replaceChildren(...sliders.map(([, { label }]) => label));
    }
    for (const [morph, { show }] of sliders) show(state.pose.morphWeights[morph]);
  });
  return panel;
}
