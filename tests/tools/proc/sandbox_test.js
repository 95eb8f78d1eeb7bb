import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { findProgram, serve } from "../../support/machine.js";
import { eventually, test } from "../../support/sandbox.js";
import { assertOutcomes, NEEDS_SANDBOX, read, write } from "./attempts.js";
import { repository, shell } from "./programs.js";

const SANDBOX = ["--sandbox", "workspace"];
const reason = "test";

test("a sandboxed command writes only where the tools may, and reads nothing that is denied", async (box) => {
  box.write({ ".codextools.json": "{}", "deep/a.secret": "x", "keys/private/id": "x", "open.txt": "" });
  box.write({ "../home/.ssh/id": "x", "../extra/kept": "" });
  fs.symlinkSync(box.home, box.path("link"));
  box.configure({ sandbox: "workspace", deny: ["*.secret", "keys/private"] });
  const mcp = await box.mcp(["--allow-dir", join(box.root, "extra")]);
  await assertOutcomes(mcp, {
    [write("new.txt")]: "ok",
    [write("../extra/new.txt")]: "ok",
    [write("/dev/null")]: "ok",
    'open(os.environ["TMPDIR"] + "/new.txt", "w")': "ok",
    [read("open.txt")]: "ok",
    [write("../outside.txt")]: "EROFS",
    [write("link/new.txt")]: "EROFS",
    [read("deep/a.secret")]: "EACCES",
    [read("keys/private/id")]: "EACCES",
    [read("link/.ssh/id")]: "EACCES",
    'os.rename("deep/a.secret", "plain")': "EBUSY",
    'os.rename("keys", "other")': "EBUSY",
    [write(".codextools.json")]: "EROFS",
    'os.remove(".codextools.json")': "EBUSY",
    [write(box.configFile)]: "EROFS",
    [write(join(box.state, "new.txt"))]: "EACCES",
  });
  assert.ok(box.exists("new.txt") && !box.exists("../outside.txt"));

  const command = ["python3", "-c", write("../outside.txt")];
  const calls = [
    ["proc_run", { command }],
    ["proc_run_batch", { commands: [{ command }] }],
    ["proc_start", { command, wait_for: "never" }],
    ["proc_start", { command, wait_for: "never", tty: true }],
    ["debug_run", { command }],
    ["perf_benchmark", { command, samples: 1 }],
  ];
  for (const [tool, args] of calls) {
    assert.match(await mcp.text(tool, { ...args, reason }), /sandbox probably caused.*allow_dir/, tool);
  }
  assert.match((await box.cli(["proc-run", "--reason", reason, "--", ...command])).stderr, /allow_dir/);
  assert.match(
    await mcp.text("proc_run", { command: "wc deep/a.secret", reason }),
    /sandbox may have caused/,
  );
  await mcp.text("proc_run", { command: "git init", reason });
  assert.match(await mcp.text("proc_run", { command: "git add -A", reason }), /cannot read a denied file/);
  assert.match(await mcp.text("proc_run", { command: "no-such-program", reason }), /was not found/);
  assert.ok(!box.exists("../outside.txt"));
}, NEEDS_SANDBOX);

test("settings and state stay shut where they lie inside the workspace", async (box) => {
  const env = { CODEXTOOLS_CONFIG: box.path("own/config.json"), CODEXTOOLS_STATE_DIR: box.path("own/state") };
  await assertOutcomes(await box.mcp(SANDBOX, { env }), {
    [write("own/config.json")]: "EROFS",
    [write("own/state/new.txt")]: "EACCES",
    'os.rename("own", "other")': "EBUSY",
    [write("own/new.txt")]: "ok",
  });
}, NEEDS_SANDBOX);

test("a Unix socket stays open unless its path is denied", async (box) => {
  const [open, denied] = ["open.sock", "denied.sock"].map((name) => join(box.root, name));
  for (const path of [open, denied]) {
    const listener = Deno.listen({ transport: "unix", path });
    box.defer(() => listener.close());
  }
  const connect = (path) => `socket.socket(socket.AF_UNIX).connect("${path}")`;
  await assertOutcomes(await box.mcp(["--sandbox", "offline", "--deny", denied]), {
    [connect(open)]: "ok",
    [connect(denied)]: "ECONNREFUSED",
  });
}, NEEDS_SANDBOX);

test("offline cuts the network, and a workspace can ask for it but not undo it", async (box) => {
  const { port } = new URL(serve(box, () => new Response()));
  const connect = `socket.create_connection(("127.0.0.1", ${port}))`;
  box.write({ ".codextools.json": '{"sandbox": "off"}' });
  await assertOutcomes(await box.mcp(SANDBOX), { [connect]: "ok", [write("../outside.txt")]: "EROFS" });
  box.write({ ".codextools.json": '{"sandbox": "offline"}' });
  const mcp = await box.mcp();
  await assertOutcomes(mcp, { [connect]: "ECONNREFUSED" });
  const command = ["python3", "-c", `import socket; ${connect}`];
  assert.match(await mcp.text("proc_run", { command, reason }), /"offline" cuts the network/);
  assert.match(await mcp.error("proc_start", { command, reason, wait_for_port: port }), /offline.*wait_for/s);
}, NEEDS_SANDBOX);

test("npm test, pytest, make and git commit work inside, also in a worktree", async (box) => {
  const git = repository(box, {
    "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
    "sum.test.js": 'require("node:test")("adds", () => require("node:assert").equal(1 + 1, 2));',
    "test_sum.py": "def test_writes(tmp_path):\n  assert (tmp_path / 'a').write_text('ab') == 2\n",
    "Makefile": "built: package.json\n\tcp package.json $$(mktemp) && cp package.json built\n",
  });
  box.write({ "../home/.npmrc": "fund=false\n" });
  const worktree = join(box.root, "worktree");
  git("worktree", "add", "-q", "-b", "side", worktree);
  const run = async (mcp, ...commands) => {
    const batch = { commands: commands.map((command) => ({ command })), reason };
    const text = await mcp.text("proc_run_batch", batch, { timeout: 300_000 });
    assert.match(text, /, 0 failed\./);
    return text;
  };
  const commit = ["make", "git add built", "git commit -qm built"];
  const offline = await box.mcp(["--sandbox", "offline"]);
  assert.match(await run(offline, "npm test", "python3 -m pytest -q", ...commit), /pass 1[^]*1 passed/);
  const inWorktree = await box.mcp(SANDBOX, { cwd: worktree });
  await run(inWorktree, ...commit);
  for (const branch of ["main", "side"]) assert.equal(git("log", "-1", "--format=%s", branch), "built\n");
  await assertOutcomes(inWorktree, {
    [write(box.path("package.json"))]: "EROFS",
    [write(box.path(".git/config"))]: "EROFS",
    [write(box.path(".git/hooks/pre-commit"))]: "EROFS",
  });
}, NEEDS_SANDBOX);

test(
  "a sandboxed process takes keys and signals, and ends politely with all that it started",
  async (box) => {
    const mcp = await box.mcp([...SANDBOX, "--format", "json"]);
    const python = await mcp.json("proc_start", {
      command: "python3 -i",
      reason,
      tty: true,
      wait_for: ">>> ",
    });
    const send = (input) => mcp.json("proc_write", { process_id: python.process_id, ...input });
    await send({ text: "import time; print('on' + 'ward'); time.sleep(600)\n", wait_for: "onward" });
    assert.equal((await send({ keys: ["Control+c"], wait_for: "KeyboardInterrupt" })).found, true);
    assert.equal((await send({ text: "exit(7)\n", wait_for: "never" })).returncode, 7);

    const marker = `600.${Deno.pid}`;
    const isSleeping = () =>
      fs.readdirSync("/proc").some((pid) => {
        try {
          return fs.readFileSync(`/proc/${pid}/cmdline`, "utf8") === `sleep\0${marker}\0`;
        } catch {
          return false;
        }
      });
    const command = shell(
      `trap 'echo bye; exit 0' TERM; setsid -f sleep ${marker}; echo up; while :; do sleep 0.1; done`,
    );
    const { process_id } = await mcp.json("proc_start", { command, reason, wait_for: "up\n" });
    await eventually(isSleeping);
    assert.match((await mcp.json("proc_stop", { process_id, timeout_sec: 50 })).output, /bye\n$/);
    await eventually(() => !isSleeping());
  },
  NEEDS_SANDBOX,
);

test("where the sandbox is unavailable nothing runs, and the error and doctor give the cure", async (box) => {
  const failing = "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2\nexit 1\n";
  box.write({ "../failing/bwrap": failing, "bin/bwrap": "#!/bin/sh\n" });
  for (const file of ["../failing/bwrap", "bin/bwrap"]) fs.chmodSync(box.path(file), 0o755);
  const command = [Deno.execPath(), "eval", 'Deno.writeTextFileSync("ran", "")'];
  const cures = [
    ["../failing", /uid map[^]*AppArmor/],
    // One that a command could have planted does not count.
    ["bin", /Install the bubblewrap package/],
  ];
  // The executable's own start needs some programs of the system.
  for (const name of ["mkdir", "tail", "tar", "gzip", "ln", "rm", "mktemp"]) {
    fs.symlinkSync(findProgram(name), box.path(`bin/${name}`));
  }
  for (const [folder, cure] of cures) {
    const env = { PATH: `${box.path(folder)}:${box.path("bin")}`, CODEXTOOLS_SANDBOX: "workspace" };
    const mcp = await box.mcp([], { env });
    for (const tool of ["proc_run", "proc_start"]) {
      assert.match(await mcp.error(tool, { command, reason }), cure);
    }
    if (folder !== "bin") assert.match((await box.cli(["doctor"], { env })).stdout, cure);
  }
  assert.ok(!box.exists("ran"));
}, NEEDS_SANDBOX);
