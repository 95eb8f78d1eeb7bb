import assert from "node:assert/strict";
import fs from "node:fs";
import { join, posix } from "node:path";
import { withDirectImports } from "../scripts/direct_imports.ts";
import { ROOT } from "./support/sandbox.js";

const sources = ["commands", "capabilities", "tools", "policy"].flatMap((top) =>
  fs.readdirSync(join(ROOT, top), { recursive: true }).filter((name) => name.endsWith(".ts"))
    .map((name) => `${top}/${name.replaceAll("\\", "/")}`)
).concat("main.ts").map((file) => ({ file, text: fs.readFileSync(join(ROOT, file), "utf8") }));

const IMPORT = /^(?:import|export) (type )?[^;"]*?from "([^"\s]+)"|(?:\bimport\(\s*|^import )"([^"\s]+)"/gm;

const importsOf = ({ file, text }) =>
  [...text.matchAll(IMPORT)].map(([, type, named, bare]) => {
    const target = named ?? bare;
    const resolved = target.startsWith(".")
      ? posix.join(posix.dirname(file), target)
      : target.replace("#base/", "policy/_base/");
    return { file, target: resolved, typesOnly: !!type, isStatic: !!named };
  });
const imports = sources.flatMap(importsOf);
const own = imports.filter(({ target }) => target.endsWith(".ts"));

/** From the top down. A file imports its own layer and those below it. */
const LAYERS = [
  /^main\.ts/,
  /^commands\//,
  /^capabilities\//,
  /^tools\/registry\.ts/,
  /^tools\/[a-z]+\//,
  /^tools\/_engines\/\w+\//,
  /^tools\/(tool|fields|page)\.ts/,
  /^policy\/(?!_base)/,
  /^policy\/_base\//,
];
const layerOf = (path) => LAYERS.findIndex((layer) => layer.test(path));
const groupOf = (path) => path.match(/^tools\/([a-z]+)\//)?.[1];
const engineOf = (path) => path.match(/^tools\/_engines\/(\w+)\//)?.[1];
const filesWith = (pattern) => sources.filter(({ text }) => pattern.test(text)).map(({ file }) => file);
const importersOf = (name) => imports.filter(({ target }) => target.startsWith(name)).map(({ file }) => file);
const definitions = filesWith(/^export default /m).filter((file) => file.startsWith("tools/"));

/** One cycle among the edges, or undefined. */
function cycleIn(edges) {
  const targets = Map.groupBy(edges.filter(([from, to]) => from && to && from !== to), ([from]) => from);
  const cleared = new Set();
  const from = (node, trail) => {
    if (trail.includes(node)) return [...trail.slice(trail.indexOf(node)), node];
    if (cleared.has(node)) return undefined;
    const cycle = (targets.get(node) ?? []).values().map(([, to]) => from(to, [...trail, node])).find(
      Boolean,
    );
    cleared.add(node);
    return cycle;
  };
  return targets.keys().map((node) => from(node, [])).find(Boolean);
}

Deno.test("every file has a layer, and imports run downwards", () => {
  assert.ok(own.length > 500);
  assert.deepEqual(sources.map(({ file }) => file).filter((file) => layerOf(file) < 0), []);
  assert.deepEqual(own.filter(({ file, target }) => layerOf(target) < layerOf(file)), []);
});

Deno.test("a group imports no other, except that computer uses browser", () => {
  const pairs = own.map(({ file, target }) => [groupOf(file), groupOf(target)]);
  const across = pairs.filter(([from, to]) => from && to && from !== to).map((pair) => pair.join(" "));
  assert.deepEqual([...new Set(across)], ["computer browser"]);
});

Deno.test("neither engines nor files form a cycle", () => {
  assert.deepEqual(cycleIn([["a", "b"], ["b", "c"], ["c", "b"]]), ["b", "c", "b"]);
  assert.equal(cycleIn(own.map(({ file, target }) => [engineOf(file), engineOf(target)])), undefined);
  const loadedTogether = own.filter(({ isStatic, typesOnly }) => isStatic && !typesOnly);
  assert.equal(cycleIn(loadedTogether.map(({ file, target }) => [file, target])), undefined);
});

/** The ways into an engine beside a mod.ts. */
const NAMED_ENTRIES = [
  // These load little, and are needed at every start or with every command.
  /transaction\/under_way\.ts$/,
  /history\/command_changes\.ts$/,
  // Code that runs in a window cannot load the rest of its engine.
  /chromium\/in_page\/|ask\/printable\.ts$/,
];

Deno.test("an engine is imported only through its mod.ts, a named entry, or lazily", () => {
  const entering = own.filter(({ file, target, isStatic }) =>
    isStatic && engineOf(target) && engineOf(target) !== engineOf(file)
  );
  const isAllowed = ({ file, target }) =>
    target.endsWith("/mod.ts") || NAMED_ENTRIES.some((entry) => entry.test(target)) ||
    (target.endsWith("transaction/internals.ts") && engineOf(file) === "history");
  assert.ok(entering.length > 200);
  assert.deepEqual(entering.filter((each) => !isAllowed(each)), []);
});

Deno.test("the top of a group holds its tools and its registry, and only the registry imports a tool", () => {
  const tops = sources.map(({ file }) => file).filter((file) => groupOf(file) && !file.includes("/_lib/"));
  assert.deepEqual(tops.filter((file) => !file.endsWith("/registry.ts")), definitions);
  assert.deepEqual(
    imports.filter(({ file, target }) => definitions.includes(target) && !file.endsWith("registry.ts")),
    [],
  );
});

Deno.test("one module knows the CLI library, and one the MCP SDK", () => {
  assert.deepEqual(importersOf("commander"), ["commands/cli/parser.ts"]);
  assert.deepEqual(new Set(importersOf("@modelcontextprotocol")), new Set(["commands/mcp/sdk.ts"]));
});

Deno.test("only the platform module asks which system this is", () => {
  assert.deepEqual(filesWith(/Deno\.build\.os|process\.platform/), ["policy/_base/system/platform.ts"]);
});

Deno.test("tools and policy never print or exit", () => {
  const printing = filesWith(/^\s*(console\.\w+|Deno\.exit)\(/m);
  assert.deepEqual(printing.filter((file) => /^(tools|policy)\//.test(file)), []);
});

Deno.test("only the launcher starts programs", () => {
  const starting = filesWith(/Deno\.(Command|spawn\w*)\b|child_process|cross-spawn|node-pty/);
  assert.ok(starting.includes("tools/_engines/process/spawn.ts"));
  assert.deepEqual(starting.filter((file) => engineOf(file) !== "process"), []);
});

Deno.test("starting, reading, searching and editing load none of Node's modules, which double the start", () => {
  const asBundled = sources.map(({ file, text }) => ({
    file,
    text: withDirectImports(join(ROOT, file), text),
  }));
  const loadedWith = Map.groupBy(
    asBundled.flatMap(importsOf).filter(({ isStatic, typesOnly }) => isStatic && !typesOnly),
    ({ file }) => file,
  );
  const tools = ["read_text", "search_text", "list", "write_text", "replace_text", "replace_batch"];
  const reached = new Set([
    "main.ts",
    "commands/mcp/server.ts",
    ...tools.map((name) => `tools/fs/${name}.ts`),
  ]);
  const costly = [];
  for (const file of reached) {
    for (const { target } of loadedWith.get(file) ?? []) {
      reached.add(target);
      // The bundler replaces node:path.
      if (target.startsWith("node:") && target !== "node:path") costly.push(`${file}: ${target}`);
    }
  }
  assert.ok(reached.has("tools/_engines/transaction/commit.ts"));
  assert.deepEqual(costly, []);
});
