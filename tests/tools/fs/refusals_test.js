import assert from "node:assert/strict";
import { test } from "../../support/sandbox.js";

const numbered = (count) => Array.from({ length: count }, (_, at) => `line ${at + 1}\n`).join("");

test("over MCP, a write replaces only what the client has seen", async (box) => {
  const long = numbered(5000);
  box.write({ long, other: "a\nb\n", empty: "" });
  const mcp = await box.mcp(["--format", "json"]);
  const write = (path, more) =>
    mcp.json("fs_write_text", { path, content: `${Math.PI}${calls++}\n`, ...more });
  const refusal = (path) => mcp.error("fs_write_text", { path, content: "x\n" });
  let calls = 0;

  assert.match(await refusal("long"), /was not read whole.*overwrite/);
  await mcp.json("fs_read_text", { path: "long", end_line: 3 });
  assert.match(await refusal("long"), /read only in lines 1-3,/);
  let { next } = await mcp.json("fs_read_text", { path: "long" });
  assert.match(await refusal("long"), /read only in lines/);
  assert.equal(box.read("long"), long);
  while (next) ({ next } = await mcp.json("fs_read_text", next));
  await write("long");

  // Its own changes, a new time and a new name take nothing from what it has seen.
  await mcp.json("fs_replace_text", { path: "long", old: "\n", new: "!\n" });
  await mcp.json("fs_undo");
  await write("long", { append: true });
  await mcp.json("fs_move", { source: "long", destination: "moved" });
  await write("moved");
  box.write({ moved: box.read("moved") });
  await write("moved");
  await mcp.json("fs_apply_patch", { patch: "*** Begin Patch\n*** Add File: added\n+a\n*** End Patch" });
  for (const path of ["added", "empty", "new", "new"]) await write(path);

  await mcp.json("fs_read_texts", { paths: ["other"], end_line: 2 });
  box.write({ other: "theirs\na\nb\n" });
  await mcp.json("fs_replace_text", { path: "other", old: "b", new: "B" });
  assert.match(await refusal("other"), /has changed since it was read/);
  assert.equal(box.read("other"), "theirs\na\nB\n");
  await write("other", { overwrite: true });
  await write("other");
});

test("line numbers from before someone else's change are refused", async (box) => {
  box.write({ f: "a\nb\nc\n" });
  const mcp = await box.mcp();
  const patch = { path: "f", start_line: 3, content: "C" };
  await mcp.text("fs_read_text", { path: "f" });
  box.write({ f: "new\na\nb\nc\n" });
  assert.match(await mcp.error("fs_patch_lines", patch), /changed since.*\n3\tb\n.*"force":true/);
  await mcp.error("fs_patch_lines", { ...patch, end_line: 2 });
  await mcp.text("fs_read_text", { path: "f", end_line: 1 });
  await mcp.error("fs_patch_lines", patch);
  await mcp.text("fs_read_text", { path: "f", start_line: 3 });
  await mcp.text("fs_patch_lines", { ...patch, start_line: 4 });
  await mcp.text("fs_patch_lines", { ...patch, content: "B" });
  await mcp.text("fs_patch_lines", { ...patch, start_line: 2, content: "A", force: true });
  assert.equal(box.read("f"), "new\nA\nB\nC\n");
});

test("line numbers that the client's own edit has moved are refused, whichever tool moved them", async (box) => {
  const mcp = await box.mcp();
  const patch = (path, start_line, content, how = "text") =>
    mcp[how]("fs_patch_lines", { path, start_line, content });
  const shifts = {
    fs_patch_lines: (path) => ({ path, start_line: 3, content: "three\nmore" }),
    fs_replace_text: (path) => ({ path, old: "line 3", new: "three\nmore" }),
    fs_replace_batch: (path) => ({ edits: [{ path, old: "line 3", new: "three\nmore" }] }),
    fs_apply_patch: (path) => ({
      patch: `*** Begin Patch\n*** Update File: ${path}\n-line 3\n+three\n+more\n*** End Patch`,
    }),
  };
  for (const [path, args] of Object.entries(shifts)) {
    box.write({ [path]: numbered(6).replaceAll("\n", "\r\n") });
    await mcp.text("fs_read_text", { path });
    await mcp.text(path, args(path));
    assert.match(await patch(path, 5, "five", "error"), /earlier edit .* moved these lines.*\n5\tline 4\n/);
    await patch(path, 2, "two");
    await patch(path, 3, "THREE");
    await mcp.text("fs_read_text", { path, start_line: 6, end_line: 6 });
    await patch(path, 6, "five");
    await patch(path, 7, "six", "error");
    assert.equal(box.read(path), "line 1\r\ntwo\r\nTHREE\r\nmore\r\nline 4\r\nfive\r\nline 6\r\n");
  }

  // Edits from the bottom up, and additions at the end, move nothing that is named later.
  box.write({ f: numbered(3) });
  await mcp.text("fs_read_text", { path: "f" });
  for (const end_line of [3, 4]) {
    await mcp.text("fs_patch_lines", { path: "f", start_line: end_line + 1, end_line, content: "end" });
  }
  await patch("f", 2, "b\nb");
  await patch("f", 1, "");
  assert.equal(box.read("f"), "b\nb\nline 3\nend\nend\n");

  // An undo moves lines as well, and a whole write numbers them anew.
  await mcp.text("fs_read_text", { path: "f" });
  await mcp.text("fs_undo");
  await patch("f", 3, "c", "error");
  await mcp.text("fs_write_text", { path: "f", content: numbered(9) });
  await patch("f", 9, "nine");
});

test("a placeholder in the place of real lines is refused in every tool, unless forced", async (box) => {
  const old = numbered(9);
  const mcp = await box.mcp();
  const removed = old.replace(/^(?=l)/gm, "-");
  const calls = [
    ["fs_write_text", { path: "f", content: "line 1\n// ... rest unchanged ...\n", overwrite: true }],
    ["fs_create", { path: "f", content: "# 其余代码保持不变\n", overwrite: true }],
    ["fs_patch_lines", { path: "f", start_line: 1, end_line: 9, content: "// ..." }],
    ["fs_replace_text", { path: "f", old, new: "  {/* ... existing code ... */}" }],
    ["fs_replace_batch", { old, new: "// ..." }],
    ["fs_apply_patch", { patch: `*** Begin Patch\n*** Update File: f\n${removed}+// ...\n*** End Patch` }],
  ];
  for (const [tool, args] of calls) {
    box.write({ f: old });
    await mcp.text("fs_read_text", { path: "f" });
    assert.match(await mcp.error(tool, args), /placeholder.* of the 9 old lines.*"force":true/s);
    assert.equal(box.read("f"), old);
    await mcp.text(tool, { ...args, force: true });
    assert.notEqual(box.read("f"), old);
  }
  box.write({ f: old });
  await mcp.text("fs_write_text", { path: "f", content: "// Loading...\nf(...rest)\n", overwrite: true });
});

test("a doubtful remark is a placeholder only where most of the file would go", async (box) => {
  const mcp = await box.mcp();
  const remarks = ["// f1 to f39 unchanged", "// [previous code]", "# Keep the existing implementation"]
    .concat(["// existing functions here", "<!-- unchanged -->", "// 原有逻辑"]);
  for (const remark of remarks) {
    box.write({ f: numbered(40) });
    const write = (lines) => ({ path: "f", content: `${remark}\n${numbered(lines)}`, overwrite: true });
    assert.match(await mcp.error("fs_write_text", write(5)), /looks like a placeholder/);
    await mcp.text("fs_write_text", write(30));
  }
});

test("the CLI overwrites and replaces as a shell does, and its advice gives flags", async (box) => {
  box.write({ f: "old", g: "a-a-a", "d/x": "" });
  await box.cli(["fs-write", "f", "new"]);
  await box.cli(["fs-replace-text", "g", "a"]);
  assert.deepEqual([box.read("f"), box.read("g")], ["new", "--"]);
  assert.match((await box.cli(["fs-delete", "d"])).stderr, /Pass --recursive/);
  assert.match((await box.cli(["fs-replace-regex", "f", "(n)", "$1"])).stderr, /pass --force/);
});

test("another dialect's name for the whole match is refused, unless forced", async (box) => {
  box.write({ f: "a" });
  const mcp = await box.mcp();
  const call = { path: "f", pattern: "a" };
  for (const repl of ["[$&]", "[$0]", "[${0}]", "[\\0]"]) {
    assert.match(await mcp.error("fs_replace_regex", { ...call, repl }), /whole match is written \\g<0>/);
  }
  await mcp.text("fs_replace_regex", { ...call, repl: "\\g<0> $0.50 \\\\0" });
  await mcp.text("fs_replace_regex", { ...call, repl: "$0", force: true });
  assert.equal(box.read("f"), "$0 $0.50 \\0");
});
