import assert from "node:assert/strict";
import fs from "node:fs";
import manifest from "../../../package.json" with { type: "json" };
import { dashed } from "#base/text/flags.ts";
import { TOOL_GROUPS } from "../../../tools/registry.ts";
import { unknownCommand } from "../../../commands/cli/unknown_command.ts";
import { FAULTY_PROGRAM } from "../../support/faults.js";
import { linuxOnly } from "../../support/machine.js";
import { eventually, test } from "../../support/sandbox.js";
import { NEEDS_TERMINAL, onTerminal } from "../../tools/ui/terminal.js";

test("help fits a screen, leads to a page for each group, and breaks no word", async (box) => {
  const [overview, bare, help, version] = await Promise.all(
    [["--help"], [], ["help", "fs-search"], ["--version"]].map((words) => box.cli(words)),
  );
  assert.deepEqual([overview.code, bare.code, bare.stderr], [0, 2, overview.stdout]);
  assert.ok(overview.stdout.split("\n").length <= 60, overview.stdout);
  const topics = [...overview.stdout.matchAll(/^ {2}help (\w+)/gm)].map(([, topic]) => topic);
  const pages = await Promise.all(topics.map((topic) => box.cli(["help", topic])));
  const all = [overview, ...pages].map(({ stdout }) => stdout).join("");
  assert.deepEqual(all.split("\n").filter((line) => line.length > 80), []);
  for (const name of ["undo", "mcp", "doctor", "--deny", ...TOOL_GROUPS.keys().map(dashed)]) {
    assert.match(all, new RegExp(`^  ${name} `, "m"));
  }
  assert.doesNotMatch(all, /undefined|desktop-driver/);
  assert.match(
    help.stdout,
    /--max-matches <N>.*--timeout-sec.*--deny <GLOB>.*Examples:\n {2}codextools fs-search /s,
  );
  assert.equal(version.stdout, `codextools ${manifest.version}\n`);
});

Deno.test("a word that is no command leads to what was meant, and never to a hidden command", async () => {
  for (
    const [typed, meant] of [
      ["read", "fs-read or code-read or proc-read"],
      ["uninstall", "install CLIENT --uninstall"],
      ["uninstal", "install CLIENT --uninstall"],
      ["Undo", "undo"],
      ["revert", "undo"],
      ["run", "proc-run or debug-run"],
      ["reader", undefined],
      ["driver", undefined],
    ]
  ) {
    const { next } = await unknownCommand(typed);
    if (meant) assert.equal(next.match(/^Did you mean (.*)\?/)?.[1], meant, typed);
    assert.doesNotMatch(next, /document-reader|desktop-driver/);
  }
});

test("diff and log use a pager on a terminal, and the tools' own names never do", async (box) => {
  await box.cli(["fs", "write", "a.txt", "中\n"]);
  const screenOf = async (name, env) => (await onTerminal(box, [name], env, { toScreen: true }).done).screen;
  const PAGER = "sed 's/^/paged: /'";
  assert.match(await screenOf("diff", { PAGER }), /^paged: .*\+.*中/m);
  assert.match(await screenOf("log", { PAGER }), /^paged: .*a\.txt/m);
  assert.doesNotMatch(await screenOf("fs-diff", { PAGER }), /paged/);
  assert.match(await screenOf("diff", { PAGER: "no-such-pager" }), /中/);
  assert.doesNotMatch((await box.cli(["diff"], { env: { PAGER } })).stdout, /paged/);
  await box.cli(["undo"]);
  assert.equal(box.exists("a.txt"), false);
}, NEEDS_TERMINAL);

test("arguments come from positionals, flags, --input and stdin alike", async (box) => {
  box.write({ "args.json": '\ufeff{\r\n"path": "d", "content": "中\\n"}' });
  await box.json(["fs-write", "a", "中\n"]);
  await box.json(["fs_write_text", "--path=b", "--content", "中\n"]);
  await box.json(["fs-write-text", "c"], { stdin: "中\n" });
  await box.json(["fs-write", "--input", "@args.json"]);
  await box.json(["fs-write", "e", "--input", "-"], { stdin: box.read("args.json") });
  await box.json(["fs-write", "--input", '{"path": "f", "content": "-x"}', "--content", "中\n"]);
  for (const name of "abcdef") assert.equal(box.read(name), "中\n", name);
  assert.equal((await box.cli(["fs-write", "a"])).code, 2);
  assert.equal(box.read("a"), "中\n");
});

test("a word wins over the field of --input that means the same, and may be a name in brackets", async (box) => {
  box.write({ "[2024]/f": "x\n", "other/f": "x\ny\n" });
  for (
    const [words, input] of [
      [["x", "[2024]"], { path: "other", queries: ["y"] }],
      [["-e", "x", "--path", "[2024]"], { paths: ["other"], query: "y" }],
    ]
  ) {
    const { path, queries } = await box.json(["fs-search", ...words, "--input", JSON.stringify(input)]);
    assert.deepEqual([path, queries], [box.path("[2024]"), ["x"]]);
  }
});

test("paths start at the current folder, and --json gives what MCP gives", async (box) => {
  box.write({ "sub/f": "x\n" });
  const fromCli = await box.json(["fs-read", "f", "--workspace", box.dir], { cwd: box.path("sub") });
  const mcp = await box.mcp(["--format", "json", "--workspace", box.dir], { cwd: box.path("sub") });
  assert.deepEqual(fromCli, await mcp.json("fs_read_text", { path: "sub/f" }));
});

test("exit codes tell success, failure, misuse and refusal apart, with errors on stderr", async (box) => {
  box.write({ f: "a -x\n" });
  const cases = [
    [0, ["fs-search", "--", "-x"], /1 match/],
    [1, ["fs-search", "absent"], /No matches/],
    [1, ["fs-read", "absent"], /^Error \(not_found\)/],
    [2, ["fs-serch"], /Did you mean fs-search/],
    [2, ["fs-read", "f", "--start-lin", "1"], /Did you mean --start-line/],
    [2, ["fs-read", "f", "g"], /Too many arguments/],
    [2, ["fs-read", "--input", "{"], /not valid JSON/],
    [2, ["fs-search", "(", "--regex"], /syntax/],
    [3, ["--deny", "f", "fs-read", "f"], /blocked by policy/],
    [3, ["fs-delete", "f", "--max-level", "L1", "--json"], /"code": "refused"/],
  ];
  for (const [expected, words, message] of cases) {
    const { code, stdout, stderr } = await box.cli(words);
    assert.deepEqual([code, stdout === ""], [expected, expected !== 0], words.join(" "));
    assert.match(stderr, message);
  }
});

test("output has no limit, and a closed pipe is quiet", async (box) => {
  box.write({ f: "a line of some length\n".repeat(200_000) });
  for (const words of [["fs-read", "f"], ["fs-search", "line", "f"]]) {
    assert.match((await box.cli(words)).stdout.slice(-100), /200000.a line of some length\n$/);
    const { child, output, done } = box.start(words);
    await eventually(() => output.stdout);
    child.stdout.destroy();
    const { code, stderr } = await done;
    assert.deepEqual([code, stderr], [0, ""]);
  }
});

test("a signal lets install finish the commit that it has begun", async (box) => {
  const files = () => fs.readdirSync(box.dir, { recursive: true }).sort().join(" ");
  const install = ["install", "claude", "--command", "codextools"];
  const outcomes = new Set();
  for (let step = 1;; step += 4) {
    for (const folder of [box.dir, box.state]) fs.rmSync(folder, { recursive: true, force: true });
    fs.mkdirSync(box.dir);
    const { child, output, done } = box.start(install, {
      program: FAULTY_PROGRAM,
      env: { FAULT: `stop ${step}` },
    });
    const isOver = () => child.exitCode !== null || child.signalCode !== null;
    await eventually(() => isOver() || output.stderr.includes("injected"));
    if (isOver()) break;
    // It says "injected" just before it stops, and a SIGCONT that came first would be lost.
    await eventually(() => /\) T /.test(fs.readFileSync(`/proc/${child.pid}/stat`, "utf8")));
    for (const signal of ["SIGTERM", "SIGCONT"]) Deno.kill(child.pid, signal);
    await done;
    outcomes.add(files());
  }
  outcomes.delete("");
  assert.deepEqual([...outcomes], [files()]);
}, linuxOnly("/proc"));

test("empty stdin deletes no lines", async (box) => {
  box.write({ f: "a\nb\n" });
  assert.match((await box.cli(["fs-patch-lines", "f", "1", "1"])).stderr, /stdin was empty/);
  assert.equal(box.read("f"), "a\nb\n");
  await box.json(["fs-patch-lines", "f", "1", "1", "--content", ""]);
  assert.equal(box.read("f"), "b\n");
});
