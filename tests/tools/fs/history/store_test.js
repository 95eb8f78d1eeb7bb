import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { test } from "../../../support/sandbox.js";
import { snapshot } from "../../../support/trees.js";
import { JSON_REPLIES, makePruningDue, posixTest, script, shellServer, storeFiles } from "./support.js";

/** Random bytes do not compress, so the pack holds them as they are. */
const packOf = (box) => fs.readFileSync(storeFiles(box, /\.pack$/)[0]);

posixTest(
  "the store keeps each content once, compressed, for its owner only, and nothing that is denied",
  async (box) => {
    const [shared, secret] = [randomBytes(100_000), randomBytes(1000)];
    box.write({ a: shared, b: shared, text: "a line\n".repeat(100_000), "keys/secret": secret });
    const mcp = await shellServer(box, ["--deny", "secret"]);
    const result = await mcp.json("proc_run", script("cp a c; echo more >> keys/secret"));
    assert.equal(result.changed_count, 1);
    assert.doesNotMatch(JSON.stringify([result.changed, result.warnings]), /secret/);
    assert.ok(packOf(box).length < 110_000 && packOf(box).includes(shared.subarray(0, 100)));
    assert.ok(!packOf(box).includes(secret.subarray(0, 100)));
    for (const path of storeFiles(box, /./)) assert.equal(fs.statSync(path).mode & 0o077, 0, path);

    const moved = await mcp.json("proc_run", script("mv keys/secret freed; rm c"));
    assert.match(
      (await mcp.json("fs_undo", { change_id: moved.change_id })).warnings[0],
      /not restore: freed\.$/,
    );
    assert.deepEqual([box.exists("freed"), box.exists("c")], [true, true]);

    const { change_id } = await mcp.json("proc_run", script("rm a b"));
    const strict = await box.json(["fs-undo", change_id, "--deny", "a"]);
    assert.deepEqual([strict.paths, box.exists("a")], [[box.path("b")], false]);
    await mcp.json("fs_undo", { change_id });
    assert.deepEqual(box.read("a", null), shared);
  },
);

posixTest("damage is named and never restored, and later snapshots do not rely on it", async (box) => {
  const content = randomBytes(1000);
  box.write({ f: content, g: "g" });
  const mcp = await shellServer(box);
  const { change_id } = await mcp.json("proc_run", script("cp f copy; rm f g"));
  const pack = packOf(box);
  pack[pack.indexOf(content) + 500] ^= 1;
  fs.writeFileSync(storeFiles(box, /\.pack$/)[0], pack);
  assert.match(await mcp.error("fs_undo", { change_id }), /stored copy of f is damaged/);
  assert.deepEqual(fs.readdirSync(box.dir), ["copy"]);
  const second = await mcp.json("proc_run", script("rm copy"));
  await mcp.json("fs_undo", { change_id: second.change_id });
  assert.deepEqual(box.read("copy", null), content);

  const [record] = storeFiles(box, new RegExp(change_id));
  for (const text of [fs.readFileSync(record, "utf8").replace('"mode":', '"mode":1'), ""]) {
    fs.writeFileSync(record, text);
    assert.match(await mcp.error("fs_undo", { change_id }), /record of change \w+ is damaged/);
  }
});

posixTest("a running server copes with a store that is cut short or deleted", async (box) => {
  box.write({ "d/f": "text", g: "more" });
  const before = snapshot(box.dir);
  const mcp = await shellServer(box);
  const halve = (pattern) =>
    storeFiles(box, pattern).forEach((path) => fs.truncateSync(path, fs.statSync(path).size >> 1));
  for (
    const harm of [
      () => {},
      () => halve(/\.pack$/),
      () => halve(/index$/),
      () => fs.rmSync(box.state, { recursive: true }),
    ]
  ) {
    harm();
    const { change_id } = await mcp.json("proc_run", script("rm -r d g"));
    await box.json(["fs-undo", change_id]);
    assert.deepEqual(snapshot(box.dir), before);
  }
});

test("pruning drops old records, their contents and abandoned stores, and keeps the rest whole", async (box) => {
  const other = join(box.root, "other");
  fs.mkdirSync(other);
  await box.json(["fs-checkpoint"], { cwd: other });
  const abandoned = dirname(storeFiles(box, /index$/)[0]);
  const [old, kept] = [randomBytes(50_000), randomBytes(50_000)];
  const mcp = await box.mcp(JSON_REPLIES);
  box.write({ f: old });
  const { checkpoint_id } = await mcp.json("fs_checkpoint", { name: "old" });
  box.write({ f: kept });
  await mcp.json("fs_checkpoint", { name: "kept" });
  box.write({ f: "now" });
  makePruningDue(box, checkpoint_id);
  for (const name of fs.readdirSync(abandoned)) fs.utimesSync(join(abandoned, name), 1e9, 1e9);
  await box.json(["fs-checkpoint"]);
  assert.deepEqual([fs.existsSync(abandoned), packOf(box).includes(old), packOf(box).includes(kept)], [
    false,
    false,
    true,
  ]);
  assert.equal((await mcp.json("fs_history")).count, 2);
  await mcp.json("fs_undo", { to: "kept" });
  assert.deepEqual(box.read("f", null), kept);
});

posixTest(
  "past the size limit a command runs unrecorded, but one that crosses it can be undone",
  async (box) => {
    box.write({ f: "old" });
    const mcp = await shellServer(box);
    const crossing = await mcp.json(
      "proc_run",
      script("echo new > f; mkdir big; cd big; truncate -s 30M $(seq 70)"),
    );
    assert.match(crossing.warnings[0], /undo will not restore: big\./);
    const past = await mcp.json("proc_run", script("echo > g"));
    assert.match(past.warnings[0], /ran unrecorded.*too much to record.*gitignore/);
    await mcp.json("fs_undo", { change_id: crossing.change_id });
    assert.deepEqual([box.read("f"), box.exists("g"), box.exists("big/70")], ["old", true, true]);
    assert.ok(packOf(box).length < 10_000);
  },
);
