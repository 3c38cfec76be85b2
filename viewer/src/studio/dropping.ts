// Files that are dropped on the page or chosen in a dialog, with the paths that they have in dropped folders.

import { element, make } from "../dom.ts";
import type { Dropped } from "./protocol.ts";
import type { Studio } from "./studio.ts";

/** Far more than the program takes. A dropped home folder is not walked to its end. */
const MOST_FILES = 5000;

export function chooser(studio: Studio, id: string, asMotion: boolean): HTMLInputElement {
  const input = make("input", { id, type: "file", multiple: true, hidden: true });
  input.onchange = () => {
    const files = [...(input.files ?? [])].map((file) => ({ path: file.name, file }));
    input.value = "";
    if (files.length) studio.drop(files, asMotion);
  };
  return input;
}

async function collect(entry: FileSystemEntry, found: Dropped[]): Promise<void> {
  if (found.length > MOST_FILES || (entry.isDirectory && entry.name.startsWith("."))) return;
  if (entry.isFile) {
    const file = await new Promise<File>((done, fail) => (entry as FileSystemFileEntry).file(done, fail));
    found.push({ path: entry.fullPath.slice(1), file });
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  // A folder comes in batches, of which the last is empty.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((done, fail) => reader.readEntries(done, fail));
    if (!batch.length) return;
    for (const inner of batch) await collect(inner, found);
  }
}

async function filesOf(transfer: DataTransfer): Promise<Dropped[]> {
  // The items are gone after the first `await`.
  const items = [...transfer.items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const found: Dropped[] = [];
  for (const { entry, file } of items) {
    if (entry?.isDirectory) await collect(entry, found);
    else if (file) found.push({ path: file.name, file });
  }
  return found;
}

export function acceptDrops(studio: Studio): void {
  const [targets, motion] = [element("drop-targets"), element("drop-motion")];
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    [targets.hidden, motion.hidden] = [false, !studio.project];
    for (const target of targets.children) target.classList.toggle("over", target === event.target);
  });
  targets.ondragleave = ({ relatedTarget }) => {
    targets.hidden = !(relatedTarget instanceof Node && targets.contains(relatedTarget));
  };
  addEventListener("drop", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    targets.hidden = true;
    filesOf(event.dataTransfer).then(
      (files) => studio.drop(files, event.target === motion),
      (cause) => studio.say([], { problem: `The dropped files cannot be read: ${cause}`, fix: "drop them again" }),
    );
  });
}
