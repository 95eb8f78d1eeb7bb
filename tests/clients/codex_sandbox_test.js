import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { serve } from "../support/machine.js";
import { test } from "../support/sandbox.js";
import { assertReply, attempts, read, write } from "../tools/proc/attempts.js";
import { CODEX, commitAll, converse, install } from "./support/clients.js";

const reason = "test";
const run = (command, more) => ({ tool: "proc_run", args: { command, reason, ...more } });
const trying = (cases, more) => run(attempts(...Object.keys(cases)), more);

test("commands run in Codex's own sandbox, in their folder, and leave nothing of it behind", async (box) => {
  box.write({ "sub/a.txt": "a", "a.secret": "x" });
  commitAll(box);
  box.configure({ deny: ["*.secret"] });
  await install(box, CODEX, ["--unattended", "--no-rules"]);
  const { port } = new URL(serve(box, () => new Response()));
  const cases = {
    [read("a.txt")]: "ok",
    [write("new.txt")]: "ok",
    [write("../.git/new.txt")]: "EROFS",
    [write("../.codex/config.toml")]: "EROFS",
    [read("../a.secret")]: "EACCES",
    [`socket.create_connection(("127.0.0.1", ${port}))`]: "EPERM",
  };
  const server = ["sh", "-c", "trap 'printf bye; exit 0' TERM; printf up; while :; do sleep 0.1; done"];
  const { texts: [tried, commit, unconfined, missing, hook, _started, stopped] } = await converse(
    box,
    CODEX,
    [
      trying(cases, { cwd: "sub" }),
      run("git add -A"),
      run("git add -A", { unconfined: true }),
      run("no-such-program"),
      { tool: "fs_write_text", args: { path: ".git/hooks/pre-commit", content: "x" } },
      { tool: "proc_start", args: { command: server, reason, process_id: "web", wait_for: "up" } },
      { tool: "proc_stop", args: { process_id: "web" } },
    ],
  );
  assertReply(tried, cases);
  assert.match(tried, /Changed: sub\/new\.txt \(\w+\) \(change_id/);
  assert.match(commit, /Codex's sandbox probably caused[^]*unconfined/);
  assert.match(unconfined, /needs the user's yes/);
  assert.match(missing, /was not found/);
  assert.match(hook, /keeps it read-only/);
  assert.match(stopped, /bye/);
  assert.deepEqual(fs.readdirSync(box.dir).sort(), [".codex", ".git", "a.secret", "sub"]);
});

test("on a terminal in Codex's sandbox, Control+c interrupts the program once and does not end it", async (box) => {
  await install(box, CODEX, ["--unattended", "--no-rules"]);
  const send = (args) => ({ tool: "proc_write", args: { process_id: "python", ...args } });
  const { texts } = await converse(box, CODEX, [
    {
      tool: "proc_start",
      args: { command: "python3 -i", reason, process_id: "python", tty: true, wait_for: ">>> " },
    },
    send({ keys: ["Control+c"], wait_for: "KeyboardInterrupt" }),
    send({ text: "6 * 7\n", wait_for: "42" }),
  ]);
  assert.match(texts.join("\n"), /is running; wait_for matched: "42"/);
  assert.equal(texts.join("\n").match(/^KeyboardInterrupt/gm).length, 1);
});

test("with full access, commands run with no sandbox and no question", async (box) => {
  await install(box, CODEX);
  const cases = { [write(join(box.home, "new.txt"))]: "ok" };
  const calls = [trying(cases), trying(cases, { unconfined: true })];
  const { texts } = await converse(box, CODEX, calls, { flags: ["--sandbox=danger-full-access"] });
  for (const text of texts) assertReply(text, cases);
});

test("the file tools and commands heed a permission profile of Codex", async (box) => {
  box.write({ "out/kept": "", "secret/key": "needle", "deep/prod.env": "needle", "a.txt": "needle" });
  await install(box, CODEX, ["--unattended", "--no-rules"]);
  const file = join(box.home, ".codex/config.toml");
  fs.writeFileSync(
    file,
    `default_permissions = "narrow"\n${fs.readFileSync(file, "utf8")}
    [permissions.narrow.filesystem]
    ":root" = "read"
    ":workspace_roots" = { "out" = "write", "secret" = "deny", "**/*.env" = "deny" }`,
  );
  const launch = (...given) => {
    const usual = CODEX.launch(...given);
    return { ...usual, args: usual.args.filter((word) => !word.startsWith("--sandbox")) };
  };
  const cases = { [write("out/a")]: "ok", [write("a.txt")]: "EROFS", [read("deep/prod.env")]: "EACCES" };
  const { texts: [tried, found, written, refused] } = await converse(box, { ...CODEX, launch }, [
    trying(cases),
    { tool: "fs_search_text", args: { query: "needle" } },
    { tool: "fs_write_text", args: { path: "out/b", content: "x" } },
    { tool: "fs_write_text", args: { path: "b", content: "x" } },
  ]);
  assertReply(tried, cases);
  assert.match(found, /a\.txt/);
  assert.doesNotMatch(found, /secret|prod/);
  assert.ok(box.exists("out/b"), written);
  assert.match(refused, /keeps it read-only/);
});
