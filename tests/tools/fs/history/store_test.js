import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { FileLock } from "#base/files/file_lock.ts";
import { recordsToDrop } from "../../../../tools/_engines/transaction/retention.ts";
import { notUnderWine } from "../../../support/machine.js";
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
      /only copy.*: freed\.$/,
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
  const [content, lost] = [randomBytes(1000), randomBytes(1000)];
  box.write({ f: content, g: "g", h: lost });
  const mcp = await shellServer(box);
  const { change_id } = await mcp.json("proc_run", script("cp f copy; rm g h"));
  const pack = packOf(box);
  for (const each of [content, lost]) pack[pack.indexOf(each) + 500] ^= 1;
  fs.writeFileSync(storeFiles(box, /\.pack$/)[0], pack);
  // The file that is still there is stored again, though nothing has read the damaged copy yet.
  const second = await mcp.json("proc_run", script("rm copy"));
  await mcp.json("fs_undo", { change_id: second.change_id });
  assert.deepEqual(box.read("copy", null), content);

  const { warnings, change_id: undo } = await mcp.json("fs_undo", { change_id });
  assert.match(warnings.join("\n"), /damaged or gone: h\.\n.*only copy.*: copy\./);
  assert.deepEqual(fs.readdirSync(box.dir).sort(), ["copy", "f", "g"]);
  await mcp.json("fs_undo", { change_id: undo });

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
  const { checkpoint_id } = await mcp.json("fs_checkpoint");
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

posixTest("a command does not start if it cannot be recorded, unless it is told to", async (box) => {
  box.write({ f: "kept" });
  box.configure({ allow_shell: true });
  fs.mkdirSync(box.state);
  fs.writeFileSync(join(box.state, "snapshots"), "in the way");
  const words = ["--reason", "test", "--", "rm", "f"];
  const { code, stderr } = await box.cli(["proc-run", ...words]);
  assert.match(stderr, /not started, as it could not be recorded[^]*--no-record/);
  assert.deepEqual([code, box.exists("f")], [1, true]);
  await box.json(["proc-run", "--no-record", ...words]);
  assert.equal(box.exists("f"), false);
});

test("a history follows its folder, and a new folder at the old path has none", async (box) => {
  box.write({ "proj/f": "old", "proj/g": "old" });
  const [old, moved] = [{ cwd: box.path("proj") }, { cwd: box.path("proj2") }];
  const { checkpoint_id } = await box.json(["fs-checkpoint"], old);
  const { change_id } = await box.json(["fs-delete", "f"], old);
  fs.renameSync(old.cwd, moved.cwd);
  assert.match((await box.cli(["fs-undo", change_id])).stderr, /no longer at .*proj\./);
  assert.equal(box.exists("proj"), false);
  box.write({ "proj/other": "x", "proj2/g": "new" });
  await box.json(["fs-write", "other", "y"], old);
  assert.deepEqual([
    (await box.json(["fs-history"], old)).count,
    (await box.json(["fs-history"], moved)).count,
  ], [1, 2]);
  await box.json(["fs-undo"], moved);
  await box.json(["fs-undo", "--to", checkpoint_id], moved);
  assert.deepEqual([box.read("proj2/f"), box.read("proj2/g"), fs.readdirSync(old.cwd)], ["old", "old", [
    "other",
  ]]);
}, notUnderWine("gives no time of birth"));

test("an edit's diff and its undo do not wait for the snapshots' lock", async (box) => {
  await box.json(["fs-checkpoint"]);
  await box.json(["fs-write", "f", "text\n"]);
  using _lock = FileLock.tryToTake(storeFiles(box, /\.lock$/)[0]);
  assert.match((await box.cli(["fs-diff"])).stdout, /\+text/);
  await box.json(["fs-undo"]);
  assert.equal(box.exists("f"), false);
});

Deno.test("old records go largest first, and neither a day's work nor a named checkpoint goes for them", () => {
  const [GB, HOUR] = [2 ** 30, 3_600_000];
  const record = (name, hours, bytes, isNamed) => ({ name, time: Date.now() - hours * HOUR, bytes, isNamed });
  const dropped = (...records) => [...recordsToDrop(records)].map(({ name }) => name);
  const small = record("small", 100, 10);
  assert.deepEqual(dropped(record("fresh", 1, 3 * GB), record("large", 30, 2 * GB), small), ["large"]);
  assert.deepEqual(
    dropped(record("fresh", 1, 5 * GB), record("named", 900, GB, true), record("expired", 901, 1)),
    ["expired"],
  );
  assert.deepEqual(dropped(record("newest", 1, 20 * GB), record("fresh", 2, 10)).includes("newest"), false);
  const many = Array.from({ length: 12_000 }, () => record("fresh", 1, 1));
  assert.deepEqual(dropped(...many, small, record("named", 200, 1, true)), ["small"]);
});
