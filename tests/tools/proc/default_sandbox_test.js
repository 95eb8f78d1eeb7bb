import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { findProgram, serve } from "../../support/machine.js";
import { test } from "../../support/sandbox.js";
import { assertOutcomes, NEEDS_SANDBOX, read, write } from "./attempts.js";
import { repository, shell, SLEEP } from "./programs.js";

const reason = "test";
const WRITE_HOME = ["python3", "-c", write("../home/new.txt")];

test(
  "by default a command writes in its repository, the temp folder and caches, and not in the home",
  async (box) => {
    repository(box, { "app/package.json": "{}", "app/a.secret": "x", "app/private/key": "x" });
    box.write({ "../home/.ssh/id": "x", "../home/Documents/thesis.txt": "years", "../home/extra/kept": "" });
    box.write({
      "../home/.cargo/credentials.toml": "x",
      "app/Makefile": "clean:\n\trm -rf $(HOME)/Documents/$(OUT)\n",
    });
    box.configure({ deny: ["*.secret", "private"], allow_dir: [join(box.home, "extra")] });
    const { port } = new URL(serve(box, () => new Response()));
    const mcp = await box.mcp([], { cwd: box.path("app") });
    const home = (name) => join(box.home, name);
    await assertOutcomes(mcp, {
      [write("new.txt")]: "ok",
      [write("../above.txt")]: "ok",
      [write("../.git/new.txt")]: "ok",
      [write(home("extra/new.txt"))]: "ok",
      [write(join(box.env.TMPDIR, "new.txt"))]: "ok",
      [write(home(".npm/new.txt"))]: "ok",
      [write(home(".cargo/new.txt"))]: "ok",
      [read(home(".ssh/id"))]: "ok",
      [`socket.create_connection(("127.0.0.1", ${port}))`]: "ok",
      [`os.kill(${Deno.pid}, 0)`]: "ok",
      [write(home("new.txt"))]: "EROFS",
      [write(home(".ssh/id"))]: "EROFS",
      [write(home(".cargo/credentials.toml"))]: "EROFS",
      [write(box.configFile)]: "EROFS",
      [read("a.secret")]: "EACCES",
      [read("private/key")]: "EACCES",
      [write(join(box.state, "new.txt"))]: "EACCES",
    });
    assert.ok(!fs.existsSync(home(".m2")), "a cache was made for a tool that is not in use");

    const cleaned = await mcp.text("proc_run", { command: "make clean", reason });
    assert.match(cleaned, /^exit 2[^]*sandbox probably caused[^]*"unconfined":true/);
    assert.equal(fs.readFileSync(home("Documents/thesis.txt"), "utf8"), "years");
  },
  NEEDS_SANDBOX,
);

test("a repository of dotfiles does not open the home folder, and a worktree can commit", async (box) => {
  const git = repository(box, { "a.txt": "a" });
  box.write({ "../home/.git/objects/pack": "", "../home/loose/a.txt": "" });
  await assertOutcomes(await box.mcp([], { cwd: join(box.home, "loose") }), {
    [write("../new.txt")]: "EROFS",
  });
  git("clone", "-q", ".", join(box.home, "main"));
  git("-C", join(box.home, "main"), "worktree", "add", "-q", "../side");
  const inWorktree = await box.mcp([], { cwd: join(box.home, "side") });
  assert.match(
    await inWorktree.text("proc_run", { command: "git commit --allow-empty -m x", reason }),
    /^exit 0/,
  );
  await assertOutcomes(inWorktree, { [write("../main/a.txt")]: "EROFS" });
  git("init", "-q", "--bare", join(box.home, "backup.git"));
  assert.match(
    await inWorktree.text("proc_run", { command: "git push ../backup.git side", reason }),
    /^exit 1[^]*sandbox probably caused/,
  );
}, NEEDS_SANDBOX);

test("a sandboxed process has a pid that another command can signal", async (box) => {
  const mcp = await box.mcp(["--format", "json"]);
  const { pid, process_id } = await mcp.json("proc_start", {
    command: shell(`printf up; exec ${SLEEP.join(" ")}`),
    wait_for: "up",
    reason,
  });
  await mcp.json("proc_run", { command: shell(`kill ${pid}`), reason });
  assert.equal((await mcp.json("proc_read", { process_id, wait_for_exit: true })).signal, "SIGTERM");
}, NEEDS_SANDBOX);

test("unconfined runs only after the person's yes to that very command", async (box) => {
  const asked = [];
  let answer;
  const prepare = (client) =>
    client.fallbackRequestHandler = ({ params }) => (asked.push(params.message), Promise.resolve(answer));
  const mcp = await box.mcp(["--ask", "client"], { capabilities: { elicitation: {} }, prepare });
  const unconfined = { command: WRITE_HOME, env: { MODE: "a b" }, unconfined: true };
  answer = { action: "accept", content: { choice: "Do not run it" } };
  for (const tool of ["proc_run", "proc_start", "debug_run", "perf_benchmark"]) {
    assert.match(await mcp.error(tool, { ...unconfined, reason }), /they said no. Nothing was run/, tool);
  }
  answer = { action: "cancel" };
  const commands = [{ command: ["python3", "-c", write("first.txt")] }, unconfined];
  assert.match(await mcp.error("proc_run_batch", { commands, reason }), /none came/);
  assert.match(await (await box.mcp()).error("proc_run", { ...unconfined, reason }), /nobody to ask/);
  assert.deepEqual([box.exists("first.txt"), box.exists("../home/new.txt")], [false, false]);

  answer = { action: "accept", content: { choice: "Run it" } };
  assert.match(await mcp.text("proc_run", { ...unconfined, reason: "save a setting" }), /^exit 0/);
  assert.match(asked.at(-1), /save a setting[^]*MODE='a b' python3 -c .*home\/new\.txt/);
  assert.ok(box.exists("../home/new.txt"));
  assert.match(await mcp.text("proc_run", { command: WRITE_HOME, reason }), /Read-only file system/);
  const off = await box.mcp(["--sandbox", "off"]);
  assert.match(await off.text("proc_run", { ...unconfined, reason }), /^exit 0/);
}, NEEDS_SANDBOX);

test(
  "with a bubblewrap before 0.5, commands run, and the first reply alone says that there is no sandbox",
  async (box) => {
    box.write({
      "../old/bwrap": `#!/bin/sh
case " $* " in *" --perms "*) echo "bwrap: Unknown option --perms" >&2; exit 1 ;; esac
exec ${findProgram("bwrap")} "$@"\n`,
    });
    fs.chmodSync(box.path("../old/bwrap"), 0o755);
    const mcp = await box.mcp([], { env: { PATH: `${box.path("../old")}:${box.env.PATH}` } });
    const run = () => mcp.text("proc_run", { command: WRITE_HOME, reason });
    assert.match(await run(), /^exit 0[^]*no sandbox and can write anywhere.*bubblewrap 0\.5 or later/);
    assert.match(await run(), /^exit 0 in [^\n]*$/);
  },
  NEEDS_SANDBOX,
);
