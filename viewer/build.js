// Joins each page with its style, its script and three.js's licence into one file in dist/, which the program embeds.
// Name pages to build only those. With --check, it fails if a file is out of date.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

/** Each page's folder, which holds NAME.html and main.ts, and may add a style.css to the shared one. */
const FOLDERS = { page: "src", studio: "src/studio" };

/** @param {string} path */
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
/** @param {string} path */
const read = (path) => readFileSync(here(path), "utf8");
/** @param {string} path */
const exists = (path) => existsSync(here(path));
/** @param {string} entry */
const bundled = (entry) =>
  buildSync({ entryPoints: [here(entry)], bundle: true, minify: true, target: "es2022", write: false }).outputFiles[0]
    .text;

/** @param {string} name @param {string} folder */
function built(name, folder) {
  const styles = [...new Set(["src/style.css", `${folder}/style.css`])].filter(exists);
  /** @type {Record<string, string>} */
  const parts = {
    LICENCE: read("node_modules/three/LICENSE"),
    STYLE: `<style>${styles.map(bundled).join("")}</style>`,
    SCRIPT: `<script>${bundled(`${folder}/main.ts`)}</script>`,
  };
  return read(`${folder}/${name}.html`).replace(/<!--(LICENCE|STYLE|SCRIPT)-->/g, (_, part) => parts[part]);
}

const named = process.argv.filter((word) => word in FOLDERS);
for (const [name, folder] of Object.entries(FOLDERS)) {
  if (named.length ? !named.includes(name) : !exists(`${folder}/main.ts`)) continue;
  const [path, page] = [`dist/${name}.html`, built(name, folder)];
  if (!process.argv.includes("--check")) {
    writeFileSync(here(path), page);
  } else if (!exists(path) || read(path) !== page) {
    console.error(`viewer/${path} is out of date: run \`npm run build\` in viewer/, and commit it`);
    process.exitCode = 1;
  }
}
