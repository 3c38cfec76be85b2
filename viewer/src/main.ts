// The one-file page: a stage, and beside it the findings, the joints, the meshes and the morph targets.

import type { PageData } from "./data.ts";
import { button, checkbox, choices, element } from "./dom.ts";
import { findingList } from "./panels/findings.ts";
import { jointList } from "./panels/joints.ts";
import { markerPanel } from "./panels/markers.ts";
import { meshList } from "./panels/meshes.ts";
import { morphPanel } from "./panels/morphs.ts";
import { turnPanel } from "./panels/turn.ts";
import { vertexPanel } from "./panels/vertex.ts";
import { Stage } from "./stage/stage.ts";
import type { Mode, State } from "./state.ts";

const MODES: [Mode, string][] = [
  ["pose", "Pose"],
  ["move", "Move joints"],
];

function nextStep({ mode, joint }: State): string {
  if (mode === "move") return "Drag a joint to where it belongs.";
  return joint === null ? "Click a bone to see its weights and turn it." : "";
}

function showJoints(state: State): void {
  const { joints } = state.data;
  const modes = choices("Mode", MODES, (mode) => state.set({ mode }));
  const unpick = button("×", () => state.pickJoint(null), { className: "plain", ariaLabel: "Pick no joint" });
  modes.group.hidden = !joints.some((joint) => joint.isMarker);
  element("joint-section").hidden = !joints.length;
  element("joint-title").append(modes.group);
  element("joint-title").after(jointList(state));
  element("picked").append(unpick);
  element("joint-section").append(turnPanel(state), markerPanel(state));
  state.follow((change) => {
    if (change === "pose") return;
    modes.show(state.mode);
    element("next-step").textContent = nextStep(state);
    element("picked").hidden = state.joint === null;
    element("joint-name").textContent = state.joint === null ? "" : joints[state.joint].name;
  });
}

async function start(stage: Stage): Promise<void> {
  const { state } = stage;
  const data: PageData = JSON.parse(element("data").textContent ?? "");
  await stage.load(data);
  const title = data.figures.map(({ name }) => name).join(" and ");
  document.title = `${title} · autorig`;
  element("title").textContent = title;
  element("stage").querySelector(".above")?.append(vertexPanel(state));
  element("finding-section").append(findingList(stage));
  showJoints(state);
  element("mesh-section").append(meshList(state));
  element("mesh-section").hidden = !data.mesh.submeshes.length;
  element("morph-section").append(morphPanel(state));
  element("morph-section").hidden = !data.morphs.length;
  const dual = checkbox("Dual quaternion skinning", (usesDualQuaternions) => state.set({ usesDualQuaternions }));
  dual.label.hidden = !data.skins.length;
  element("skinning").append(dual.label);
  state.listen(() => {
    dual.input.checked = state.usesDualQuaternions;
  });
  document.body.dataset.ready = "";
}

const stage = new Stage(element("stage"));
start(stage).catch((error) => {
  stage.notify(`The character cannot be shown: ${error}`);
  throw error;
});
