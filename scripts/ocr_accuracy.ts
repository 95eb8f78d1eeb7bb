// Measures how many labels of generated pages OCR finds, and how long a page takes. See docs/contributing/ocr.md.
import { basename, join } from "node:path";
import process from "node:process";
import { parseArgs } from "node:util";
import { loadImage } from "@napi-rs/canvas";
import { recognize } from "../tools/_engines/ocr/recognize.ts";
import { PACKAGE_ROOT } from "#base/system/installation.ts";
import { generatePage, PAGE_SETS, type SetName } from "./ocr/pages.ts";
import { Camera, isFound } from "./ocr/screenshots.ts";

const TARGET_PERCENT = 95;

const { values: options } = parseArgs({
  args: Deno.args,
  options: {
    set: { type: "string", default: "held-out" },
    pages: { type: "string", default: "60" },
    scale: { type: "string", default: "1" },
    misses: { type: "boolean", default: false },
  },
});
const [pageCount, scale] = [Number(options.pages), Number(options.scale)];
if (!Object.hasOwn(PAGE_SETS, options.set) || !(pageCount >= 1) || !(scale > 0)) {
  console.error("Usage: ocr_accuracy.ts [--set held-out|tuning] [--pages 60] [--scale 1] [--misses]");
  Deno.exit(2);
}

const camera = new Camera(join(PACKAGE_ROOT, "build", "ocr-pages"));
const pages = [];
for (let number = 0; number < pageCount; number++) {
  const page = generatePage(options.set as SetName, number);
  pages.push({ ...page, ...await camera.shoot(page.html, scale) });
}
await camera.close();

const tallies = new Map<string, { found: number; exact: number; labels: number }>();
const seconds = { "Wall time": [] as number[], "CPU time": [] as number[] };
for (const { path, labels, language, theme } of pages) {
  const image = await loadImage(path);
  const [started, cpuBefore] = [performance.now(), process.cpuUsage()];
  const entries = await recognize(image, {}, new AbortController().signal);
  const { user, system } = process.cpuUsage(cpuBefore);
  seconds["Wall time"].push((performance.now() - started) / 1e3);
  seconds["CPU time"].push((user + system) / 1e6);
  for (const label of labels) {
    const found = isFound(label, entries);
    const { size, kind, text } = label;
    for (const group of ["all", `language ${language}`, `theme ${theme}`, `size ${size}`, `kind ${kind}`]) {
      const tally = tallies.get(group) ?? { found: 0, exact: 0, labels: 0 };
      tally.labels++;
      tally.found += Number(found);
      tally.exact += Number(isFound(label, entries, "exact"));
      tallies.set(group, tally);
    }
    if (found || !options.misses) continue;
    const { left, top, right, bottom } = label.box;
    const there = entries.filter(({ bbox }) =>
      bbox.left < right && bbox.right > left && bbox.top < bottom && bbox.bottom > top
    );
    const read = there.map(({ text, score }) => `"${text}" (${score})`).join(" ") || "nothing";
    console.log(
      `${basename(path)} ${Math.round(left)},${Math.round(top)} ${size} ${kind} "${text}": ${read}`,
    );
  }
}

const percent = (part: number, whole: number): string => `${(100 * part / whole).toFixed(1)}%`.padStart(7);
console.log(
  `${pageCount} ${options.set} pages of 1280×800 at scale ${scale}\n${"labels  found  exact".padStart(44)}`,
);
for (const group of [...tallies.keys()].sort()) {
  const { found, exact, labels } = tallies.get(group)!;
  console.log(
    group.padEnd(24) + String(labels).padStart(6) + percent(found, labels) + percent(exact, labels),
  );
}
for (const [name, times] of Object.entries(seconds)) {
  times.sort((a, b) => a - b);
  console.log(
    `${name} a page: median ${times[times.length >> 1].toFixed(2)} s, slowest ${times.at(-1)!.toFixed(2)} s`,
  );
}
const all = tallies.get("all")!;
Deno.exit(100 * all.found / all.labels >= TARGET_PERCENT ? 0 : 1);
