import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { IS_WINDOWS } from "../../support/machine.js";
import { test } from "../../support/sandbox.js";
import { emptyFolder, snapshot } from "../../support/trees.js";

const stateFiles = (box) =>
  fs.readdirSync(box.state, { recursive: true }).map((name) => join(box.state, name));

test("undo walks back across entrances and restarts, and an undo can be undone", async (box) => {
  const mcp = await box.mcp(["--format", "json"], { rules: true });
  const first = await mcp.json("fs_write_text", { path: "new/f", content: "1" });
  await mcp.client.close();
  await box.json(["fs-write", "new/f", "2"]);
  const undo = await box.json(["fs-undo"]);
  assert.equal(box.read("new/f"), "1");
  assert.match((await box.cli(["fs-undo", undo.undone])).stderr, /already undone/);
  await box.json(["fs-undo", undo.change_id]);
  assert.equal(box.read("new/f"), "2");
  const { changes } = await box.json(["fs-history", "new"]);
  assert.deepEqual(changes.map(({ tool, undone }) => [tool, undone]), [
    ["fs_undo", false],
    ["fs_undo", true],
    ["fs_write_text", false],
    ["fs_write_text", false],
  ]);
  await box.json(["fs-undo"]);
  assert.equal((await box.json(["fs-undo"])).undone, first.change_id);
  assert.match((await box.cli(["fs-undo"])).stderr, /nothing to undo/);
  assert.deepEqual(Object.keys(snapshot(box.dir)), ["AGENTS.md"]);
  assert.equal((await box.json(["fs-history"])).changes.at(-1).tool, "rules");
  for (const path of IS_WINDOWS ? [] : [box.state, ...stateFiles(box)]) {
    assert.equal(fs.statSync(path).mode & 0o077, 0, path);
  }
});

test("undo refuses what has changed since, and a forced one loses nothing", async (box) => {
  const mcp = await box.mcp(["--format", "json"]);
  const changes = [
    ["fs_replace_text", { path: "f", old: "a", new: "b" }, "f"],
    ["fs_write_text", { path: "f", content: "b", append: true }, "f"],
    ["fs_delete", { path: "f" }, "f"],
    ["fs_move", { source: "f", destination: "g" }, "f"],
  ];
  for (const [tool, args, touched] of changes) {
    emptyFolder(box.dir);
    box.write({ f: "a" });
    await mcp.json(tool, args);
    fs.appendFileSync(box.path(touched), "theirs");
    const theirs = snapshot(box.dir);
    assert.match(await mcp.error("fs_undo"), /changed since/);
    assert.deepEqual(snapshot(box.dir), theirs);
    const { change_id } = await mcp.json("fs_undo", { force: true });
    assert.deepEqual([fs.readdirSync(box.dir), box.read("f")], [["f"], "a"]);
    await mcp.json("fs_undo", { change_id });
    assert.deepEqual(snapshot(box.dir), theirs);
  }
});

test("undo links a deleted hard link again, and obeys the policy of its own call", async (box) => {
  box.write({ a: "x" });
  fs.linkSync(box.path("a"), box.path("b"));
  await box.json(["fs-delete", "a"]);
  assert.equal((await box.cli(["fs-undo", "--deny", "a"])).code, 3);
  await box.json(["fs-undo"]);
  const [a, b] = ["a", "b"].map((name) => fs.statSync(box.path(name)));
  assert.deepEqual([a.ino, a.nlink], [b.ino, 2]);
});

test("a large file is kept by a link, and an append records only itself", async (box) => {
  box.write({ "big/log": "start\n", "big/small": "s" });
  fs.truncateSync(box.path("big/log"), 300 * 1024 * 1024);
  const mcp = await box.mcp(["--format", "json"]);
  await mcp.json("fs_write_text", { path: "big/log", content: "more\n", append: true });
  await mcp.json("fs_move", { source: "big/log", destination: "big/moved" });
  assert.ok(stateFiles(box).every((path) => fs.statSync(path).size < 10_000));
  await mcp.json("fs_undo");
  await mcp.json("fs_undo");
  assert.equal(fs.statSync(box.path("big/log")).size, 300 * 1024 * 1024);
  const { ino } = fs.statSync(box.path("big/log"));
  for (
    const [tool, args] of [["fs_delete", { path: "big", recursive: true }], ["fs_write_text", {
      path: "big/log",
      content: "",
      overwrite: true,
    }]]
  ) {
    await mcp.json(tool, args);
    await mcp.json("fs_undo");
    assert.deepEqual([fs.statSync(box.path("big/log")).ino, box.read("big/small")], [ino, "s"]);
  }
  assert.equal(
    (await mcp.json("fs_delete", { path: "big", recursive: true, permanent: true })).change_id,
    null,
  );
  assert.deepEqual(snapshot(box.dir), {});
});

test("the journal drops changes over 30 days old, and refuses a newer format", async (box) => {
  const ids = [];
  for (const content of ["1", "2"]) ids.push((await box.json(["fs-write", "f", content])).change_id);
  const [old, kept] = ids.map((id) => stateFiles(box).find((path) => path.endsWith(`${id}.change`)));
  fs.utimesSync(old, 1e9, 1e9);
  fs.rmSync(join(box.state, "journal", "counters"));
  await box.json(["fs-write", "g", "3"]);
  assert.deepEqual([fs.existsSync(old), fs.existsSync(kept)], [false, true]);
  fs.writeFileSync(kept, fs.readFileSync(kept, "utf8").replace(/"format":\d+/, '"format":99'));
  assert.match((await box.cli(["fs-undo", ids[1]])).stderr, /newer codextools/);
});

test("a journal of format 1 is undone", async (box) => {
  box.write({ f: "new" });
  const [path, id] = [box.path("f"), "0mjl00000"];
  const file = (hash) => ({ kind: "file", size: 3, hash, mode: fs.statSync(path).mode & 0o777 });
  const summary = {
    format: 1,
    id,
    time: "2026-12-25T00:00:00.000Z",
    tool: "fs_write_text",
    workspace: box.dir,
    paths: [path],
    path_count: 1,
  };
  const body = {
    steps: [{ op: "put", path, before: file("662e1khhh3bo"), after: file("2vykkz93vy7fr") }],
    discards: [],
  };
  const folder = join(box.state, "journal", "workspaces", "any");
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(
    join(folder, `${id}.change`),
    `${JSON.stringify(summary)}\n${JSON.stringify(body)}\nold..`,
  );
  await box.json(["fs-undo", id]);
  assert.equal(box.read("f"), "old");
});

test("property: undoing random operations gives the first tree back, and redoing the last", async (box) => {
  const mcp = await box.mcp(["--format", "json"]);
  const path = fc.constantFrom(
    "a",
    "b",
    "d",
    "d/a",
    "d/e",
    "d/e/b",
    "link",
    "hard",
    "dirlink",
    "dirlink/a",
    "new/中/x",
  );
  const content = fc.constantFrom("", "a", "a\r\nb\n", "中a");
  const call = (tool, args) => fc.record(args).map((each) => [tool, each]);
  const [yes, flag] = [fc.constant(true), fc.boolean()];
  const operation = fc.oneof(
    call("fs_write_text", { path, content, append: flag, overwrite: yes }),
    call("fs_replace_text", { path, old: fc.constant("a"), new: content, count: fc.constant(0) }),
    call("fs_patch_lines", { path, start_line: fc.constant(1), content }),
    call("fs_replace_batch", { old: fc.constant("a"), new: content }),
    call("fs_create", { path, kind: fc.constantFrom("file", "dir"), overwrite: flag }),
    call("fs_delete", { path, recursive: yes }),
    call("fs_move", { source: path, destination: path, copy: flag, overwrite: yes }),
    call("fs_copy_file", { source: path, destination: path, overwrite: yes }),
    call("fs_apply_patch", {
      patch: fc.tuple(path, path).map(([from, to]) =>
        `*** Begin Patch\n*** Update File: ${from}\n*** Move to: ${to}\n+x\n*** End Patch`
      ),
    }),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(operation, { minLength: 4, maxLength: 12 }), async (operations) => {
      emptyFolder(box.dir);
      box.write({ a: "a\n", "d/a": "\ufeffa\r\n", "d/e/b": "ba" });
      fs.chmodSync(box.path("d/a"), 0o750);
      fs.chmodSync(box.path("d/e"), 0o700);
      fs.symlinkSync("a", box.path("link"));
      fs.symlinkSync("d", box.path("dirlink"));
      fs.linkSync(box.path("d/e/b"), box.path("hard"));
      const trees = [];
      for (const [tool, args] of operations) {
        const before = snapshot(box.dir);
        const { change_id } = JSON.parse((await mcp.call(tool, args)).content[0].text);
        if (change_id) trees.push(before);
        else assert.deepEqual(snapshot(box.dir), before);
      }
      const last = snapshot(box.dir);
      const undos = [];
      for (const tree of trees.reverse()) {
        undos.unshift((await mcp.json("fs_undo")).change_id);
        assert.deepEqual(snapshot(box.dir), tree);
      }
      for (const change_id of undos) await mcp.json("fs_undo", { change_id });
      assert.deepEqual(snapshot(box.dir), last);
    }),
    { seed: 11, numRuns: 60 },
  );
});
