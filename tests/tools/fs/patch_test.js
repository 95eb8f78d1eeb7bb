import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { dirname } from "node:path";
import * as fc from "fast-check";
import { needsGit, needsLinks, posixOnly } from "../../support/machine.js";
import { test } from "../../support/sandbox.js";
import { bytes, emptyFolder, snapshot } from "../../support/trees.js";

const codex = (body) => `*** Begin Patch\n${body}\n*** End Patch\n`;
const update = (chunks) => codex(`*** Update File: f\n${chunks}`);
const unified = (hunks) => `--- a/f\n+++ b/f\n${hunks}\n`;
const TWINS = "def a():\n  x\ndef b():\n  x\n";

const APPLIED = [
  [{ f: "a\n" }, update("-a\n+b").replaceAll("\n", "\r"), { f: "b\n" }],
  [{ f: "a\n" }, "--- a/f  \n+++ b/f  \n@@ -1 +1 @@  \n-a  \n+b\n   \n\n", { f: "b\n" }],
  [{ f: TWINS }, update("@@ def b():\n-  x\n+  y"), { f: "def a():\n  x\ndef b():\n  y\n" }],
  [{ f: TWINS }, update("@@ def a():\n+  new"), { f: "def a():\n  new\n  x\ndef b():\n  x\n" }],
  [{ f: TWINS }, update("@@\n-  x\n+  y\n*** End of File"), { f: "def a():\n  x\ndef b():\n  y\n" }],
  [{ f: "\ufeffa\r\nb" }, update("-a\n+x\n+y\n b\n+c"), { f: "\ufeffx\r\ny\r\nb\r\nc" }],
  [{ f: "a  \n\n“q” – z\nb\n" }, update(' a\n\n "q" - z\n-b\n+c'), { f: "a  \n\n“q” – z\nc\n" }],
  [
    { f: "a\n" },
    `apply_patch <<'EOF'\n${codex("*** Environment ID: 1\n*** Update File: f\n-a\n+b")}EOF\n`.replaceAll(
      "\n",
      "\r\n",
    ),
    { f: "b\n" },
  ],
  [
    { f: "a\n", g: "" },
    codex(
      "*** Update File: f\n*** Move to: d/新 名\n-a\n+b\n*** Delete File: g\n*** Add File: g\n+1\n*** Add File: e\n*** Update File: g\n-1\n+2",
    ),
    { "d/新 名": "b\n", g: "2\n", e: "" },
  ],
  [{ f: "a\nb\nc\nd\n" }, unified("@@ -40,1 +40,9 @@\n a\n-b\n+B\n c\n@@ -1,7 +1,1 @@\n-d\n+D"), {
    f: "a\nB\nc\nD\n",
  }],
  [{ f: TWINS }, unified("@@ -4 +4 @@\n-  x\n+  y"), { f: "def a():\n  x\ndef b():\n  y\n" }],
  [{ f: "a\r\nb\r\n" }, unified("@@ ... @@\n a\n+x\n b"), { f: "a\r\nx\r\nb\r\n" }],
  [{ f: "-- a\nb\n" }, unified("@@ -1 +1 @@\n--- a\n+++ b\n@@ -2,0 +3 @@\n+c"), { f: "++ b\nb\nc\n" }],
  [{ f: "a" }, unified("@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a"), { f: "a\n" }],
  [
    { f: "a\n" },
    "Here:\n```diff\n--- f.orig\t2026-01-01 10:00:00 +0000\n+++ f\t2026-01-02 10:00:00 +0000\n@@ -1 +1 @@\n-a\n+b\n```\n",
    { f: "b\n" },
  ],
  [
    { f: "a\n" },
    "*** Begin Patch ***\n*** Add File: n.txt ***\n+n ***\n*** Update File: f ***\n-a\n+b\n*** End Patch ***",
    { f: "b\n", "n.txt": "n ***\n" },
  ],
  [{ f: "a\nb\nc\n" }, unified("@@ -1,4 +1,4 @@\n a\n-b\n+B"), { f: "a\nB\nc\n" }],
  [{ f: "a\nb\n\n" }, unified("@@ -1,3 +1,2 @@\n a\n-b"), { f: "a\n\n" }],
  [
    { f: "a\n" },
    "--- old/f\t2026-01-01 10:00:00.0 +0000\n+++ new/f\t1970-01-01 08:00:00.000000000 +0800\n@@ -1 +0,0 @@\n-a\n--- /dev/null\n+++ b/g\n@@ -0,0 +1 @@\n+g\n",
    { g: "g\n" },
  ],
];

/** A file, a hunk that is indented otherwise, and the file after it. */
const REINDENTED = [
  [
    "app:\n    port: 1\n    host: h\n",
    " app:\n-  port: 1\n+  port: 2\n   host: h",
    "app:\n    port: 2\n    host: h\n",
  ],
  ["a:\n    b: 1\n", " a:\n-  b: 1\n+  b:\n+    c: 1", "a:\n    b:\n        c: 1\n"],
  ["\tx()\n", "-    x()\n+    if y:\n+        x()", "\tif y:\n\t\tx()\n"],
  ["    x()\r\n", "-x()\n+if y:\n+\n+    x()", "    if y:\r\n\r\n        x()\r\n"],
  ["a\n  b\n", "     a\n-      b\n+      c\n+        d", "a\n  c\n    d\n"],
  // The context lacks its sign, and the added line is right as it is.
  ["    a\n    b\n", "    a\n+    new\n    b", "    a\n    new\n    b\n"],
];

const REFUSED = [
  [unified("@@ -1,4 +1,4 @@\n def a():\n-  x\n-def b():"), /cut off.*lacks 1 old and 3 new/],
  [unified("@@ -1,4 +1,4 @@\n-def a():\n+def c():\n   x"), /cut off.*lacks 2 old and 2 new.*"force":true/s],
  [update(" def a():\n   x\n def b():\n  \n+y"), /nearest is line 4.*Your text has/s],
  [update(" def a():\n     x\n def b():\n-  z"), /nearest is line 4.*Your text has: +z/s],
  [update(" def a():\n   x\n def b():\n   x\n-y"), /file ends there, and your text goes on with: y/],
  ["diff --git a/f b/f\nindex 1234567..89abcde 100644\n", /cut off/],
  ["diff --git a/f b/f\nindex 1234567..89abcde 100644\n--- a/f\n", /cut off/],
  ["diff --git a/n b/n\nnew file mode 100644\nindex 0000000..89abcde\n", /cut off/],
  ["diff --git a/f b/n\nsimilarity index 90%\nrename from f\nrename to n\n", /cut off/],
  [update("@@ def b():\n-    x\n+    if y:\n+        x"), /unclear how to indent/],
  [update(" 3\tdef b():\n-4\t  x\n+  y"), /holds line numbers/],
  [codex("*** Add File: n\n+\udce9"), /lone surrogate/],
  [update("-  x\n+  y"), /several places: lines 2, 4/],
  [unified("@@\n-  x\n+  y"), /several places/],
  [update(" def b():\n-  z\n+  y"), /does not match.*nearest is line 4/s],
  [update("@@ def c():\n+x"), /no line is its anchor/],
  [codex("*** Add File: new\n+1\n*** Add File: f\n+2"), /f already exists/],
  [codex("*** Update File: f\n*** Move to: g"), /g already exists/],
  [codex("*** Delete File: g\n*** Delete File: gone"), /does not exist/],
  [codex("*** Delete File: g\n*** Add File: ../escape\n+x"), /outside the workspace/],
  [codex("*** Add File: .codextools.json\n+{}"), /blocked by policy/],
  [
    "diff --git a/l b/l\nnew file mode 120000\n--- /dev/null\n+++ b/l\n@@ -0,0 +1 @@\n+..\n\\ No newline\n--- /dev/null\n+++ b/l/x\n@@ -0,0 +1 @@\n+x\n",
    /not a folder/,
  ],
  ["*** Begin Patch\n*** Delete File: g\n", /End Patch/],
  [unified("@@ -1,4 +1,4 @@\n-def a():\n+def c():\nx\n-def b():\n+def d():"), /Line 6 of the patch/],
  ["--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-def a():\n", /holds more/],
  ["diff --git a/g b/g\nindex 1..2 100644\nBinary files a/g and b/g differ\n", /binary/],
  ["hello", /neither/],
];

test("patches in both formats apply by context", async (box) => {
  const mcp = await box.mcp();
  for (const [before, patch, after] of APPLIED) {
    emptyFolder(box.dir);
    box.write(before);
    await mcp.text("fs_apply_patch", { patch });
    const names = Object.keys(snapshot(box.dir)).filter((name) => !name.endsWith("/"));
    assert.deepEqual(Object.fromEntries(names.map((name) => [name, box.read(name)])), after, patch);
  }
});

test("a patch that cannot be applied whole changes nothing, nor does a dry run", async (box) => {
  box.write({ f: TWINS, g: "g" });
  const before = snapshot(box.root);
  const mcp = await box.mcp();
  for (const [patch, message] of REFUSED) assert.match(await mcp.error("fs_apply_patch", { patch }), message);
  const { stdout } = await box.cli(["fs-apply-patch", "--dry-run"], { stdin: APPLIED[2][1] });
  assert.match(stdout, /would change 1 file\nmodified f \(\+1 -1\)\n@@.*\+ {2}y/s);
  fs.rmSync(box.state, { recursive: true });
  assert.deepEqual(snapshot(box.root), before);
});

test("a loose match says so, and its added lines are indented as the file is", async (box) => {
  const mcp = await box.mcp();
  for (const [before, hunk, after] of REINDENTED) {
    box.write({ f: before });
    assert.match(await mcp.text("fs_apply_patch", { patch: update(hunk) }), /only by ignoring indentation/);
    assert.equal(box.read("f"), after);
  }
});

test(
  "a piped diff is applied byte for byte, and one of git's that is cut off never silently",
  async (box) => {
    const git = (...args) => execFileSync("git", args, { cwd: box.dir, env: box.env, stdio: "pipe" });
    const before = "caf\xE9\n\xE4\xB8\xAD\na\nb\n" + "-\n".repeat(8) + "c\nd\n";
    const after = before.replace("a\nb", "th\xE9\nB").replace("c\nd", "C\nD");
    git("init");
    box.write({ f: bytes(before) });
    git("add", "f");
    box.write({ f: bytes(after) });
    const patch = git("diff");
    git("checkout", "f");
    assert.equal((await box.cli(["fs-apply-patch"], { stdin: patch })).stderr, "");
    assert.equal(box.read("f", "latin1"), after);

    const ascii = (text) => text.replace(/[^ -~\n]/g, "?");
    box.write({ f: ascii(before) });
    git("add", "f");
    box.write({ f: ascii(after) });
    const lines = String(git("diff")).split(/(?<=\n)/);
    const mcp = await box.mcp();
    for (let count = 1; count < lines.length; count++) {
      box.write({ f: ascii(before) });
      const { isError, content } = await mcp.call("fs_apply_patch", {
        patch: lines.slice(0, count).join(""),
      });
      assert.ok(isError || /cut off/.test(content[0].text), `${count}: ${content[0].text}`);
    }
  },
  needsGit(),
);

test("thousands of hunks find their places in a repetitive file", async (box) => {
  const count = 5000;
  box.write({ f: `new\n${"{\n  x\n}\n".repeat(count)}` });
  const hunks = Array.from(
    { length: count },
    (_, at) => `@@ -${3 * at + 1},3 +${3 * at + 1},3 @@\n { \n-  x\n+  ${at}\n }`,
  );
  await (await box.mcp()).text("fs_apply_patch", { patch: unified(hunks.join("\n")) });
  assert.ok(box.read("f") === `new\n${hunks.map((_, at) => `{\n  ${at}\n}\n`).join("")}`);
});

test("a link that a patch replaces with a folder is not followed", async (box) => {
  fs.mkdirSync(box.path("elsewhere"));
  fs.symlinkSync("elsewhere", box.path("l"));
  await (await box.mcp()).text("fs_apply_patch", {
    patch: codex("*** Add File: l/f\n+x\n*** Delete File: l"),
  });
  assert.deepEqual(Object.keys(snapshot(box.dir)), ["elsewhere/", "l/", "l/f"]);
}, needsLinks());

const line = fc.tuple(
  fc.constantFrom("", "a", "b", "-- c", "++ d", "@@", " e", "中", "\\ f", "g\t"),
  fc.constantFrom("\n", "\n", "\n", "\r\n"),
).map((parts) => parts.join(""));
const content = fc.tuple(
  fc.constantFrom("", "", "", "\ufeff"),
  fc.array(line, { maxLength: 25, size: "max" }),
  fc.constantFrom("", "", "end"),
)
  .map(([bom, lines, tail]) => ({ bom, lines, tail }));
const NAMES = ["a", "b c", "d", "d/e", "d/f/中文", 'q"t', "a/g"];
const entry = fc.record({
  name: fc.constantFrom(...NAMES),
  content,
  kind: fc.constantFrom("file", "file", "file", "script", "link"),
});
const change = fc.record({
  name: fc.option(fc.constantFrom(...NAMES), { freq: 2 }),
  at: fc.nat(25),
  cut: fc.nat(2),
  add: fc.array(line, { maxLength: 3 }),
  other: fc.option(entry, { freq: 2 }),
});

function lay(box, entries) {
  for (const name of fs.readdirSync(box.dir)) {
    if (name !== ".git") fs.rmSync(box.path(name), { recursive: true });
  }
  const laid = [];
  for (const { name, kind, content: { bom, lines, tail } } of entries) {
    if (laid.some((other) => `${other}/`.startsWith(`${name}/`) || name.startsWith(`${other}/`))) continue;
    laid.push(name);
    fs.mkdirSync(dirname(box.path(name)), { recursive: true });
    if (kind === "link") fs.symlinkSync(`target${lines.length}`, box.path(name));
    else {fs.writeFileSync(box.path(name), bom + lines.join("") + tail, {
        mode: kind === "script" ? 0o755 : 0o644,
      });}
  }
  return snapshot(box.dir);
}

test("property: git's diff of two random trees turns the first into the second", async (box) => {
  const git = (...args) =>
    execFileSync("git", args, {
      cwd: box.dir,
      env: { ...box.env, PATH: Deno.env.get("PATH") },
      encoding: "utf8",
      stdio: "pipe",
    });
  const stored = () => (git("add", "--all"), git("write-tree").trim());
  git("init");
  const mcp = await box.mcp();
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(entry, change), { maxLength: 5 }),
      fc.constantFrom("-U3", "-U1", "-U0"),
      async (pairs, context) => {
        const after = lay(
          box,
          pairs.map(([old, { name, at, cut, add, other }]) =>
            cut === 2 && other ? other : {
              ...old,
              name: name ?? old.name,
              content: { ...old.content, lines: old.content.lines.toSpliced(at, cut, ...add) },
            }
          ),
        );
        const afterTree = stored();
        const before = lay(box, pairs.map(([old]) => old));
        const patch = git("diff", "--find-copies", context, stored(), afterTree);
        if (patch === "") return;
        await mcp.text("fs_apply_patch", { patch });
        assert.deepEqual(snapshot(box.dir), after, patch);
        await mcp.text("fs_undo");
        assert.deepEqual(snapshot(box.dir), before);
      },
    ),
    { seed: 3, numRuns: 100, endOnFailure: true },
  );
}, posixOnly("git, with POSIX modes and links"));

test("property: a mangled patch gives a result or a clear error", async (box) => {
  const mcp = await box.mcp(["--format", "json"]);
  const patches = [...APPLIED.map(([, patch]) => patch), ...REFUSED.map(([patch]) => patch)];
  const scraps = fc.constantFrom(
    "",
    "\n",
    "\r",
    "\0",
    '"',
    "@@",
    "-",
    "+",
    "/",
    "\\",
    "99999999999999999999",
    ...patches.flatMap((patch) => patch.split(/(?<=\n)/)),
  );
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...patches),
      fc.array(fc.tuple(fc.nat(200), fc.nat(12), scraps), { maxLength: 3 }),
      async (patch, cuts) => {
        for (const [at, length, scrap] of cuts) {
          patch = patch.slice(0, at % (patch.length + 1)) + scrap +
            patch.slice(at % (patch.length + 1) + length);
        }
        emptyFolder(box.dir);
        box.write({ f: TWINS, g: "a\n" });
        const before = snapshot(box.dir);
        const { isError, content } = await mcp.call("fs_apply_patch", { patch });
        if (isError) assert.notEqual(JSON.parse(content[0].text).error.code, "failed", content[0].text);
        else if (JSON.parse(content[0].text).change_id) await mcp.json("fs_undo");
        assert.deepEqual(snapshot(box.dir), before);
      },
    ),
    { seed: 5, numRuns: 300, endOnFailure: true },
  );
});
