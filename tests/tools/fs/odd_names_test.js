import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { linuxOnly, posixOnly } from "../../support/machine.js";
import { test } from "../../support/sandbox.js";

test("a name in a reply is one line, and leads back to its file", async (box) => {
  box.write({ "two\nlines": "a\nb\n", "~/f": "here" });
  const mcp = await box.mcp();
  assert.match(await mcp.text("fs_list", { recursive: true }), /^"two\\nlines"\n\.\/~\/\n\.\/~\/f\n/);
  assert.match(await mcp.text("fs_read_text", { path: "./~/f" }), /here/);
  const [next] = (await mcp.text("fs_read_text", { path: "two\nlines", max_lines: 1 })).match(/\{.*\}/);
  assert.match(await mcp.text("fs_read_text", JSON.parse(next)), /^2\tb/);
}, posixOnly("control characters in names"));

test("a name that is not UTF-8 is never taken for a missing file", async (box) => {
  box.write({ "d/ok": "foo", "real\ufffd": "foo" });
  // Deno cannot make such names, nor always remove them.
  const shell = (script) => execFileSync("sh", ["-c", script], { cwd: box.dir, encoding: "utf8" });
  box.defer(() => shell("rm -rf ./*"));
  shell("n=$(printf '\\326'); echo foo > d/f$n; mkdir d/g$n; echo foo > d/g$n/x; ln -s $n d/link");
  const mcp = await box.mcp();
  for (
    const [tool, args] of [
      ["fs_move", { source: "d", destination: "e", copy: true }],
      ["fs_delete", { path: "d/f\ufffd" }],
      ["fs_read_text", { path: "d/g\ufffd/x" }],
      ["fs_write_text", { path: "d/f\ufffd", content: "x" }],
    ]
  ) assert.match(await mcp.error(tool, args), /not valid UTF-8/, tool);
  assert.match(await mcp.text("fs_list", { path: "d" }), /d\/link -> \ufffd\nd\/ok/);
  assert.match(await mcp.text("fs_list_files", { path: "d" }), /^d\/f\ufffd\t\?\nd\/ok\t3/);
  assert.match(await mcp.text("fs_search_text", { query: "foo", pattern: "d/*" }), /name is not valid UTF-8/);
  assert.match(
    await mcp.text("fs_replace_batch", { old: "foo", new: "bar" }),
    /^Made 2 .*\n(Skipped: The name of .* is not valid UTF-8.*\n){2}d\/ok: 1\nreal\ufffd: 1$/,
  );
  shell("rm d/link");
  assert.match(await mcp.error("fs_move", { source: "d", destination: "e", copy: true }), /The name of/);
  assert.match(await mcp.error("fs_delete", { path: "d", recursive: true }), /The name of/);
  await mcp.text("fs_delete", { path: "real\ufffd" });
  await mcp.text("fs_undo");
  await mcp.text("fs_move", { source: "d", destination: "e" });
  await mcp.text("fs_delete", { path: "e", recursive: true, permanent: true });
  assert.deepEqual(fs.readdirSync(box.dir), ["real\ufffd"]);
}, linuxOnly("names that are not UTF-8"));

test("a glob counts characters in one form, and a new folder's twin is named", async (box) => {
  const [kana, folder] = ["が.md", "résumé"].map((name) => name.normalize("NFD"));
  box.write({ [`${folder}/${kana}`]: "x", "中.txt": "x" });
  const mcp = await box.mcp();
  for (
    const [args, names] of [
      [{ pattern: "が.md" }, `${folder}/${kana}`],
      [{ pattern: "?.txt" }, "中.txt"],
      [{ pattern: "*.txt", exclude_globs: ["???.txt"] }, "中.txt"],
    ]
  ) {
    assert.equal(
      (await mcp.text("fs_search_text", { query: "x", output: "files", ...args })).split("\n")[0],
      names,
    );
  }
  assert.match(await mcp.error("fs_read_text", { path: "中.TXT" }), /letter case differs/);
  assert.match(
    await mcp.text("fs_write_text", { path: "résumé/a/b", content: "" }),
    /résumé is new, although.*NFD/,
  );
}, linuxOnly("a volume that compares names by their bytes"));
