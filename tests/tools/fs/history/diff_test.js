import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { PROGRAM, test } from "../../../support/sandbox.js";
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

test("a file that was moved and edited is a rename, and --stat counts its lines", async (box) => {
  const text = Array.from({ length: 10 }, (_, line) => `line ${line}\n`).join("");
  box.write({ old: text, same: "unmoved\n" });
  await box.json(["fs-checkpoint", "c"]);
  fs.rmSync(box.path("old"));
  box.write({ "new/name": `${text}more\n` });
  assert.match(
    (await box.cli(["fs-diff", "c"])).stdout,
    /rename from old\nrename to new\/name\n[^]*\n\+more\n$/,
  );
  assert.match(
    (await box.cli(["fs-diff", "--since", "c", "--stat"])).stdout,
    /^1 path changed.*\n {2}renamed old -> new\/name \+1 -0\n$/,
  );
});

test("a range runs between checkpoints, ids or times", async (box) => {
  const mcp = await box.mcp(JSON_REPLIES);
  const ids = [];
  for (const path of ["a", "b", "c"]) {
    await mcp.json("fs_checkpoint", { name: `before-${path}` });
    ids.push((await mcp.json("fs_write_text", { path, content: path })).change_id);
    box.write({ [`${path} by hand`]: "" });
  }
  const names = async (range) =>
    (await mcp.json("fs_diff", range)).files.map(({ path }) => path.slice(box.dir.length + 1));
  assert.deepEqual(await names({ since: "before-b", until: "before-c" }), ["b", "b by hand"]);
  assert.deepEqual(await names({ since: ids[0] }), ["b", "c"]);
  assert.deepEqual(await names({ since: "1h", until: ids[1] }), ["a", "b"]);
  assert.deepEqual(await names({ until: "2020-01-01" }), []);
  assert.match(await mcp.error("fs_diff", { since: "before-c", until: "before-a" }), /comes before/);
  assert.match(await mcp.error("fs_diff", { since: "yesterdayish" }), /an age such as 1h/);
});

posixTest("an ignored file is only named, also when its rule is gone, until it is asked for", async (box) => {
  box.configure({ allow_shell: true });
  box.write({ ".gitignore": "*.env\n", "prod.env": "PASSWORD=hunter2\n" });
  await box.json(["proc-run", "--reason", "test", "--", "rm", ".gitignore", "prod.env"]);
  const { stdout, stderr } = await box.cli(["fs-diff"]);
  assert.doesNotMatch(stdout + stderr, /hunter2/);
  assert.match(stderr, /only named: prod.env/);
  assert.match((await box.cli(["fs-diff", "--path", "prod.env"])).stdout, /-PASSWORD=hunter2/);
});

posixTest("a file in the project's encoding is text, and git applies its piped diff", async (box) => {
  box.write({
    ".codextools.json": '{"encodings": {"*.java": "gbk"}}',
    "A.java": Uint8Array.of(0xd6, 0xd0, 0x0a),
  });
  sh(box, "cp -a . ../copy");
  await box.json(["fs-replace-text", "A.java", "中", "文"]);
  assert.match((await box.json(["fs-diff"])).diff, /-中\n\+文\n/);
  sh(
    box,
    `${
      PROGRAM.map((word) => `'${word}'`).join(" ")
    } fs-diff > ../patch; cd ../copy; grep -q '^@@' ../patch; git apply ../patch`,
  );
  assert.deepEqual(filesIn(join(box.root, "copy")), filesIn(box.dir));
});

test("a log of a path says that it is of that path, and if there is none", async (box) => {
  await box.cli(["fs-write", "a.txt", "text"]);
  const { stdout, stderr } = await box.cli(["log", "3"]);
  assert.equal(stdout, `No changes are recorded for ${box.path("3")}.\n`);
  assert.match(stderr, /3 does not exist.*--limit/);
});

test("a file of unknown encoding has a diff of lines, with its other bytes spelled out", async (box) => {
  box.write({ "a.c": new Uint8Array([0x61, 0x0a, 0xd6, 0xd0, 0x0a]) });
  const mcp = await box.mcp();
  await mcp.text("fs_replace_text", { path: "a.c", old: "a", new: "b" });
  assert.match(await mcp.text("fs_diff"), /^-a\n\+b\n \\xD6\\xD0$/m);
});
