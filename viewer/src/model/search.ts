// Finds joints by what an artist calls them, whatever the file does.

import type { JointData } from "../data.ts";

/** A joint whose name or label matches a pattern is also found by the words beside it. */
const SYNONYMS: [RegExp, string][] = [
  [/lower ?arm|fore ?arm|elbow/, "forearm lower arm elbow"],
  [/upper ?arm/, "upper arm shoulder"],
  [/clavicle|collar/, "clavicle collarbone shoulder"],
  [/(hand|wrist)( [lr])?$/, "hand wrist"],
  [/(upper|up) ?leg|thigh/, "upper leg thigh hip"],
  [/lower ?leg|shin|calf|knee/, "lower leg shin calf knee"],
  [/foot|ankle/, "foot feet ankle"],
  [/hips|pelvis/, "hips pelvis"],
  [/spine|chest|torso/, "spine chest torso back"],
  [/little|pinky/, "little pinky finger"],
  [/thumb|index/, "finger"],
  [/\bl\b/, "left"],
  [/\br\b/, "right"],
];

/** `mixamorig:LeftForeArm` becomes `mixamorig left fore arm`. */
const inWords = (name: string) =>
  name
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .toLowerCase()
    .trim();

function termsOf({ name, label }: JointData): string {
  const own = [inWords(name), label ?? ""];
  const synonyms = SYNONYMS.filter(([pattern]) => own.some((text) => pattern.test(text)));
  return [name.toLowerCase(), ...own, ...synonyms.map(([, words]) => words)].join(" ");
}

/** The joints that match every word, in the skeleton's order, and the one that is most likely meant. */
export function search(joints: JointData[], query: string): { found: number[]; best: number | null } {
  const typed = query.trim().toLowerCase();
  const words = inWords(typed).split(" ");
  const matches = (joint: JointData) => {
    const terms = termsOf(joint);
    // A lone letter is a side or a number, and would be found inside most words.
    const has = (word: string) => (word.length === 1 && words.length > 1 ? terms.split(" ") : terms).includes(word);
    return terms.includes(typed) || (words[0] !== "" && words.every(has));
  };
  const found = [...joints.keys()].filter((joint) => matches(joints[joint]));
  const exact = found.find((joint) => joints[joint].name.toLowerCase() === typed || joints[joint].label === typed);
  return { found, best: exact ?? found[0] ?? null };
}
