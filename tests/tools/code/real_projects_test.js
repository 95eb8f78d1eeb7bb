import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { pythonDefinitions, typescriptDefinitions } from "../../../scripts/outline/references.ts";
import { findProgram, needs } from "../../support/machine.js";
import { installedPackages } from "../../support/packages.js";
import { test } from "../../support/sandbox.js";

const PYTHON = findProgram("python3");

function filesIn(folder, ending, recursive) {
  return fs.readdirSync(folder, { recursive }).filter((name) => name.endsWith(ending)).sort()
    .map((name) => join(folder, name));
}

test("outlines agree with Python's own parser on its standard library, and are short", async (box) => {
  const script = "import sysconfig; print(sysconfig.get_path('stdlib'))";
  const library = execFileSync(PYTHON, ["-c", script], { encoding: "utf8" }).trim();
  // scripts/outline_coverage.ts goes through all of it.
  const files = filesIn(library, ".py").filter((_, index) => index % 3 === 0);
  const { json } = await box.mcp(["--format", "json", "--max-output", "1000000"]);
  const { text } = await box.mcp();
  const ours = new Set();
  for (const path of files) {
    for (const { name, kind, start_line, end_line } of (await json("code_outline", { path })).symbols) {
      if (/class|function|method/.test(kind)) ours.add(`${path} ${name} ${start_line}-${end_line}`);
    }
    const { size } = fs.statSync(path);
    if (size > 20_000) assert.ok((await text("code_outline", { path })).length < size / 6, path);
  }
  const theirs = pythonDefinitions(files, PYTHON).map(({ path, name, line, end_line }) =>
    `${path} ${name} ${line}-${end_line}`
  );
  assert.ok(theirs.length > 1000);
  assert.equal(ours.size, theirs.length);
  const missed = theirs.filter((definition) => !ours.has(definition));
  assert.ok(missed.length <= theirs.length / 100, missed.join("\n"));
}, needs({ python3: PYTHON }));

test("in RxJS, every definition is found, and a rewrite is exact and can be reversed", async (box) => {
  fs.cpSync(join(installedPackages("rxjs@7.8.2"), "node_modules/rxjs/src/internal"), box.dir, {
    recursive: true,
  });
  const { json } = await box.mcp(["--format", "json", "--max-output", "1000000"]);
  const core = filesIn(box.dir, ".ts");
  const ours = [];
  for (const path of core) ours.push(...(await json("code_outline", { path })).symbols);
  const missed = typescriptDefinitions(core).filter(({ path, name, line }) =>
    !ours.some((each) =>
      each.path === path && `.${each.name}`.endsWith(`.${name}`) && each.start_line <= line &&
      line <= each.end_line
    )
  );
  assert.ok(ours.length > 200);
  assert.deepEqual(missed, []);

  const { content } = await json("code_read", { symbol: "Subscription.unsubscribe" });
  assert.match(
    content,
    /^ {2}\/\*\*\n {3}\* Disposes the resources[^]*\n {2}unsubscribe\(\): void \{[^]*\n {2}\}$/,
  );

  const contents = () => filesIn(box.dir, ".ts", true).map((path) => fs.readFileSync(path, "utf8")).join("");
  const before = contents();
  const calls = before.split("\n").filter((line) => !/^\s*(\*|\/\/|export function)/.test(line)).join("\n")
    .match(/\bisFunction\(/g).length;
  await json("code_rewrite", {
    pattern: "isFunction($A)",
    rewrite: "isCallable($A, 1)",
    expected_count: calls,
  });
  assert.equal(contents().match(/isCallable\(/g).length, calls);
  await json("code_rewrite", { pattern: "isCallable($A, 1)", rewrite: "isFunction($A)" });
  assert.ok(contents() === before);
});
