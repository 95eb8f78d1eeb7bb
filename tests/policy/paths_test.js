import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { HAS_LINKS, needsLinks } from "../support/machine.js";
import { test } from "../support/sandbox.js";
import { snapshot } from "../support/trees.js";

const BLOCKED = /^Error \(refused\): .* is blocked by policy/;
const ALIAS = HAS_LINKS ? ["alias"] : [];

function outsideFolder(box, name = "outside") {
  const folder = join(box.root, name);
  fs.mkdirSync(folder);
  fs.writeFileSync(join(folder, "theirs"), "theirs");
  return folder;
}

test("over MCP no tool writes outside the workspace", async (box) => {
  const outside = outsideFolder(box, "work-next-door");
  const mcp = await box.mcp();
  for (const path of ["../work-next-door/new", join(outside, "theirs"), "~/x"]) {
    assert.match(
      await mcp.error("fs_write_text", { path, content: "x" }),
      /outside the workspace.*--allow-dir/s,
    );
  }
  assert.deepEqual(fs.readdirSync(outside), ["theirs"]);
});

test("no link leads a write outside the workspace", async (box) => {
  const outside = outsideFolder(box, "work-next-door");
  box.write({ mine: "mine" });
  fs.symlinkSync(outside, box.path("link"));
  fs.symlinkSync(join(outside, "new"), box.path("dangling"));
  fs.symlinkSync(join(outside, "theirs"), box.path("file-link"));
  const before = [snapshot(outside), snapshot(box.dir)];
  const mcp = await box.mcp();
  for (
    const path of [
      "link/new",
      "dangling",
      "file-link",
    ]
  ) {
    assert.match(
      await mcp.error("fs_write_text", { path, content: "x" }),
      /outside the workspace.*--allow-dir/s,
    );
  }
  const calls = [
    ["fs_delete", { path: "link/theirs" }],
    ["fs_create", { path: "link/d", kind: "dir" }],
    ["fs_move", { source: "link/theirs", destination: "taken" }],
    ["fs_copy_file", { source: "mine", destination: "link/new" }],
    ["fs_replace_text", { path: "file-link", old: "theirs", new: "x" }],
    ["fs_replace_batch", {
      edits: [{ path: "mine", old: "mine", new: "x" }, { path: "link", old: "theirs", new: "x" }],
    }],
    ["fs_delete", { path: ".", recursive: true }],
  ];
  for (const [tool, args] of calls) assert.match(await mcp.error(tool, args), BLOCKED, tool);
  assert.deepEqual([snapshot(outside), snapshot(box.dir)], before);
  assert.equal(await mcp.text("fs_read_text", { path: "link/theirs" }), "1\ttheirs");
}, needsLinks());

test("--allow-dir widens MCP and confines the CLI, and the scratch folder is always open", async (box) => {
  const [allowed, other] = [outsideFolder(box, "allowed"), outsideFolder(box, "other")];
  const mcp = await box.mcp(["--allow-dir", allowed]);
  await mcp.text("fs_write_text", { path: join(allowed, "new"), content: "x" });
  const refusal = await mcp.error("fs_write_text", { path: join(other, "new"), content: "x" });
  await mcp.text("fs_write_text", {
    path: join(refusal.match(/\S*codextools-scratch-\w+/)[0], "new"),
    content: "x",
  });
  assert.equal((await box.cli(["fs-write", join(other, "new"), "x", "--allow-dir", allowed])).code, 3);
  assert.equal((await box.cli(["fs-write", join(other, "new"), "x"])).code, 0);
});

test("a workspace that is itself a link is allowed", async (box) => {
  const link = join(box.root, "by-link");
  fs.symlinkSync(box.dir, link);
  const mcp = await box.mcp(["--workspace", link]);
  await mcp.text("fs_write_text", { path: "a", content: "1" });
  await mcp.text("fs_write_text", { path: join(link, "b"), content: "2" });
  assert.deepEqual([box.read("a"), box.read("b")], ["1", "2"]);
}, needsLinks());

test("no tool changes the settings or the state, also when they lie in the workspace", async (box) => {
  box.write({ ".codextools.json": "{}", "conf/config.json": "{}", plain: "{}" });
  fs.symlinkSync(".codextools.json", box.path("alias"));
  const env = {
    CODEXTOOLS_CONFIG: box.path("conf/config.json"),
    CODEXTOOLS_STATE_DIR: box.path("var/state"),
  };
  const mcp = await box.mcp([], { env });
  await mcp.text("fs_write_text", { path: "other", content: "" });
  const calls = [
    ...[".codextools.json", ...ALIAS, "sub/.codextools.json", "conf/config.json", "var/state/x"].map((
      path,
    ) => ["fs_write_text", { path, content: "" }]),
    ...[".codextools.json", "conf", "var"].map((path) => ["fs_delete", { path, recursive: true }]),
    ["fs_move", { source: "conf", destination: "moved" }],
    ["fs_move", { source: "plain", destination: ".codextools.json", overwrite: true }],
    ["fs_list", { path: "var/state" }],
  ];
  for (const [tool, args] of calls) assert.match(await mcp.error(tool, args), BLOCKED, JSON.stringify(args));
  assert.match(await mcp.text("fs_replace_batch", { old: "{}", new: "[]" }), /\.codextools\.json is blocked/);
  assert.deepEqual([".codextools.json", "conf/config.json", "plain"].map((name) => box.read(name)), [
    "{}",
    "{}",
    "[]",
  ]);
  assert.equal((await box.cli(["fs-write", ".codextools.json", "x"])).code, 3);
});

test("a denied path is never read, searched, listed, copied or written", async (box) => {
  box.write({ ".env": "token", "app/.env": "token", "secrets/key": "token", "app/secrets/open": "token" });
  fs.symlinkSync("secrets/key", box.path("alias"));
  const mcp = await box.mcp(["--deny", ".env", "--deny", "secrets/**"]);
  for (const path of [".env", "app/.env", "app/../.env", "secrets/key", ...ALIAS]) {
    assert.match(await mcp.error("fs_read_text", { path }), BLOCKED);
    assert.match(await mcp.error("fs_search_text", { path, query: "token" }), BLOCKED);
    assert.match(await mcp.error("fs_write_text", { path, content: "" }), BLOCKED);
    assert.match(await mcp.error("fs_copy_file", { source: path, destination: "copy" }), BLOCKED);
  }
  for (const copy of [true, false]) {
    assert.match(await mcp.error("fs_move", { source: "app", destination: "b", copy }), BLOCKED);
  }
  assert.match(await mcp.error("fs_delete", { path: "app", recursive: true }), BLOCKED);
  assert.match(
    await mcp.text("fs_search_text", { query: "token", respect_common_ignores: false }),
    /1 match in 1 file/,
  );
  for (const recursive of [true, false]) {
    assert.doesNotMatch(await mcp.text("fs_list", { recursive }), /\.env|^secrets\/key/m);
  }
  await mcp.text("fs_replace_batch", { old: "token", new: "x", expected_count: 1 });
  assert.equal(box.read(".env"), "token");
});

test("credential stores are denied over MCP until the user allows them", async (box) => {
  fs.mkdirSync(join(box.home, ".ssh"));
  fs.writeFileSync(join(box.home, ".ssh/id"), "made-up key");
  const mcp = await box.mcp();
  assert.match(await mcp.error("fs_read_text", { path: "~/.ssh/id" }), /credential store/);
  assert.match(await mcp.text("fs_search_text", { path: "~", query: "made-up" }), /No matches/);
  assert.equal((await box.cli(["fs-read", "~/.ssh/id"])).code, 0);
  box.configure({ allow_credentials: true });
  assert.equal(await (await box.mcp()).text("fs_read_text", { path: "~/.ssh/id" }), "1\tmade-up key");
});
