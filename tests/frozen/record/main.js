// Writes data/1.1.0/ from the bundle of that release, which CODEXTOOLS_TEST_PROGRAM names.
import assert from "node:assert/strict";
import fs from "node:fs";
import { inSandbox, succeed } from "./running.js";
import { STORED } from "./stored.js";
import * as surface from "./surface.js";

const VERSION = "1.1.0";
const RECORDINGS = { ...surface, ...STORED };

assert.equal((await inSandbox((box) => succeed(box, ["--version"]))).trim(), `codextools ${VERSION}`);
Deno.umask(0o022);
for (const name of Deno.args.length > 0 ? Deno.args : Object.keys(RECORDINGS)) {
  const text = JSON.stringify(await inSandbox(RECORDINGS[name]), null, 2);
  // An object that holds no other goes on one line, which `deno fmt` breaks again if it is too long.
  const compact = text.replace(/\{\n[^{}]*\}/g, (leaf) => leaf.replace(/\n */g, " "));
  fs.writeFileSync(new URL(`../data/${VERSION}/${name}.json`, import.meta.url), compact);
}
