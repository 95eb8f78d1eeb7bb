import assert from "node:assert/strict";
import { dirname } from "node:path";
import { invocationOf } from "../../tools/_engines/process/windows/invocation.ts";
import { notUnderWine } from "../support/machine.js";
import { isAlive, test } from "../support/sandbox.js";
import { bytes } from "../support/trees.js";
import { allGone, script } from "../tools/proc/programs.js";
import { kernel32, ON_WINDOWS, runner } from "./support.js";

const AWKWARD = [
  "",
  "a b",
  "a&b|c",
  "%OS%",
  "!OS!",
  "^",
  'say "hi" & bye',
  "C:\\my dir\\",
  "(x)",
  "报告",
  "a=b",
];
const PRINT_ARGUMENTS = "console.log(JSON.stringify(Deno.args));";

test("programs, batch files and cmd.exe get what they were given", async (box, t) => {
  box.write({
    "args.js": PRINT_ARGUMENTS,
    "my tools (x86)/pass on.cmd": `@"${Deno.execPath()}" run --no-config args.js %*\r\n`,
    "go.bat": '@if "%1"=="build" (exit /b 7) else (exit /b 9)\r\n',
    "a b/报告.txt": "",
    "notes.txt": "",
  });
  const { run } = await runner(box, [], { env: { PATH: `${dirname(Deno.execPath())}` } });
  const printed = async (command, more) => (await run(command, more)).stdout.trim();
  const refusal = async (command) => {
    const { returncode, stderr } = await run(command);
    assert.equal(returncode, -1);
    return stderr;
  };

  await t.step("a program", async () => {
    const args = [...AWKWARD, 'back\\"slash', "two\nlines"];
    assert.deepEqual(JSON.parse(await printed(["deno", "run", "--no-config", "args.js", ...args])), args);
  });

  await t.step("a batch file that passes its arguments on, as npm.cmd does", async () => {
    assert.deepEqual(JSON.parse(await printed(["my tools (x86)\\pass on", ...AWKWARD])), AWKWARD);
    assert.match(await refusal(["go.bat", "two\nlines"]), /line break/);
    assert.match(await refusal(["go.bat", "x".repeat(9000)]), /too long/);
  });

  await t.step("a plain word reaches a batch file bare, and its exit code comes back", async () => {
    assert.equal((await run("go.bat build")).returncode, 7);
  });

  await t.step("a script for cmd /c keeps its quotes", async () => {
    assert.equal(await printed(["cmd", "/c", 'deno eval -p "1+1"']), "2");
    assert.equal(await printed(["cmd", "/c", `cd /d "${box.path("a b")}" && cd`]), box.path("a b"));
    assert.equal(await printed('cmd /c deno run --no-config args.js "a b" c'), '["a b","c"]');
  });

  await t.step("a command string is split as Windows does", async () => {
    assert.deepEqual(
      JSON.parse(await printed('deno run --no-config args.js "C:\\my dir\\" C:\\Users\\O\'Brien')),
      ["C:\\my dir\\", "C:\\Users\\O'Brien"],
    );
  });

  await t.step("what is no program is explained", async () => {
    assert.match(await refusal("ver"), /cmd \/c ver/);
    assert.match(await refusal("notes.txt"), /not an executable file/);
    assert.match(await refusal("no-such-program"), /was not found/);
  });
}, ON_WINDOWS);

test("a .ps1 file goes to PowerShell, and cmd.exe to no network folder", (box) => {
  box.write({ "my build.ps1": "" });
  const { file, line } = invocationOf({ command: ["my build.ps1", "a b"], cwd: box.dir, env: {} }, false);
  assert.match(file, /\\powershell\.exe$/);
  assert.equal(line, `"${file}" -NoProfile -File "${box.path("my build.ps1")}" "a b"`);
  const onShare = { command: ["cmd", "/c", "dir"], cwd: "\\\\localhost\\no-such-share\\app", env: {} };
  assert.throws(() => invocationOf(onShare, true), /cannot work in the network folder/);
}, ON_WINDOWS);

test("Chinese output is readable under any code page", async (box, t) => {
  box.write({ "a/报告.txt": "", "utf8.cmd": "@echo 构建\r\n" });
  const { run } = await runner(box);
  const printed = async (command, more) => (await run(command, more)).stdout.trim();

  await t.step("from cmd.exe, and from a program that it starts", async () => {
    assert.equal(await printed("cmd /c dir /b", { cwd: "a" }), "报告.txt");
    assert.equal(await printed(["cmd", "/c", ...script("console.log('你好')")]), "你好");
  });

  await t.step({
    name: "from a batch file in UTF-8",
    fn: async () => assert.equal(await printed("utf8.cmd"), "构建"),
    ...notUnderWine("reads batch files in the system's code page, whatever the console's is"),
  });

  await t.step("a batch file that is not UTF-8 runs in the system's code page", async () => {
    box.write({ "gbk.cmd": bytes("@echo \xB9\xB9\xBD\xA8\r\n") });
    const codePage = await printed(script(`console.log(${kernel32("GetOEMCP")}())`));
    const expected = { 936: "构建", 437: "╣╣╜¿", 850: "╣╣¢¿" }[codePage];
    if (expected) assert.equal(await printed("gbk.cmd"), expected);
  });
}, ON_WINDOWS);

/** Starts a child that leaves Deno's own job and console, and prints both ids. */
const withDaemon = (rest) =>
  script(`
    const args = ["eval", "--no-config", "setInterval(() => {}, 1000)"];
    const daemon = new Deno.Command(Deno.execPath(), { args, detached: true, stdin: "null" }).spawn();
    console.log("pids", Deno.pid, daemon.pid);
    ${rest}`);
const pidsIn = (text) => text.match(/pids (\d+) (\d+)/).slice(1).map(Number);

test("no descendant outlives its command or the server, with nothing on PATH", async (box, t) => {
  const { run, json, pid } = await runner(box, [], { env: { PATH: "" } });
  const start = async () => {
    const started = { command: withDaemon("setInterval(() => {}, 1000)"), reason: "test" };
    const { process_id, output } = await json("proc_start", { ...started, wait_for: "pids \\d+ \\d+" });
    const pids = pidsIn(output);
    assert.ok(pids.every(isAlive));
    return { process_id, pids };
  };

  await t.step("a finished command's detached child", async () => {
    const result = await run(withDaemon("Deno.exit(3)"));
    assert.deepEqual([result.returncode, result.left_children], [3, true]);
    assert.deepEqual(pidsIn(result.stdout).filter(isAlive), []);
    assert.equal((await run(script("1"))).left_children, undefined);
  });

  await t.step("proc_stop", async () => {
    const { process_id, pids } = await start();
    await json("proc_stop", { process_id });
    assert.deepEqual(pids.filter(isAlive), []);
  });

  await t.step("a server that is killed", async () => {
    const { pids } = await start();
    Deno.kill(pid, "SIGKILL");
    await allGone(pids);
  });
}, ON_WINDOWS);

test("with the sandbox set, a command is refused rather than run without it", async (box) => {
  box.configure({ sandbox: "workspace" });
  const writes = script('Deno.writeTextFileSync("ran", "")');
  const { code, stderr } = await box.cli(["proc-run", "--reason", "test", "--", ...writes]);
  assert.match(stderr, /sandbox/);
  assert.deepEqual([code === 0, box.exists("ran")], [false, false]);
}, ON_WINDOWS);

test("silent programs do not use up the server's threads", async (box) => {
  const { run, json } = await runner(box);
  // Deno has four threads for each core, and would take one for each of a program's two streams.
  for (let count = 0; count <= navigator.hardwareConcurrency * 2; count++) {
    await json("proc_start", { command: ["cmd", "/c", "set /p line="], reason: "test" });
  }
  assert.equal((await run(script("console.log('alive')"))).stdout, "alive\n");
}, ON_WINDOWS);

test("the host serves many callers at once, and only with its token", async (box) => {
  box.defer(() => box.cli(["host", "stop"]));
  const waiting = ["--reason", "test", "--", "cmd", "/c", "set /p line="];
  const started = await Promise.all([1, 2, 3, 4].map(() => box.json(["proc-start", ...waiting])));
  assert.equal(new Set(started.map(({ process_id }) => process_id)).size, 4);

  const record = [...Deno.readDirSync(`${box.state}/hosts`)].find(({ name }) => name.endsWith(".json")).name;
  const [hostname, port] = JSON.parse(Deno.readTextFileSync(`${box.state}/hosts/${record}`)).address.split(
    ":",
  );
  assert.equal(hostname, "127.0.0.1");
  using stranger = await Deno.connect({ hostname, port: Number(port) });
  await stranger.write(new TextEncoder().encode('{"type":"hello","token":"wrong"}\n{"type":"stop"}\n'));
  assert.equal(await stranger.read(new Uint8Array(1)).catch(() => null), null);
  assert.equal((await box.json(["proc-list"])).processes.length, 4);
}, ON_WINDOWS);
