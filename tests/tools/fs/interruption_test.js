import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { FAULTY_PROGRAM } from "../../support/faults.js";
import { test } from "../../support/sandbox.js";
import { emptyFolder, snapshot } from "../../support/trees.js";

const PATCH = `--- a/a\n+++ b/a\n@@ -1 +1 @@\n-one\n+two
--- a/hard\n+++ b/hard\n@@ -1 +1 @@\n-a long shared line\n+short
diff --git a/d/x b/new/y\nold mode 100644\nnew mode 100755\nrename from d/x\nrename to new/y\n`;

/** Between them they take every kind of step. */
const CHANGES = {
  "a patch": ["fs-apply-patch", `--patch=${PATCH}`],
  "a move over a folder": ["fs-move", "a", "d", "--overwrite"],
  "a replace in several files": ["fs-replace", "x", "y", "d"],
  "an append": ["fs-write", "a", "appended", "--append"],
  "a permanent delete": ["fs-delete", "d", "--recursive", "--permanent"],
};

function reset(box, manyFiles = false) {
  emptyFolder(box.dir);
  box.write({ a: "one\n", hard: "a long shared line\n", "d/x": "x\n" });
  if (manyFiles) box.write({ "d/1": "x1", "d/2": "x2", "d/3": "x3" });
  fs.linkSync(box.path("hard"), box.path("twin"));
  return snapshot(box.dir);
}

const withFault = (box, words, fault) => box.cli(words, { program: FAULTY_PROGRAM, env: { FAULT: fault } });

for (const [name, words] of Object.entries(CHANGES)) {
  for (const kind of ["fail", "kill"]) {
    test(`${name} is all or nothing when made to ${kind} at each step`, async (box) => {
      const mcp = await box.mcp();
      // From four files on, they are renamed into place side by side.
      const manyFiles = words[0] === "fs-replace";
      const before = reset(box, manyFiles);
      assert.equal((await box.cli(words)).code, 0);
      const after = snapshot(box.dir);
      let step = 1;
      for (;; step++) {
        reset(box, manyFiles);
        const { code, stderr } = await withFault(box, words, `${kind} ${step}`);
        if (!stderr.includes("injected")) break;
        if (kind === "fail" && code !== 0) {
          assert.deepEqual(snapshot(box.dir), before, `step ${step}: ${stderr}`);
        }
        // What a finished delete could not remove is named, and left to the caller.
        const remains = stderr.match(/is left in (.*\.tmp):/)?.[1];
        if (remains) fs.rmSync(remains, { recursive: true });
        assert.doesNotMatch(await mcp.text("fs_history"), /Warning/);
        const tree = snapshot(box.dir);
        assert.deepEqual(tree, code === 0 || isDeepStrictEqual(tree, after) ? after : before, `step ${step}`);
        if (isDeepStrictEqual(tree, before) || words.includes("--permanent")) continue;
        await box.json(["fs-undo"]);
        assert.deepEqual(snapshot(box.dir), before, `undo after step ${step}`);
      }
      assert.ok(step > 5);
    });
  }
}

/** Kills the patch at the first step at which `isFarEnough` holds. */
async function interruptPatch(box, isFarEnough, from = 1) {
  for (let step = from;; step++) {
    fs.rmSync(join(box.state, "journal", "under-way"), { force: true, recursive: true });
    const before = reset(box);
    assert.match((await withFault(box, CHANGES["a patch"], `kill ${step}`)).stderr, /injected/);
    if (isFarEnough()) return { before, step };
  }
}

test("a server start or a write recovers too, sparing what someone changed meanwhile", async (box) => {
  const isHalfDone = () => box.read("a") === "two\n" && !box.exists("d/x");
  const { before, step } = await interruptPatch(box, isHalfDone);
  await box.mcp();
  assert.deepEqual(snapshot(box.dir), before);

  await interruptPatch(box, isHalfDone, step);
  box.write({ a: "theirs" });
  assert.match((await box.cli(["fs-write", "hard", "", "--append"])).stderr, /interrupted.*changed since/);
  assert.deepEqual(snapshot(box.dir), { ...before, a: before.a.replace("one\n", "theirs") });
});

test("a recovery that is itself killed is finished by the next", async (box) => {
  const isHalfDone = () => box.read("twin") === "short\n";
  const { before, step } = await interruptPatch(box, isHalfDone);
  for (let second = 1;; second++) {
    const { stderr } = await withFault(box, ["fs-history"], `kill ${second}`);
    if (!stderr.includes("injected")) break;
    assert.equal((await box.cli(["fs-history"])).stderr, "");
    assert.deepEqual(snapshot(box.dir), before, `step ${second}`);
    await interruptPatch(box, isHalfDone, step);
  }
  assert.deepEqual(snapshot(box.dir), before);
});
