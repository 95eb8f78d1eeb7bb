import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { eventually, test } from "../../../support/sandbox.js";
import { emptyFolder } from "../../../support/trees.js";
import { changedBy, JSON_REPLIES, posixTest, script, shellServer } from "./support.js";

posixTest(
  "what tools change just before and during a command is not counted as the command's",
  async (box) => {
    box.write({ edited: "0", moved: "m", both: "0", log: "0" });
    const mcp = await shellServer(box);
    await mcp.json("fs_write_text", { path: "x", content: "x" });
    await mcp.json("fs_move", { source: "x", destination: "y" });
    const running = mcp.json(
      "proc_run",
      script("printf 1 | tee x > both; until [ -e ../go ]; do sleep 0.05; done"),
    );
    await eventually(() => box.read("both") === "1");
    await mcp.json("fs_write_text", { path: "edited", content: "tool", overwrite: true });
    await mcp.json("fs_write_text", { path: "log", content: "tool", append: true });
    await mcp.json("fs_move", { source: "moved", destination: "sub/moved" });
    await box.json(["fs-write", "by-cli", "tool"], { cwd: box.path("sub") });
    const both = await mcp.json("fs_write_text", { path: "both", content: "tool", overwrite: true });
    fs.writeFileSync(join(box.root, "go"), "");
    const result = await running;
    assert.deepEqual(changedBy(box, result), ["modified both", "added x"]);
    assert.match(await mcp.error("fs_undo", { change_id: result.change_id }), /both changed since/);
    await mcp.json("fs_undo", { change_id: both.change_id });
    await mcp.json("fs_undo", { change_id: result.change_id });
    assert.deepEqual(["both", "edited", "log", "sub/moved"].map((name) => box.read(name)), [
      "0",
      "tool",
      "0tool",
      "m",
    ]);
    assert.equal(box.exists("x"), false);
  },
);

test("a bare undo passes over the changes of other conversations", async (box) => {
  const [a, b] = [await box.mcp(JSON_REPLIES), await box.mcp(JSON_REPLIES)];
  const write = async (server, path) =>
    (await server.json("fs_write_text", { path, content: "x" })).change_id;
  const ids = [await write(a, "a"), await write(b, "b1"), await write(b, "b2")];
  const { undone, warnings } = await a.json("fs_undo");
  assert.equal(undone, ids[0]);
  assert.match(warnings[0], new RegExp(`2 later changes from outside this conversation.*${ids[2]}`));
  assert.equal((await box.json(["fs-undo"])).undone, ids[2]);
  await b.client.close();
  assert.match(await a.error("fs_undo"), new RegExp(`nothing to undo in this conversation.*${ids[1]}`));
});

posixTest("of two commands that overlap, each can take back what both saw, and says so", async (box) => {
  const mcp = await shellServer(box);
  const waitFor = (file) => `until [ -e ../${file} ]; do sleep 0.05; done`;
  for (const chosen of [0, 1]) {
    box.write({ f: "precious" });
    const first = mcp.json("proc_run", script(`: > ../started${chosen}; ${waitFor(`damaged${chosen}`)}`));
    await eventually(() => box.exists(`../started${chosen}`));
    const second = mcp.json("proc_run", script(`rm f; : > ../damaged${chosen}; ${waitFor(`go${chosen}`)}`));
    await first;
    fs.writeFileSync(join(box.root, `go${chosen}`), "");
    const results = [await first, await second];
    assert.deepEqual(results.map(({ shared, changed_count }) => [shared, changed_count]), [[true, 1], [
      true,
      1,
    ]]);
    await mcp.json("fs_undo", { change_id: results[chosen].change_id });
    assert.equal(box.read("f"), "precious");
  }
});

const write = (
  path,
  more,
) => ["fs_write_text", { path, content: `${path} by a tool`, overwrite: true, ...more }];
const move = (source, destination, more) => ["fs_move", { source, destination, ...more }];
const SEQUENCES = [
  [write("new"), move("new", "moved")],
  [write("a"), move("a", "sub/a")],
  [move("a", "moved"), write("moved")],
  [write("a"), write("a", { append: true })],
  [write("new"), write("new", { append: true }), write("new", { append: true })],
  [move("a", "between"), move("b", "a"), move("between", "b")],
  [write("d/x"), move("d", "e"), write("e/new")],
  [move("a", "b", { overwrite: true }), write("a")],
  [move("d", "copy", { copy: true }), ["fs_delete", { path: "d", recursive: true }]],
  [write("a"), ["fs_undo", {}]],
];

posixTest("no sequence of the file tools during a command counts as the command's", async (box) => {
  const mcp = await shellServer(box);
  for (const [index, sequence] of SEQUENCES.entries()) {
    emptyFolder(box.dir);
    box.write({ a: "a", b: "bb", "d/x": "x" });
    const running = mcp.json("proc_run", script(`: > own; until [ -e ../go${index} ]; do sleep 0.01; done`));
    await eventually(() => box.exists("own"));
    for (const [tool, args] of sequence) await mcp.json(tool, args);
    fs.writeFileSync(join(box.root, `go${index}`), "");
    assert.deepEqual(changedBy(box, await running), ["added own"], JSON.stringify(sequence));
  }
});

posixTest("a cancelled command is recorded, and the history does not show its password", async (box) => {
  box.write({ f: "kept" });
  const mcp = await shellServer(box);
  const cancel = new AbortController();
  mcp.call("proc_run", script("rm f; sleep 600 # hunter2"), { signal: cancel.signal }).catch(() => {});
  await eventually(() => !box.exists("f"));
  cancel.abort();
  const { change_id, label } = await eventually(async () => (await mcp.json("fs_history")).changes[0]);
  assert.equal(label, "rm f ; sleep 600 ***");
  await mcp.json("fs_undo", { change_id });
  assert.equal(box.read("f"), "kept");
});
