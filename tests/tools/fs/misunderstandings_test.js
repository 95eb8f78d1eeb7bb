import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { needsGit } from "../../support/machine.js";
import { test } from "../../support/sandbox.js";
import { bytes } from "../../support/trees.js";

test("a JSON number keeps its spelling as text, and an object is written as JSON", async (box) => {
  box.write({ f: "v=1.0 v=1.0" });
  const mcp = await box.mcp();
  const [old, fresh, count] = ["1.0", "1.10", "1.0"].map(JSON.rawJSON);
  await mcp.text("fs_replace_text", { path: "f", old, new: fresh, count });
  assert.equal(box.read("f"), "v=1.10 v=1.0");
  await mcp.text("fs_write_text", {
    path: "g",
    content: { id: JSON.rawJSON("12345678901234567890"), a: [] },
  });
  assert.equal(box.read("g"), '{\n  "id": 12345678901234567890,\n  "a": []\n}\n');
  assert.match(await mcp.error("fs_list", { recursive: "constructor" }), /recursive must be of type boolean/);
  assert.match(await mcp.error("fs_read_text", { path: {} }), /path must be of type string/);
});

test("a path may be a URL or a resource, and a missing one names its look-alike", async (box) => {
  box.write({ "shot 1\u202fPM.txt": "" });
  const mcp = await box.mcp();
  await mcp.text("fs_write_text", { path: pathToFileURL(box.path("new 中.txt")).href, content: "x" });
  assert.equal(box.read("new 中.txt"), "x");
  assert.match(await mcp.text("fs_read_text", { path: "codextools://capabilities/index" }), /fs_read_text/);
  const path = "shot 1 PM.txt";
  const patch = `*** Begin Patch\n*** Delete File: ${path}\n*** End Patch`;
  for (
    const [tool, args] of [["fs_read_text", { path }], ["fs_replace_text", { path, old: "x", new: "" }], [
      "fs_apply_patch",
      { patch },
    ]]
  ) {
    assert.match(await mcp.error(tool, args), /"shot 1\\u202fPM.txt" exists.*U\+202F/);
  }
  assert.match(await mcp.text("fs_write_text", { path, content: "" }), /Warning: .* is new, although/);
});

test("--dry-run --diff prints a patch that git applies, also from a subfolder", async (box) => {
  const before = { "s/a b": "old\r\nx\r\n", "s/中": "\xEF\xBB\xBFold", "s/d/legacy": "\xD6\xD0\nold\n" };
  box.write(Object.fromEntries(Object.entries(before).map(([name, text]) => [name, bytes(text)])));
  execFileSync("git", ["init", "-q"], { cwd: box.dir, env: box.env });
  const cwd = box.path("s");
  const { stdout, stderr } = await box.cli(["fs-replace", "old", "new", "--dry-run", "--diff"], { cwd });
  assert.match(stderr, /would make 3 replacements/);
  execFileSync("git", ["apply"], { cwd, env: box.env, input: stdout, stdio: "pipe" });
  for (const [name, text] of Object.entries(before)) {
    assert.equal(box.read(name, "latin1"), text.replace("old", "new"));
  }
}, needsGit());
