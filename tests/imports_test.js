import assert from "node:assert/strict";
import fs from "node:fs";
import { dirname, join, normalize, sep } from "node:path";
import { ROOT } from "./support/sandbox.js";

const LAYERS = ["main.ts", "commands", "capabilities", "tools", "policy"];

const sources = LAYERS.slice(1).flatMap((layer) =>
  fs.readdirSync(join(ROOT, layer), { recursive: true }).filter((name) => name.endsWith(".ts")).map((name) =>
    join(layer, name)
  )
).concat("main.ts").map((file) => ({ file, text: fs.readFileSync(join(ROOT, file), "utf8") }));

const imports = sources.flatMap(({ file, text }) =>
  [...text.matchAll(/(?:\bfrom |\bimport\(\s*|^import )"([^"\s]+)"/gm)].map(([, target]) => ({
    file,
    target: target.startsWith(".") ? normalize(join(dirname(file), target)) : target,
  }))
);

const layerOf = (path) => LAYERS.indexOf(path.split(sep)[0]);
const importersOf = (name) => imports.filter(({ target }) => target.startsWith(name)).map(({ file }) => file);

Deno.test("imports run one way: main, commands, capabilities, tools, policy", () => {
  const own = imports.filter(({ target }) => target.endsWith(".ts"));
  assert.ok(own.length > 500);
  assert.deepEqual(own.filter(({ file, target }) => layerOf(target) < layerOf(file)), []);
});

Deno.test("one module knows the CLI library, and one the MCP SDK", () => {
  assert.deepEqual(importersOf("commander"), [join("commands", "cli", "parser.ts")]);
  assert.deepEqual(
    new Set(importersOf("@modelcontextprotocol")),
    new Set([join("commands", "mcp", "sdk.ts")]),
  );
});

Deno.test("tools never print, exit or call each other", () => {
  const tools = sources.filter(({ file }) => layerOf(file) >= LAYERS.indexOf("tools"));
  assert.deepEqual(
    tools.filter(({ text }) => /^\s*(console\.\w+|Deno\.exit)\(/m.test(text)).map(({ file }) => file),
    [],
  );
  const definitions = tools.filter(({ text }) => /^export default /m.test(text)).map(({ file }) => file);
  assert.deepEqual(
    imports.filter(({ file, target }) => definitions.includes(target) && !file.endsWith("registry.ts")),
    [],
  );
});
