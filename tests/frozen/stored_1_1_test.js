import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { posixOnly } from "../support/machine.js";
import { eventually, test } from "../support/sandbox.js";
import { readTree, unpack } from "./archive.js";
import { assertListed, assertRulesUpgrade, assertTree, serverFlags } from "./assertions.js";
import { closePack } from "./snapshot_store.js";
import { recorded } from "./surface.js";

const reason = "check the setting";

/** The tree with these entries put in, or taken out where they are null. */
function withEntries(tree, entries) {
  return Object.fromEntries(Object.entries({ ...tree, ...entries }).filter(([, entry]) => entry));
}

/** Runs `act`, and asserts that it changed exactly these entries of the workspace. */
async function assertRestores(box, entries, act) {
  const expected = withEntries(readTree(box, ["work"]), entries);
  await act();
  assertTree(box, expected, `after ${act}`);
}

/** The files and the added and removed lines of a patch. Its context and binary encoding may change. */
const changedLines = (patch) => patch.match(/^(diff --git |[-+]).*/gm) ?? [];

/** Newest first, asserts that each stored change has the diff that it had, and is undone byte for byte. */
async function assertDiffedAndUndone(box, mcp, made) {
  for (const { change_id, diff, restores } of made) {
    const { stdout, stderr } = await box.cli(["fs-diff", change_id]);
    const shown = changedLines(stdout);
    // A diff may name an ignored file in place of showing it.
    const owed = changedLines(diff.replace(/^diff --git a\/\.env .*?(?=^diff --git )/ms, ""));
    assert.deepEqual(shown.filter((line) => owed.includes(line)), owed, stderr);
    assert.deepEqual(shown.filter((line) => !changedLines(diff).includes(line)), []);
    await assertRestores(box, restores, () => mcp.json("fs_undo", { change_id }));
  }
}

test("journal 2: a half-made change is rolled back, and each change is listed, diffed and undone", async (box) => {
  const { changes, made, undo, recovery } = unpack(box, recorded("1.1.0/journal"));
  assert.deepEqual([box.read("src/a.txt"), box.read("src/c.txt")], ["torn a\n", "title c\n"]);
  await assertRestores(box, recovery, async () => assertListed(changes, await box.json(["fs-history"])));
  await assertDiffedAndUndone(box, await box.mcp(["--format", "json"]), [undo, ...made]);
});

function unpackSnapshots(box) {
  const stored = unpack(box, recorded("1.1.0/snapshots"));
  closePack(box);
  return stored;
}

/** The release recorded no part of a repository, so nothing that it stored may change one. */
function assertRepositoryKept(box) {
  const { files } = recorded("1.1.0/snapshots");
  for (const [name, { base64 }] of Object.entries(files)) {
    if (!base64 || !/^work\/\.git\/(HEAD|refs|objects)/.test(name)) continue;
    assert.equal(fs.readFileSync(join(box.root, name), "base64"), base64, name);
  }
}

const withModes = posixOnly("the POSIX modes in stored snapshots");

test("snapshots 1: commands, and an interrupted one, are listed, diffed and undone", async (box) => {
  const { changes, made, interrupted } = unpackSnapshots(box);
  const mcp = await box.mcp(["--format", "json"]);
  const history = await mcp.json("fs_history", { limit: 100 });
  assertListed(changes, history);
  const { change_id } = history.changes.find((change) => change.interrupted);
  assert.match((await box.cli(["fs-diff", change_id])).stdout, /^\+cut short$/m);
  await assertRestores(box, interrupted, () => mcp.json("fs_undo", { change_id }));
  await assertDiffedAndUndone(box, mcp, made);
  assertRepositoryKept(box);
}, withModes);

test("snapshots 1: a checkpoint is found by its name or its id, and all since is taken back", async (box) => {
  const { named, unnamed } = unpackSnapshots(box);
  const stored = readTree(box, ["work"]);
  const { stdout } = await box.cli(["fs-diff", "--since", "start"]);
  for (const line of ["+cut short", "+new", "-数据", "+结果", "diff --git a/old/binary b/old/binary"]) {
    assert.ok(changedLines(stdout).includes(line), `${line} is not in ${stdout}`);
  }
  for (const [to, { restores }] of [[unnamed.id, unnamed], ["start", named]]) {
    assert.equal((await box.json(["fs-undo", "--to", to])).error, undefined);
    assertTree(box, withEntries(stored, restores), `at ${to}`);
  }
  assertRepositoryKept(box);
}, withModes);

test("a v4 rules block is recognised, and the text around it stays", (box) =>
  assertRulesUpgrade(box, unpack(box, recorded("1.1.0/rules"))));

test("each client's entry and hook are upgraded in place, and removed without the user's own", async (box) => {
  const { entries } = unpack(box, recorded("1.1.0/clients"));
  const read = (file) => fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "";
  const count = (file, pattern) => read(file).match(pattern)?.length ?? 0;
  for (const { words, file, entry, hooks } of entries) {
    const usersHooks = count(hooks, /my-own-hook/g);
    const now = await box.json(["install", ...words, "--hooks"]);
    assert.equal(now.file, file);
    assert.match(now.action, /^(unchanged|updated)$/, file);
    assert.ok(serverFlags(now.entry).join(" ").includes(serverFlags(entry).join(" ")), file);
    const events = JSON.parse(read(hooks)).hooks;
    const beforePrompt = events.UserPromptSubmit ?? events.BeforeAgent ?? events.beforeSubmitPrompt;
    assert.equal(beforePrompt.length, usersHooks + 1, hooks);

    const scope = words.filter((word) => word === "--user");
    assert.equal((await box.json(["install", words[0], ...scope, "--uninstall"])).action, "removed");
    assert.deepEqual([count(hooks, /codextools|prompt-hook/gi), count(hooks, /my-own-hook/g)], [
      0,
      usersHooks,
    ]);
  }
});

test("the hook that the release installed still takes the checkpoint named prompt", async (box) => {
  const { hooks } = unpack(box, recorded("1.1.0/clients")).entries.find(({ words }) => words[0] === "claude");
  assert.match(fs.readFileSync(hooks, "utf8"), /codextools prompt-hook claude --deny '\*\.secret'/);
  box.write({ "a.txt": "before\n" });
  const stdin = JSON.stringify({
    hook_event_name: "UserPromptSubmit",
    session_id: "s",
    cwd: box.dir,
    prompt: "Go",
  });
  const env = { CLAUDE_PROJECT_DIR: box.dir };
  assert.equal((await box.cli(["prompt-hook", "claude", "--deny", "*.secret"], { stdin, env })).code, 0);
  // On a slow machine the hook leaves the checkpoint to a process in the background.
  await eventually(
    async () => (await box.cli(["fs-diff", "--since", "prompt"])).code === 0,
    "the checkpoint",
  );
  box.write({ "a.txt": "after\n" });
  await box.json(["fs-undo", "--to", "prompt"]);
  assert.equal(box.read("a.txt"), "before\n");
});

test("the settings that 1.1.0 added take effect", async (box) => {
  unpack(box, recorded("1.1.0/settings"));
  box.write({ "a.mine": "x" });
  const mcp = await box.mcp(["--format", "json"], {
    env: { CODEXTOOLS_CONFIG: join(box.home, "config.json") },
  });
  const { change_id } = await mcp.json("proc_run", { command: "echo made > made.txt", shell: true, reason });
  assert.deepEqual([box.exists("made.txt"), change_id], [true, undefined]);
  assert.match(await mcp.error("code_diagnostics", { paths: ["a.mine"] }), /my-language-server/);
});
