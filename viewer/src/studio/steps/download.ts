// The engine and the format, the download, and the files and the command that give it again.

import { button, choices, make } from "../../dom.ts";
import { chips, field, hint, row, saveFile, section, settingBox, settingList, settingText } from "../controls.ts";
import type { Failure, Format } from "../protocol.ts";
import type { Studio } from "../studio.ts";

const ENGINES: [string, string, Format][] = [
  ["", "Any", "glb"],
  ["unity", "Unity", "fbx"],
  ["unreal", "Unreal", "fbx"],
  ["godot", "Godot", "glb"],
  ["three", "three.js", "glb"],
  ["bevy", "Bevy", "glb"],
  ["vrm", "VRM avatar", "vrm"],
];
const FORMATS: [Format, string][] = [
  ["glb", "GLB"],
  ["fbx", "FBX"],
  ["vrm", "VRM"],
];

const chosen = (studio: Studio) => studio.project?.downloads.find(({ format }) => format === studio.choices.format);

const isCreature = (studio: Studio) => (studio.project?.fit?.body ?? "humanoid") !== "humanoid";

function metres(text: string): number | Failure {
  const [, number = "", unit] = /^(.*?)\s*(c?m)?$/i.exec(text) ?? [];
  const height = Number(number.replace(",", ".")) / (unit?.toLowerCase() === "cm" ? 100 : 1);
  return Number.isFinite(height) ? height : { problem: `“${text}” is no height`, fix: "type metres, such as 1.8" };
}

export function downloadStep(studio: Studio): HTMLElement {
  return make("div", {}, engineSection(studio), fileSection(studio), repeatSection(studio));
}

function engineSection(studio: Studio): HTMLElement {
  const engines = settingList(
    studio,
    "target",
    ENGINES.map(([value, text]) => [value, text]),
  );
  engines.addEventListener("change", () => studio.choose({ format: ENGINES[engines.selectedIndex][2] }));
  const stances = settingList(studio, "stance", [
    ["", ""],
    ["t", "T-pose"],
    ["a", "A-pose"],
  ]);
  const stance = field("Stance", stances);
  const box = section(
    field("Engine", engines),
    stance,
    field("Height, m", settingText(studio, ["rig", "height"], "As modelled", metres)),
    settingBox(studio, "upright", "Stand on the origin", () => studio.setting("target") !== null),
    settingBox(studio, "chains", "Joints for hair and cloth", () => studio.setting("target") === "vrm"),
  );
  studio.follow(() => {
    box.hidden = studio.project?.job !== "fit";
    stance.hidden = engines.options[ENGINES.length - 1].disabled = isCreature(studio);
    stances.options[0].text = studio.setting("target") ? "The engine's" : "As modelled";
  });
  return box;
}

function fileSection(studio: Studio): HTMLElement {
  const formats = choices("Format", FORMATS, (format) => studio.choose({ format }));
  const download = async () => {
    const { format, name } = chosen(studio) ?? {};
    const answer = format && (await studio.ask({ download: format }));
    if (name && answer?.summary.content === "file") saveFile(name, answer.content);
  };
  const go = button("", download, { id: "download", className: "primary large" });
  const avatar = make(
    "div",
    { className: "stack" },
    field("Name", settingText(studio, ["avatar", "name"], "")),
    field("Author", settingText(studio, ["avatar", "author"], "")),
  );
  studio.follow(() => {
    if (isCreature(studio) && studio.choices.format === "vrm") studio.choices.format = "glb";
    formats.labels[FORMATS.length - 1].hidden = isCreature(studio);
    formats.show(studio.choices.format);
    avatar.hidden = studio.choices.format !== "vrm";
    go.textContent = `Download ${chosen(studio)?.name}`;
  });
  return section(formats.group, avatar, go);
}

function repeatSection(studio: Studio): HTMLElement {
  const command = make("pre", { id: "command" });
  const copy = button("Copy", async () => {
    await navigator.clipboard.writeText(command.textContent ?? "");
    studio.say(["The command is copied."]);
  });
  const save = button("", () => saveBeside(studio), { id: "save" });
  const file = (name: string) => ({
    text: `↓ ${name}`,
    title: "Download it",
    click: () => saveFile(name, studio.project?.files.find((own) => own.name === name)?.text ?? ""),
  });
  studio.follow(() => {
    const text = chosen(studio)?.command ?? "";
    if (command.textContent !== text) command.textContent = text;
    save.hidden = !studio.project?.isOnDisk;
    save.textContent = `Save beside ${studio.project?.name}`;
  });
  return section(
    make("h2", {}, "Keep your work"),
    chips(studio, "files", () => studio.project?.files.map(({ name }) => file(name)) ?? []),
    save,
    hint("Drop them here to go on. Beside the model, they give the same file with:"),
    command,
    row(copy),
  );
}

export async function saveBeside(studio: Studio): Promise<void> {
  let { summary } = await studio.ask({ save: { mayReplace: false } });
  if (summary.inTheWay?.length) {
    if (!confirm(`Replace ${summary.inTheWay.join(" and ")}?`)) return;
    ({ summary } = await studio.ask({ save: { mayReplace: true } }));
  }
  if (!summary.error) studio.say([`Saved ${studio.project?.files.map(({ name }) => name).join(" and ")}.`]);
}
