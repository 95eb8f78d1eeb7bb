// The ways in that need npm. They install from the registry, so they are not part of `npm test`.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { eventually, isAlive, test } from "../support/sandbox.js";
import { BROKEN_PROJECT, freshClone, run } from "./support.js";

/** Runs the end-to-end suite against an installed `codextools`. */
function endToEnd(program, ...tests) {
  const env = { CODEXTOOLS_TEST_PROGRAM: program };
  return run([Deno.execPath(), "test", "-A", "--no-check", ...tests], undefined, env);
}

test("on a fresh clone, npm start installs what it needs and works where the user stands", async (box) => {
  const clone = await freshClone(box);
  box.write({ "a b.txt": "TODO: one\n" });
  const first = await run(["npm", "--prefix", clone, "start", "--", "fs-stat", "a b.txt", "--json"], box.dir);
  assert.equal(JSON.parse(first.stdout).path, box.path("a b.txt"));
  const deno = join(clone, "node_modules/.bin/deno");
  const task = await run([deno, "task", "start", "fs-search", "defineTool", "tool.ts"], join(clone, "tools"));
  assert.match(task.stdout, /export function defineTool/);
  const inner = ["proc-run", "--reason", "test", "--", "npm", "config", "get", "loglevel"];
  assert.doesNotMatch(
    (await run(["npm", "--prefix", clone, "start", "--", ...inner], box.dir)).stdout,
    /silent/,
  );
  assert.equal((await run(["git", "status", "--porcelain"], clone)).stdout, "");
});

test("the package from npm pack", async (box, t) => {
  const clone = await freshClone(box);
  fs.mkdirSync(join(clone, "dist"));
  fs.writeFileSync(join(clone, "dist/codextools"), "an earlier build");
  const [{ filename, files }] = JSON.parse((await run(["npm", "pack", "--json"], clone)).stdout);
  const prefix = join(box.root, "my prefix");
  await run(["npm", "install", "--global", "--prefix", prefix, join(clone, filename)], box.dir);
  fs.rmSync(clone, { recursive: true });
  const program = [join(prefix, "bin/codextools")];

  await t.step("holds the bundle, its data and licences, and neither source nor the executable", () => {
    const paths = files.map(({ path }) => path);
    for (
      const path of [
        "dist/main.js",
        "dist/ocr/chi_sim.traineddata.gz",
        "dist/cmaps/LICENSE",
        "dist/THIRD-PARTY-LICENSES.txt",
      ]
    ) {
      assert.ok(paths.includes(path), path);
    }
    assert.deepEqual(paths.filter((path) => /\.ts$|dist\/codextools|^tests/.test(path)), []);
  });

  await t.step("passes the end-to-end suite", () => endToEnd(program[0], "tests/e2e"));

  await t.step("passes on stdin and exit codes, whatever the project's own config", async () => {
    box.write(BROKEN_PROJECT);
    assert.equal((await box.cli(["fs-write", "中 文.txt"], { program, stdin: "piped\n" })).code, 0);
    assert.equal(box.read("中 文.txt"), "piped\n");
    assert.equal((await box.cli(["nonsense"], { program })).code, 2);
    const child = ["proc-run", "--reason", "test", "--", "node", "-e", "process.exit(42)"];
    assert.equal((await box.cli(child, { program, cwd: box.home })).code, 42);
  });

  for (const [signal, code] of [["SIGTERM", 143], ["SIGINT", 130], ["SIGHUP", 129]]) {
    await t.step(`passes on ${signal}, and leaves nothing running`, async () => {
      const waiting = "console.log(process.pid, process.ppid); setInterval(() => {}, 1000)";
      const words = ["proc-run", "--reason", "test", "--", "node", "-e", waiting];
      const { child, output, done } = box.start(words, { program, cwd: box.home });
      const pids = await eventually(() => output.stdout.match(/\d+/g), "the child's output");
      // After `child.kill`, Deno reports that signal instead of the exit code.
      Deno.kill(child.pid, signal);
      assert.equal((await done).code, code);
      await eventually(() => !pids.map(Number).some(isAlive), "the processes to end");
    });
  }

  await t.step("registers a command that needs no PATH", async () => {
    const { entry } = await box.json(["install", "codex", "--print"], { program });
    const direct = [entry.command, ...entry.args.slice(0, -1)];
    assert.match(
      (await box.cli(["--version"], { program: direct, env: { PATH: "" } })).stdout,
      /^codextools /,
    );
  });
});

test("the package from a git URL runs the main job", async (box) => {
  const url = `git+${pathToFileURL(await freshClone(box, "clone"))}`;
  const prefix = join(box.root, "prefix");
  await run(["npm", "install", "--global", "--install-links", "--prefix", prefix, url], box.dir);
  await endToEnd(join(prefix, "bin/codextools"), "--ignore=tests/e2e/assets_test.js", "tests/e2e");
});
