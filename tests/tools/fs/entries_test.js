import assert from "node:assert/strict";
import fs from "node:fs";
import { HAS_LINKS, needsLinks, posixOnly, UNDER_WINE } from "../../support/machine.js";
import { test } from "../../support/sandbox.js";
import { snapshot } from "../../support/trees.js";

test("deleting or moving a link affects the link alone", async (box) => {
  box.write({ "dir/f": "x" });
  fs.symlinkSync("dir", box.path("link"));
  const mcp = await box.mcp(["--format", "json"]);
  await mcp.json("fs_move", { source: "link", destination: "moved" });
  assert.equal(fs.readlinkSync(box.path("moved")), "dir");
  await mcp.json("fs_delete", { path: "moved/", recursive: true });
  assert.deepEqual(Object.keys(snapshot(box.dir)), ["dir/", "dir/f"]);
}, needsLinks());

test("a move or delete that would lose something is refused", async (box) => {
  box.write({ "a/b/f": "x", file: "y" });
  fs.symlinkSync("file", box.path("link"));
  const before = snapshot(box.dir);
  const mcp = await box.mcp();
  const refused = [
    ["fs_move", { source: "a/b", destination: "a", overwrite: true }, /inside the other/],
    ["fs_move", { source: "a", destination: "a/b/c" }, /inside the other/],
    ["fs_move", { source: "a", destination: "a/c", copy: true }, /inside the other/],
    ["fs_move", { source: "file", destination: "file", overwrite: true }, /the same/],
    [
      "fs_move",
      { source: "link", destination: "file", overwrite: true },
      HAS_LINKS ? /the same/ : /not exist/,
    ],
    ["fs_move", { source: "file", destination: "a/b/f" }, /already exists/],
    ["fs_move", { source: "a", destination: "file/x" }, /not a folder/],
    ["fs_move", { source: "gone", destination: "file", overwrite: true }, /does not exist/],
    ["fs_move_file", { source: "a", destination: "z" }, /is a folder/],
    ["fs_copy_file", { source: "file", destination: "a", overwrite: true }, /is a folder/],
    ["fs_move", { source: "file", destination: "a/", overwrite: true }, /ends in a slash/],
    ["fs_move_file", { source: "file", destination: "new/" }, /ends in a slash/],
    ["fs_copy_file", { source: "file", destination: "new/" }, /ends in a slash/],
    ["fs_write_text", { path: "new/", content: "x" }, /ends in a slash/],
    ["fs_write_text", { path: "file!/META-INF/entry", content: "x" }, /read but not written/],
    ["fs_create", { path: "new/" }, /ends in a slash.*"dir"/],
    ["fs_delete", { path: "a", recursive: "false" }, /not empty/],
    ["fs_delete", { path: ".", recursive: true }, /holds the workspace/],
    ["fs_create", { path: "x/y", parents: false }, /does not exist/],
    ["fs_create", { path: "file", kind: "dir" }, /not a folder/],
  ];
  for (const [tool, args, message] of refused) assert.match(await mcp.error(tool, args), message);
  for (const path of [box.home, box.root]) {
    assert.equal((await box.cli(["fs-delete", path, "--recursive"])).code, 3);
  }
  assert.deepEqual(snapshot(box.dir), before);
});

test("copies keep modes, times and links, and the results have the original's keys", async (box) => {
  box.write({ "a/run": "x" });
  fs.chmodSync(box.path("a/run"), 0o751);
  fs.utimesSync(box.path("a/run"), 1e9, 1e9);
  fs.symlinkSync("run", box.path("a/link"));
  const mcp = await box.mcp(["--format", "json"]);
  assert.equal(
    (await mcp.json("fs_move", { source: "a", destination: "new/b", copy: true })).action,
    "copied",
  );
  assert.deepEqual(snapshot(box.path("new/b")), snapshot(box.path("a")));
  await mcp.json("fs_copy_file", { source: "a/link", destination: "c" });
  await mcp.json("fs_move_file", { source: "c", destination: "d" });
  const { kind, modified, mode, link_target } = await mcp.json("fs_stat", { path: "d" });
  assert.deepEqual([kind, modified, mode, link_target], ["file", 1e9, "0751", undefined]);
  assert.equal((await mcp.json("fs_stat", { path: "c" })).exists, false);
  assert.equal((await mcp.json("fs_create", { path: "a", kind: "directory" })).created, false);
  assert.equal((await mcp.json("fs_delete", { path: "c" })).reason, "not found");
}, posixOnly("POSIX modes"));

const OTHER_DISK = UNDER_WINE ? "Z:/tmp" : "/dev/shm";

test("a move to another file system is a copy and a delete, and can be undone", async (box) => {
  const far = fs.mkdtempSync(`${OTHER_DISK}/ct-`);
  box.defer(() => fs.rmSync(far, { recursive: true }));
  box.write({ "a/b": "x" });
  const before = snapshot(box.dir);
  assert.equal((await box.cli(["fs-move", "a", `${far}/a`])).code, 0);
  assert.deepEqual([snapshot(far), snapshot(box.dir)], [before, {}]);
  await box.json(["fs-undo"]);
  assert.deepEqual([snapshot(far), snapshot(box.dir)], [{}, before]);
}, { ignore: !fs.existsSync(OTHER_DISK) });
