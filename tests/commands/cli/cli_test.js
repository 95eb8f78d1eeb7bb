import assert from "node:assert/strict";
import manifest from "../../../package.json" with { type: "json" };
import { eventually, test } from "../../support/sandbox.js";

test("help lists every command, and a tool's help has its flags and examples", async (box) => {
  const [overview, bare, help, version] = await Promise.all(
    [["--help"], [], ["help", "fs-search"], ["--version"]].map((words) => box.cli(words)),
  );
  assert.deepEqual([overview.code, bare.code, bare.stderr], [0, 2, overview.stdout]);
  for (const name of ["mcp", "doctor", "fs-search-text", "proc-run", "browser-click", "computer-use-ocr"]) {
    assert.match(overview.stdout, new RegExp(`^  ${name} `, "m"));
  }
  assert.doesNotMatch(overview.stdout, /undefined/);
  assert.match(
    help.stdout,
    /--max-matches <N>.*--timeout-sec.*--deny <GLOB>.*Examples:\n {2}codextools fs-search /s,
  );
  assert.equal(version.stdout, `codextools ${manifest.version}\n`);
});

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

test("empty stdin deletes no lines", async (box) => {
  box.write({ f: "a\nb\n" });
  assert.match((await box.cli(["fs-patch-lines", "f", "1", "1"])).stderr, /stdin was empty/);
  assert.equal(box.read("f"), "a\nb\n");
  await box.json(["fs-patch-lines", "f", "1", "1", "--content", ""]);
  assert.equal(box.read("f"), "b\n");
});
