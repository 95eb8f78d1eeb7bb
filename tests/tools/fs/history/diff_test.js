import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "../../../support/sandbox.js";
import { snapshot } from "../../../support/trees.js";
import { JSON_REPLIES, posixTest, sh, writeAwkwardTree } from "./support.js";

/** A patch cannot carry empty folders. */
const filesIn = (folder) => Object.entries(snapshot(folder)).filter(([name]) => !name.endsWith("/"));

/** Applies what the CLI prints to the copy, which must then equal `expected`. */
async function assertApplies(box, args, expected, flags = "") {
  const { stdout, stderr } = await box.cli(["fs-diff", ...args]);
  assert.match(stderr, /^\d+ paths? changed .*\n( {2}.*\n)+$/);
  fs.writeFileSync(join(box.root, "patch"), stdout);
  sh(box, `git apply ${flags} ../patch`, join(box.root, "copy"));
  assert.deepEqual(filesIn(join(box.root, "copy")), expected, stdout.slice(0, 2000));
}

posixTest("git applies the diff since a checkpoint, forwards and backwards", async (box) => {
  const change = writeAwkwardTree(box);
  const before = filesIn(box.dir);
  sh(box, "cp -a . ../copy");
  await box.json(["fs-checkpoint", "c"]);
  sh(box, change);
  await assertApplies(box, ["--since", "c"], filesIn(box.dir));
  // Git itself cannot reverse a change between a file and a link.
  await assertApplies(
    box,
    ["--since", "c", "--path", "picture.bin"],
    filesIn(box.dir).map(
      (file) => file[0] === "picture.bin" ? before.find(([name]) => name === file[0]) : file,
    ),
    "-R",
  );
});

posixTest("git applies the diff of each tool's change, also after later ones", async (box) => {
  const large = "a line of a large file\n".repeat(20_000);
  box.write({
    a: "one\r\ntwo\r\n",
    log: "first\n",
    "d/x": "x\n",
    "d/e/y": "y\n",
    large,
    hard: "shared\n",
    old: "o\n",
  });
  fs.linkSync(box.path("hard"), join(box.root, "tmp", "twin"));
  sh(box, "cp -a . ../copy");
  const patch =
    "diff --git a/d/x b/new/z\nold mode 100644\nnew mode 100755\nrename from d/x\nrename to new/z\n" +
    "--- a/d/x\n+++ b/new/z\n@@ -1 +1 @@\n-x\n+z\n";
  const changes = [];
  for (
    const words of [
      ["fs-replace-text", "a", "two", "2"],
      ["fs-write", "log", "second\n", "--append"],
      ["fs-write", "large", `${large}end`],
      ["fs-patch-lines", "large", "--start-line", "5", "--content", "five"],
      ["fs-write", "hard", "in place"],
      ["fs-apply-patch", `--patch=${patch}`],
      ["fs-move", "d", "moved"],
      ["fs-move", "a", "old", "--overwrite"],
      ["fs-copy-file", "log", "log2"],
      ["fs-write", "fresh", "by a tool"],
      ["fs-delete", "new", "--recursive"],
    ]
  ) {
    const isPiped = words[2]?.length > 1000;
    const result = await box.json(isPiped ? words.slice(0, 2) : words, { stdin: isPiped ? words[2] : "" });
    assert.ok(result.change_id, JSON.stringify(result));
    changes.push([result.change_id, filesIn(box.dir)]);
  }
  box.write({ fresh: "by an editor" });
  for (const [id, expected] of changes) await assertApplies(box, [id], expected);
});

test("over MCP the diff comes in pages that add up, and hides denied paths", async (box) => {
  const lines = (word) => Array.from({ length: 100 }, (_, line) => `"${word}" 中 ${line}\n`).join("");
  const files = (word) =>
    Object.fromEntries(["a", "b", "c", "d", "secret"].map((name) => [name, lines(word)]));
  box.write(files("old"));
  await box.json(["fs-checkpoint", "c"]);
  box.write(files("new"));
  const whole = (await box.json(["fs-diff", "--since", "c", "--deny", "secret"])).diff;
  assert.doesNotMatch(whole, /secret/);
  const mcp = await box.mcp([...JSON_REPLIES, "--max-output", "4000", "--deny", "secret"]);
  const pages = [await mcp.json("fs_diff", { since: "c" })];
  while (pages.at(-1).next_cursor) {
    pages.push(await mcp.json("fs_diff", { since: "c", cursor: pages.at(-1).next_cursor }));
  }
  assert.ok(pages.length > 3);
  assert.equal(pages.map(({ diff }) => diff).join(""), whole);
  assert.equal(pages[0].file_count, 4);
  assert.match(await mcp.error("fs_diff", { since: "c", cursor: "9:0" }), /past the end/);

  box.write({ a: "x".repeat(50_000), b: "\0" });
  const replies = [await mcp.json("fs_diff", { since: "c", path: "a", cursor: "0:104" })];
  assert.match(replies[0].warnings[0], /cut short/);
  assert.match(
    (await mcp.json("fs_diff", { since: "c", path: "b" })).diff,
    /Binary files a\/b and b\/b differ/,
  );
});

test("a diff says what it cannot show", async (box) => {
  box.write({ source: "text\n" });
  await box.json(["fs-copy-file", "source", "copied"]);
  box.write({ copied: "by an editor" });
  const { stdout, stderr } = await box.cli(["fs-diff"]);
  assert.equal(stdout, "");
  assert.match(stderr, /^1 path changed in \w+\n {2}added copied\n.*leaves out copied/);
});
