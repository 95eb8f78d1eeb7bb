import assert from "node:assert/strict";
import * as fc from "fast-check";
import { emptyFolder, snapshot } from "../../../support/trees.js";
import { posixTest, script, sh, shellServer } from "./support.js";

const path = fc.constantFrom("a", "b", "d", "d/a", "d/e", "d/e/b", "d-x", "中 文");
const shellStep = fc.tuple(path, path, fc.nat(9), fc.nat(8)).map(([p, q, digit, which]) =>
  [
    `printf ${digit} > '${p}'`,
    `printf ${digit} >> '${p}'`,
    `rm -rf '${p}'`,
    `rm -rf '${p}'; mkdir -p '${p}'`,
    `rm -rf '${p}'; printf ${digit} > '${p}'`,
    `rm -rf '${p}'; ln -s '${q}' '${p}'`,
    `mv -T '${p}' '${q}'`,
    `cp -rT '${p}' '${q}'`,
    `chmod 7${digit % 8}0 '${p}'`,
  ][which]
);
const shellScript = fc.array(shellStep, { minLength: 1, maxLength: 4 }).map((steps) =>
  `set +e; ${steps.join("; ")}; true`
);
const call = (tool, args) => fc.record(args).map((each) => ({ tool, args: each }));
const action = fc.oneof(
  { weight: 4, arbitrary: shellScript.map((text) => ({ tool: "proc_run", args: script(text) })) },
  { weight: 4, arbitrary: fc.record({ undo: fc.nat(3), force: fc.boolean(), redo: fc.boolean() }) },
  fc.record({ byHand: shellScript }),
  call("fs_write_text", {
    path,
    content: fc.constantFrom("", "x"),
    append: fc.boolean(),
    overwrite: fc.constant(true),
  }),
  call("fs_move", { source: path, destination: path }),
  call("fs_checkpoint", {}),
  fc.record({ goBack: fc.nat(3) }),
);

/** The tree with one key for a path, whatever its kind. */
const treeOf = (box) =>
  Object.fromEntries(
    Object.entries(snapshot(box.dir)).map(([name, state]) =>
      name.endsWith("/") ? [name.slice(0, -1), `folder ${state}`] : [name, state]
    ),
  );
const differing = (a, b) => [...new Set([a, b].flatMap(Object.keys))].filter((name) => a[name] !== b[name]);
const contentOf = (state) => state?.replace(/^\d+ |(?<=^folder) \d+/, "");
const isBelow = (name, folder) => name.startsWith(`${folder}/`);

/** What an undo of a command may and must do, given the trees around the command and around the undo. */
function assertUndo({ before, after }, now, result, force, failed) {
  const own = differing(before, after);
  const isRelated = (name) => own.some((each) => each === name || isBelow(each, name) || isBelow(name, each));
  if (failed) {
    assert.deepEqual(result, now);
    return assert.ok(differing(after, now).some(isRelated), `refused with no cause: ${failed}`);
  }
  for (const name of own) {
    const holdsOthers = !(name in before) && Object.keys(result).some((each) => isBelow(each, name));
    // A later change of only the mode, or of a file whose mode alone the command changed, is merged.
    const isMerged = now[name] !== after[name] && [after, before].some((tree) =>
          contentOf(tree[name]) === contentOf(now[name])
        ) ||
      (now[name] !== after[name] && contentOf(before[name]) === contentOf(after[name]));
    if (!holdsOthers && !isMerged) assert.equal(result[name], before[name], name);
  }
  for (const name of differing(now, result)) {
    const isNewParent = !(name in now) && isRelated(name);
    assert.ok(own.includes(name) || isNewParent || (force && isRelated(name)), `${name} was touched`);
    if (!force && own.includes(name)) {
      assert.equal(contentOf(now[name]), contentOf(after[name]), `${name} was overwritten`);
    }
  }
}

posixTest(
  "property: among random edits, commands and undos, each undo does its own part and loses nothing",
  async (box) => {
    const mcp = await shellServer(box);
    const attempt = async (tool, args) => JSON.parse((await mcp.call(tool, args)).content[0].text);
    const seen = { undone: 0, refused: 0, wentBack: 0 };
    await fc.assert(
      fc.asyncProperty(fc.array(action, { minLength: 10, maxLength: 20 }), async (actions) => {
        emptyFolder(box.dir);
        box.write({ a: "0", "d/a": "0", "d/e/b": "0" });
        const commands = [];
        const checkpoints = [{ ...await mcp.json("fs_checkpoint"), tree: treeOf(box) }];
        const goBack = async ({ checkpoint_id, tree }) => {
          const { change_id } = await mcp.json("fs_undo", { to: checkpoint_id });
          assert.deepEqual(treeOf(box), tree);
          seen.wentBack++;
          return change_id;
        };
        for (const { tool, args, byHand, undo, force, redo, goBack: back } of actions) {
          const now = treeOf(box);
          if (byHand) sh(box, byHand);
          else if (back !== undefined) await goBack(checkpoints[back % checkpoints.length]);
          else if (tool) {
            const { change_id, checkpoint_id } = await attempt(tool, args);
            if (checkpoint_id) checkpoints.push({ checkpoint_id, tree: now });
            if (tool !== "proc_run") continue;
            assert.equal(change_id !== undefined, differing(now, treeOf(box)).length > 0);
            if (change_id) commands.unshift({ change_id, before: now, after: treeOf(box) });
          } else if (commands.length > 0) {
            const command = commands[undo % commands.length];
            const { change_id, error } = await attempt("fs_undo", { change_id: command.change_id, force });
            if (error) assert.equal(error.code, "conflict", error.message);
            // A forced undo, or going back, has taken it along.
            if (/already undone/.test(error?.message)) continue;
            assertUndo(command, now, treeOf(box), force, error?.message);
            seen[error ? "refused" : "undone"]++;
            if (!error && !redo) commands.splice(commands.indexOf(command), 1);
            if (error || !redo) continue;
            await mcp.json("fs_undo", { change_id });
            assert.deepEqual(treeOf(box), now);
          }
        }
        const last = treeOf(box);
        const change_id = await goBack(checkpoints[0]);
        if (change_id) await mcp.json("fs_undo", { change_id });
        assert.deepEqual(treeOf(box), last);
      }),
      {
        seed: 12,
        numRuns: 30,
        endOnFailure: true,
      },
    );
    assert.ok(Object.values(seen).every((count) => count > 5), JSON.stringify(seen));
  },
);

const database = (statement) =>
  `python3 -S -c "import sqlite3; db = sqlite3.connect('app.db'); db.executescript('${statement}')"`;
const accident = fc.constantFrom(
  "echo line >> a; git add a",
  "echo more >> b; git commit -qam edit",
  "git reset -q --hard HEAD~1",
  "git stash -q",
  "git stash pop",
  "git switch -qc topic || git switch -q main",
  "git merge topic",
  "git branch -D topic",
  "git clean -fdx -e notes",
  "git mv b c",
  "rm -rf .git; git init -q",
  database("pragma journal_mode=wal; create table if not exists t(x); insert into t values (1)"),
);
const work = fc.oneof(
  { weight: 5, arbitrary: accident.map((text) => ["proc_run", script(`set +e; ${text}; true`)]) },
  fc.constantFrom(["fs_write_text", { path: "a", content: "tool\n", append: true }], ["fs_move", {
    source: "a",
    destination: "d/a",
  }]),
  fc.constantFrom(["fs_undo", {}], ["by hand", "git status; git gc -q"], [
    "by hand",
    "echo mine >> ../notes; cp ../notes .",
  ]),
);

posixTest(
  "property: after random git commands, database writes and edits, undos walk back through every state",
  async (box) => {
    const mcp = await shellServer(box);
    const state = () => {
      const git =
        "git status --porcelain -b --ignored; git for-each-ref; git stash list; git ls-files -s; git fsck --no-dangling --no-reflogs";
      const { notes: _, ...files } = snapshot(box.dir);
      return [files, sh(box, `(${git}) 2>&1 | grep -v notes; true`)];
    };
    const undoTo = async (expected) => {
      await mcp.json("fs_undo");
      assert.deepEqual(state(), expected);
    };
    sh(
      box,
      `git init -qb main; echo '*.db*' > .gitignore; echo 1 | tee a > b; git add .; git commit -qm one; echo 2 >> a; git commit -qam two; cp -a . ../start`,
    );
    await fc.assert(
      fc.asyncProperty(fc.array(work, { minLength: 8, maxLength: 10 }), async (steps) => {
        emptyFolder(box.dir);
        sh(box, "cp -a ../start/. .; echo notes >> .git/info/exclude");
        const states = [];
        for (const [tool, args] of steps) {
          if (tool === "by hand") sh(box, `(${args}) || true`);
          else if (tool === "fs_undo") states.length > 0 && await undoTo(states.pop());
          else {
            const before = state();
            if (JSON.parse((await mcp.call(tool, args)).content[0].text).change_id) states.push(before);
            else assert.deepEqual(state(), before);
          }
        }
        while (states.length > 0) await undoTo(states.pop());
      }),
      { seed: 22, numRuns: 6, endOnFailure: true },
    );
  },
);
