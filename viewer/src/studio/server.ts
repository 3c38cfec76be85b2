// Sends one request to the program.

import type { Action, Dropped, ServerView, Summary } from "./protocol.ts";

export interface Question {
  view: ServerView;
  /** The model whose textures the page has. */
  has: number | null;
  action: Action;
}

export interface Answer {
  summary: Summary;
  content: Uint8Array<ArrayBuffer>;
}

const NEWLINE = 10;
const GONE = {
  problem: "The studio does not answer.",
  fix: "if it has ended, start it again with `autorig studio`; if a file has moved since it was chosen, drop it again",
};

/** Files over `mostBytes` are only listed, which is enough for the program to refuse them. */
export async function send(question: Question, files: Dropped[], mostBytes: number): Promise<Answer> {
  const list = files.map(({ path, file }) => ({ path, size: file.size }));
  const fits = list.reduce((sum, { size }) => sum + size, 0) <= mostBytes;
  const lines = [question, list].map((line) => `${JSON.stringify(line)}\n`);
  const body = files.length ? new Blob([...lines, ...(fits ? files.map(({ file }) => file) : [])]) : lines.join("");
  try {
    const bytes = new Uint8Array(await (await fetch("ask", { method: "POST", body })).arrayBuffer());
    const end = bytes.indexOf(NEWLINE);
    return { summary: parsed(bytes.subarray(0, end)), content: bytes.subarray(end + 1) };
  } catch {
    return { summary: { error: GONE }, content: new Uint8Array() };
  }
}

export const parsed = <T>(bytes: Uint8Array): T => JSON.parse(new TextDecoder().decode(bytes));

/** The stage that the program is at, if any. */
export function progress(): Promise<string> {
  return fetch("progress").then(
    (response) => response.text(),
    () => "",
  );
}
