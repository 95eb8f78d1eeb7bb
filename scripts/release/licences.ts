import { existsSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "#base/system/installation.ts";
import manifest from "../../package.json" with { type: "json" };

/** Shipped without a licence file beside them: the runtime, ast-grep, PDF.js (within unpdf) and the OCR data. */
const COPIED = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies })
  .filter((name) => /^(deno|@ast-grep\/cli|pdfjs-dist|@tesseract\.js-data\/.*)$/.test(name));

/** Where packages keep the licences of the code that they have bundled themselves. */
const LICENCE_FOLDERS = [".", "dist/licenses"];

/** For packages under the MIT licence that leave its text out, the notice in their source. */
const COPYRIGHTS: Record<string, string> = {
  "@ast-grep/cli": "Copyright (c) 2022 Herrington Darkholme",
  "@xterm/headless": "Copyright (c) 2014-2024 The xterm.js authors\n" +
    "Copyright (c) 2012-2013 Christopher Jeffrey\nCopyright (c) 2011 Fabrice Bellard",
  "isarray": "Copyright (c) 2013 Julian Gruber",
};

const INTRODUCTION = `codextools includes code and data from the packages below.
Packages that are shipped whole, under node_modules, carry their own licence files.
The OCR language models are the work of the Tesseract project, under the Apache License 2.0,
whose text is in node_modules/tesseract.js-core/LICENSE.
The character maps for PDF files are Adobe's, under the terms in dist/cmaps/LICENSE.`;

/** The licence of each package that bundling dissolves into our files, given the files that went in. */
export function thirdPartyLicences(inputs: string[]): string {
  // A plugin's stand-in for a module is listed under its namespace, and is no file.
  const bundled = inputs.flatMap((file) => file.match(/^[^:]*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
  const folders = new Set([...bundled, ...COPIED.map((name) => `node_modules/${name}`)]);
  const notices = [...folders].sort().map((folder) => noticeFor(join(PACKAGE_ROOT, folder)));
  return `${[INTRODUCTION, ...notices].join(`\n\n${"-".repeat(80)}\n`)}\n`;
}

function noticeFor(folder: string): string {
  const { name, version, license } = JSON.parse(Deno.readTextFileSync(join(folder, "package.json")));
  const texts = LICENCE_FOLDERS.map((each) => join(folder, each)).filter(existsSync).flatMap((place) =>
    [...Deno.readDirSync(place)]
      .filter((entry) => entry.isFile && /^(licen[cs]e|copying|notice)/i.test(entry.name))
      .map((entry) => entry.name).sort()
      .map((file) => Deno.readTextFileSync(join(place, file)).trim())
  );
  if (name in COPYRIGHTS) {
    const ours = Deno.readTextFileSync(join(PACKAGE_ROOT, "LICENSE"));
    texts.push(ours.replace(/^(Copyright .*\r?\n)+/m, `${COPYRIGHTS[name]}\n`).trim());
  }
  if (!license && texts.length === 0) throw new Error(`${name} states no licence, so it cannot be shipped.`);
  return [`${name} ${version}${license ? ` (${license})` : ""}`, ...texts].join("\n\n");
}
