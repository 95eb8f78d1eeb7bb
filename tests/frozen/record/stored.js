// Has the release write each kind of data that it stores, and notes what a later version must make of it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { FAULTY_PROGRAM } from "../../support/faults.js";
import { eventually, PROGRAM } from "../../support/sandbox.js";
import { generaliser, readTree } from "../archive.js";
import { openPack } from "../snapshot_store.js";
import { succeed } from "./running.js";

const reason = "record the release";

/** Makes `work` into an archive: these folders as it leaves them, beside what it returns. */
function archived(folders, work) {
  return async (box) => {
    const programs = { runtime: Deno.execPath(), copy: dirname(dirname(PROGRAM.at(-1))) };
    const generalise = generaliser(box, Date.now(), programs);
    const expected = JSON.parse(generalise(JSON.stringify(await work(box))));
    // The audit log's format is that of 1.0.0, which has a recording of its own.
    fs.rmSync(join(box.state, "audit.jsonl"), { force: true });
    return { ...expected, files: readTree(box, folders, generalise) };
  };
}

/** The workspace without what `.git` holds. */
function filesOf(box) {
  return Object.fromEntries(
    Object.entries(readTree(box, ["work"])).filter(([name]) => !name.startsWith("work/.git/")),
  );
}

/** The entries of the tree `before` that `after` has otherwise, with null for those that only `after` has. */
function wayBack(before, after) {
  const names = Object.keys({ ...before, ...after });
  const differs = (name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]);
  return Object.fromEntries(names.filter(differs).map((name) => [name, before[name] ?? null]));
}

/** Makes one change, and returns its id, its diff, and the entries that its undo must bring back. */
async function change(box, mcp, tool, args) {
  const before = filesOf(box);
  const { change_id } = await mcp.json(tool, args);
  const diff = await succeed(box, ["fs-diff", change_id]);
  return { change_id, diff, restores: wayBack(before, filesOf(box)) };
}

const listed = async (box) => (await box.json(["fs-history", "--limit", "100"])).changes;
const bytes = (text) => Uint8Array.from(text, (char) => char.charCodeAt(0));

async function journal(box) {
  box.write({
    "crlf.txt": "\ufeffone\r\ntwo\nthree",
    "log.txt": "first\n",
    "报告 1.txt": "数据\n",
    "old/binary": bytes("\0\xff\xd6\xd0"),
    ...Object.fromEntries([..."abc"].map((name) => [`src/${name}.txt`, `name ${name}\n`])),
  });
  fs.mkdirSync(box.path("old/hollow"));
  const mcp = await box.mcp(["--format", "json"]);
  const made = [];
  const make = async (tool, args) => made.unshift(await change(box, mcp, tool, args));
  await make("fs_write_text", { path: "new/deep/file.txt", content: "new\n" });
  await make("fs_replace_text", { path: "crlf.txt", old: "two", new: "2" });
  await make("fs_write_text", { path: "log.txt", content: "second\n", append: true });
  await make("fs_patch_lines", { path: "报告 1.txt", start_line: 1, content: "undone" });
  const undo = await change(box, mcp, "fs_undo", { change_id: made.shift().change_id });
  await make("fs_replace_batch", { path: "src", old: "name", new: "title" });
  await make("fs_move", { source: "old", destination: "moved" });
  await make("fs_delete", { path: "moved", recursive: true });
  await mcp.client.close();
  const [changes, recovered] = [await listed(box), filesOf(box)];

  // The replacement is killed at each of its writes in turn, until it has changed one file and not another.
  for (let step = 1;; step++) {
    const env = { FAULT: `kill ${step}` };
    const { signal } = await box.cli(["fs-replace", "title", "torn", "src"], {
      program: FAULTY_PROGRAM,
      env,
    });
    assert.equal(signal, "SIGKILL");
    if (box.read("src/a.txt").includes("torn")) break;
    await succeed(box, ["fs-history"]);
  }
  assert.match(box.read("src/c.txt"), /title/);
  return { changes, made, undo, recovery: wayBack(recovered, filesOf(box)) };
}

function commitAll(box) {
  const author = [
    "-c",
    "user.name=Test",
    "-c",
    "user.email=test@example.com",
    "-c",
    "core.logAllRefUpdates=false",
  ];
  for (const words of [["init", "--template=", "-b", "main"], ["add", "."], ["commit", "-m", "First"]]) {
    execFileSync("git", [...author, ...words], { cwd: box.dir, env: box.env, stdio: "ignore" });
  }
}

async function snapshots(box) {
  box.write({
    ".gitignore": ".env\ndata/\n",
    ".env": "KEY=1\n",
    "data/rows.csv": "an ignored folder, which this release does not record\n",
    "src/a.txt": "\ufeffone\r\ntwo",
    "src/报告.txt": "数据\n",
    "old/binary": bytes("\0\xff\xd6\xd0"),
  });
  commitAll(box);
  fs.mkdirSync(box.path("old/hollow"));
  const mcp = await box.mcp(["--format", "json"]);
  const script = (name, source) => {
    fs.writeFileSync(join(box.root, name), `import fs from "node:fs"; ${source}`);
    return [Deno.execPath(), "run", "-A", "--no-config", join(box.root, name)];
  };
  const made = [];
  const make = async (tool, args) => made.unshift(await change(box, mcp, tool, args));
  const run = (source) => make("proc_run", { command: script("step.js", source), reason });
  const taken = [];
  const checkpoint = async (args) =>
    taken.push({ id: (await mcp.json("fs_checkpoint", args)).checkpoint_id, tree: filesOf(box) });

  await checkpoint({ name: "start" });
  await run(`fs.appendFileSync("src/a.txt", "\\r\\nthree"); fs.writeFileSync("added.txt", "new\\n");`);
  await make("fs_replace_text", { path: "src/报告.txt", old: "数据", new: "结果" });
  await checkpoint({});
  await run(`fs.rmSync("old", { recursive: true }); fs.rmSync(".env");`);
  await mcp.client.close();
  const [changes, uninterrupted] = [await listed(box), filesOf(box)];

  const waits = script(
    "waits.js",
    `fs.writeFileSync("src/a.txt", "cut short\\n"); setTimeout(() => {}, 3000);`,
  );
  const { child, done } = box.start(["proc-run", "--record", "--reason", reason, "--", ...waits]);
  await eventually(() => box.read("src/a.txt") === "cut short\n");
  child.kill("SIGKILL");
  await done;
  assert.equal(fs.globSync(join(box.state, "snapshots/v1/*/running/*")).length, 1);
  openPack(box);
  const now = filesOf(box);
  const [named, unnamed] = taken.map(({ id, tree }) => ({ id, restores: wayBack(tree, now) }));
  return { changes, made, named, unnamed, interrupted: wayBack(uninterrupted, now) };
}

async function rules(box) {
  const [before, after] = ["\ufeff# 规则\r\n\r\nMine.\r\n\r\n", "\r\nAlso mine, with no final newline."];
  box.write({ "AGENTS.md": before });
  await succeed(box, ["rules", "sync", "--client", "codex"]);
  fs.appendFileSync(box.path("AGENTS.md"), after);
  return { names: { codex: "AGENTS.md" }, before, after: `\r\n${after}` };
}

async function clients(box) {
  const mine = { hooks: [{ type: "command", command: "my-own-hook" }] };
  const hooksFile = (event) => `${JSON.stringify({ hooks: { [event]: [mine] } }, null, 2)}\n`;
  box.write({
    ".codex/hooks.json": hooksFile("UserPromptSubmit"),
    ".claude/settings.local.json": hooksFile("UserPromptSubmit"),
    ".gemini/settings.json": hooksFile("BeforeAgent"),
  });
  const inProject = ["codex", "claude", "cursor", "gemini", "vscode"].map((
    name,
  ) => [name, "--command", "codextools"]);
  const entries = [];
  for (const words of [...inProject, ["claude", "--user"]]) {
    const before = readTree(box, ["work", "home"]);
    const { file, entry } = await box.json(["install", ...words, "--hooks", "--deny", "*.secret"]);
    const written = Object.keys(wayBack(before, readTree(box, ["work", "home"])))
      .map((name) => join(box.root, name)).filter((path) => fs.statSync(path).isFile());
    const hooks = written.find((path) => fs.readFileSync(path, "utf8").includes("prompt-hook"));
    entries.push({ words, file, entry, hooks });
  }
  return { entries };
}

/** The release reads settings but never writes them, so the files are made here and shown to be accepted. */
async function settings(box) {
  const values = {
    allow_shell: true,
    record_commands: false,
    sandbox: "off",
    language_servers: { mine: { command: ["my-language-server", "--stdio"], extensions: [".mine"] } },
  };
  box.env.CODEXTOOLS_CONFIG = join(box.home, "config.json");
  fs.writeFileSync(box.env.CODEXTOOLS_CONFIG, JSON.stringify(values, null, 2));
  box.write({ ".codextools.json": JSON.stringify({ sandbox: "off" }) });
  await succeed(box, ["fs-list"]);
  return { values };
}

export const STORED = {
  journal: archived(["work", "state"], journal),
  snapshots: archived(["work", "state"], snapshots),
  rules: archived(["work"], rules),
  clients: archived(["work", "home"], clients),
  settings: archived(["work", "home"], settings),
};
