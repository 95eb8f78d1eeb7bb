import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { DESKTOP_COMMANDER, labelOf, packageFolder, starterOf } from "../peers.ts";
import type { Measurement } from "../report.ts";
import type { Rig } from "../rig.ts";
import { costLines, costOf } from "../task_cost.ts";

const SEMVER = { name: "semver", version: "7.8.6" };
const PRETTIER = { name: "prettier", version: "3.10.3" };
const PEER_TIMEOUT_MS = 120_000;

/** The package ships no tests. These print over 1 MB of TAP, and one in the middle expects the wrong version. */
const TESTS = `const assert = require("node:assert"), { test } = require("node:test"), semver = require("./");
for (let n = 0; n < 7500; n++) {
  test(\`the patch release after 1.2.\${n} is the next number\`, () =>
    assert.equal(semver.inc(\`1.2.\${n}\`, "patch"), n === 4321 ? "1.3.0" : \`1.2.\${n + 1}\`));
}`;

function copyOfSemver(rig: Rig): string {
  const folder = rig.folder();
  cpSync(packageFolder(SEMVER, rig), folder, { recursive: true });
  return folder;
}

export async function taskFailure(rig: Rig): Promise<Measurement[]> {
  const project = copyOfSemver(rig);
  Deno.writeTextFileSync(join(project, "inc.test.js"), TESTS);
  const command = "node --test --test-reporter=tap inc.test.js";
  const check = (reply: string): void =>
    assert.match(reply, /not ok.*1\.2\.4321[^]*'1\.2\.4322' == '1\.3\.0'/);

  await using server = await rig.serve(project, "--no-rules");
  const ours = await costOf(server, async (call) => {
    const reply = await call("proc_run", { command, reason: "Run the tests" });
    assert.ok(
      Deno.statSync(reply.match(/\/\S*codextools-logs\S+/)![0]).size > 1e6,
      "The run printed less than 1 MB.",
    );
    check(reply);
  });
  await using peer = await starterOf(DESKTOP_COMMANDER, rig)(project, "--no-onboarding");
  const theirs = await costOf(peer, async (call) => {
    check(
      await call("start_process", {
        command: `${command} | grep -A10 'not ok'`,
        timeout_ms: PEER_TIMEOUT_MS,
      }),
    );
  });
  const target = { calls: 1, bytes: 3000 };
  return costLines("Find the one failure in 1 MB of test output", ours, target, {
    [labelOf(DESKTOP_COMMANDER)]: theirs,
  });
}

export async function taskFormat(rig: Rig): Promise<Measurement[]> {
  const path = "functions/inc.js";
  const command = `node ${join(packageFolder(PRETTIER, rig), "bin/prettier.cjs")} --write --log-level warn .`;
  const isOriginal = (project: string, name: string): boolean =>
    Deno.readTextFileSync(join(project, name)) ===
      Deno.readTextFileSync(join(packageFolder(SEMVER, rig), name));
  const check = (project: string, diff: string): void => {
    assert.match(diff, /^\+"use strict";/m);
    assert.deepEqual([isOriginal(project, path), isOriginal(project, "index.js")], [true, false]);
  };

  const project = copyOfSemver(rig);
  await using server = await rig.serve(project, "--no-rules");
  const ours = await costOf(server, async (call) => {
    const [, change_id] = (await call("proc_run", { command, reason: "Format" })).match(/change_id:? (\w+)/)!;
    const diff = await call("fs_diff", { change_id, path });
    await call("fs_undo", { change_id, paths: [path] });
    check(project, diff);
  });
  // The peer has no undo, so its copy is a repository with everything staged.
  const repository = copyOfSemver(rig);
  rig.run(["sh", "-c", "git init -q && git add ."], repository);
  await using peer = await starterOf(DESKTOP_COMMANDER, rig)(repository, "--no-onboarding");
  const theirs = await costOf(peer, async (call) => {
    const run = (command: string): Promise<string> =>
      call("start_process", { command, timeout_ms: PEER_TIMEOUT_MS });
    await run(`${command} && git diff --name-only`);
    const diff = await run(`git diff ${path}`);
    await run(`git checkout ${path}`);
    check(repository, diff);
  });
  const work = "Run a formatter, see what it changed and take back one file";
  return costLines(work, ours, { calls: 3, bytes: 6000 }, { [labelOf(DESKTOP_COMMANDER)]: theirs });
}
