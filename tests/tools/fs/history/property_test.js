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
  call("fs_write_text", { path, content: fc.constantFrom("", "x"), append: fc.boolean() }),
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
    if (!holdsOthers) assert.equal(result[name], before[name], name);
  }
  for (const name of differing(now, result)) {
    const isNewParent = !(name in now) && isRelated(name);
    assert.ok(own.includes(name) || isNewParent || (force && isRelated(name)), `${name} was touched`);
    if (!force && own.includes(name)) assert.equal(now[name], after[name], `${name} was overwritten`);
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
        numRuns: 40,
        endOnFailure: true,
      },
    );
    assert.ok(Object.values(seen).every((count) => count > 10), JSON.stringify(seen));
  },
);
