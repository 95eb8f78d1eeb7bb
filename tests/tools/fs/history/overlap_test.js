import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { eventually, test } from "../../../support/sandbox.js";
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
    await mcp.json("fs_write_text", { path: "edited", content: "tool" });
    await mcp.json("fs_write_text", { path: "log", content: "tool", append: true });
    await mcp.json("fs_move", { source: "moved", destination: "sub/moved" });
    await box.json(["fs-write", "by-cli", "tool"], { cwd: box.path("sub") });
    const both = await mcp.json("fs_write_text", { path: "both", content: "tool" });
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

test("a bare undo passes over the edits of another server while that one runs", async (box) => {
  const [a, b] = [await box.mcp(JSON_REPLIES), await box.mcp(JSON_REPLIES)];
  const write = async (server, path) =>
    (await server.json("fs_write_text", { path, content: "x" })).change_id;
  const ids = [await write(a, "a"), await write(b, "b1"), await write(b, "b2")];
  const { undone, warnings } = await a.json("fs_undo");
  assert.equal(undone, ids[0]);
  assert.match(warnings[0], new RegExp(`2 later changes of another server.*${ids[2]}`));
  assert.equal((await box.json(["fs-undo"])).undone, ids[2]);
  await b.client.close();
  assert.equal((await a.json("fs_undo")).undone, ids[1]);
});

posixTest("of two commands that run at once, neither undo takes back the other's work", async (box) => {
  const [a, b] = [await shellServer(box), await shellServer(box)];
  const slow = a.json("proc_run", script(": > started; until [ -e ../go ]; do sleep 0.05; done; : > ended"));
  await eventually(() => box.exists("started"));
  const quick = await b.json("proc_run", script(": > quick"));
  fs.writeFileSync(join(box.root, "go"), "");
  assert.deepEqual([changedBy(box, quick), changedBy(box, await slow)], [["added quick"], [
    "added ended",
    "added started",
  ]]);
  assert.match(quick.warnings[0], /Another command ran at the same time/);
});

posixTest("a command whose change went to another that ran at once is warned too", async (box) => {
  const mcp = await shellServer(box);
  const waitFor = (file) => `until [ -e ../${file} ]; do sleep 0.05; done`;
  const first = mcp.json("proc_run", script(`: > ../started; ${waitFor("written")}`));
  await eventually(() => box.exists("../started"));
  const second = mcp.json("proc_run", script(`: > f; : > ../written; ${waitFor("go")}`));
  assert.equal((await first).changed_count, 1);
  fs.writeFileSync(join(box.root, "go"), "");
  const { change_id, warnings } = await second;
  assert.equal(change_id, undefined);
  assert.match(warnings[0], /Another command ran at the same time/);
});

posixTest("a cancelled command is recorded, and the history does not show its password", async (box) => {
  box.write({ f: "kept" });
  const mcp = await shellServer(box);
  const cancel = new AbortController();
  mcp.call("proc_run", script("rm f; sleep 600 # hunter2"), { signal: cancel.signal }).catch(() => {});
  await eventually(() => !box.exists("f"));
  cancel.abort();
  const { change_id, label } = await eventually(async () => (await mcp.json("fs_history")).changes[0]);
  assert.equal(label, "sh: rm f, sleep");
  await mcp.json("fs_undo", { change_id });
  assert.equal(box.read("f"), "kept");
});
