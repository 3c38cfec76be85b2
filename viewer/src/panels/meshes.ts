// The meshes, each of which can be hidden. A prop names the joint that carries it.

import { checkbox, make } from "../dom.ts";
import type { State } from "../state.ts";

export function meshList(state: State): HTMLElement {
  const list = make("div", { id: "meshes", className: "scrolling" });
  let boxes: ReturnType<typeof checkbox>[] = [];
  state.follow((change) => {
    const { mesh, joints } = state.data;
    if (change === "load") {
      boxes = mesh.submeshes.map(({ name, skin, firstVertex }, submesh) => {
        const box = checkbox(name, (isShown) => state.hide(submesh, !isShown));
        const holder = skin === null ? state.influences(firstVertex).at(0) : undefined;
        if (holder) box.label.append(make("span", { className: "hint" }, `on ${joints[holder[0]].name}`));
        return box;
      });
      list.replaceChildren(...boxes.map(({ label }) => label));
    }
    if (change !== "pose")
      for (const [submesh, { input }] of boxes.entries()) input.checked = !state.hidden.has(submesh);
  });
  return list;
}
