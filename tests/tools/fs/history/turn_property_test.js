import assert from "node:assert/strict";
import fs from "node:fs";
import * as fc from "fast-check";
import { emptyFolder, snapshot } from "../../../support/trees.js";
import { posixTest, script, sh } from "./support.js";
import { clientWithHooks } from "./turns.js";

const file = fc.constantFrom("a", "b", "d/a", "d/e/b", "x/a", "x/e/b");
const entry = fc.oneof(file, fc.constantFrom("d", "d/e", "x"));
const call = (tool, args) => fc.record(args).map((each) => ({ tool, args: each }));
const yes = fc.constant(true);
const command = fc.oneof(
  fc.tuple(entry, entry, fc.nat(4)).map(([p, q, which]) =>
    [`echo more >> ${p}`, `rm -rf ${p}`, `mv -T ${p} ${q}`, `mkdir -p ${p}`, `chmod 750 ${p}`][which]
  ),
  fc.constantFrom(
    "git add a d",
    "git add -A . ':!mine' && git commit -qm step",
    "git stash push -q a d",
    "git stash pop -q",
    "git reset -q HEAD~1",
    "git switch -qc topic || git switch -q -",
    "git checkout -q a d",
    "git mv d x",
  ),
).map((text) => `(${text}) || true`);
const action = fc.oneof(
  { weight: 2, arbitrary: fc.record({ bash: command }) },
  command.map((text) => ({ tool: "proc_run", args: script(text) })),
  { weight: 2, arbitrary: call("fs_move", { source: entry, destination: entry }) },
  {
    weight: 2,
    arbitrary: call("fs_write_text", {
      path: file,
      content: fc.constantFrom("one\n", "two\n"),
      append: fc.boolean(),
      overwrite: yes,
    }),
  },
  call("fs_delete", { path: entry, recursive: yes }),
  call("fs_undo", {}),
  fc.record({ line: fc.nat(4), byPerson: fc.boolean() }),
  fc.record({ byHand: fc.constantFrom("git status", "git gc -q") }),
);

posixTest(
  "property: a random turn is undone in one call, around a person's edits, and redone",
  async (box) => {
    const lines = (prefix) => Array.from({ length: 30 }, (_, line) => `${prefix}${line}\n`).join("");
    box.write({ a: "a\n", "d/a": "da\n", "d/e/b": "deb\n", mine: lines("line ") });
    sh(
      box,
      "git init -qb main; git add a; git commit -qm one; git add .; git commit -qm two; cp -a . ../start",
    );
    const git =
      "git status --porcelain -b; git for-each-ref; git stash list; git ls-files -s; git fsck --no-dangling";
    const state = () => [snapshot(box.dir), sh(box, `(${git}) 2>&1 | grep -v '^ M mine'`)];
    const client = await clientWithHooks(box);
    await fc.assert(
      fc.asyncProperty(fc.array(action, { minLength: 6, maxLength: 12 }), async (actions) => {
        emptyFolder(box.dir);
        sh(box, "cp -a ../start/. .");
        const expected = state();
        await client.prompt("work");
        await client.write("first", "so that there is a turn to undo\n");
        let count = 0;
        for (const { bash, tool, args, line, byPerson, byHand } of actions) {
          if (bash) await client.bash(bash);
          else if (byHand) sh(box, `${byHand} || true`);
          else if (tool === "fs_undo") count > 0 && !(await client.call(tool)).isError && count--;
          else if (tool) JSON.parse((await client.call(tool, args)).content[0].text).change_id && count++;
          else {
            // The person and the agent edit lines of one file that lie apart.
            const edit = (text) =>
              text.replace(`line ${line * 6 + (byPerson ? 0 : 3)}\n`, `edited ${line}\n`);
            if (!byPerson) await client.write("mine", edit(box.read("mine")));
            else {
              fs.writeFileSync(box.path("mine"), edit(box.read("mine")));
              expected[0].mine = edit(expected[0].mine);
            }
          }
        }
        await client.stop();
        await client.prompt("undo that");
        const after = state();
        const { change_id } = await client.json("fs_undo", { turn: true });
        assert.deepEqual(state(), expected);
        await client.json("fs_undo", { change_id });
        assert.deepEqual(state(), after);
      }),
      { seed: 24, numRuns: 6, endOnFailure: true },
    );
  },
);
