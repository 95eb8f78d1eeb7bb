// Undo and the guard with cmd.exe's own commands. They need no git, so that they also run under Wine.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { test } from "../support/sandbox.js";
import { shellServer } from "../tools/fs/history/support.js";
import { ON_WINDOWS } from "./support.js";

const FILES = { ".gitignore": ".env\r\ndata/\r\n", ".env": "KEY=1\r\n", "data/报告.txt": "数据" };
const contentsOf = (box) => Object.fromEntries(Object.keys(FILES).map((name) => [name, box.read(name)]));
const inCmd = (script) => ({ command: ["cmd", "/c", script], reason: "test" });

test("ignored files, a database and a folder outside come back after rd and del", async (box) => {
  box.write({ ...FILES, "../outside/notes.txt": "mine" });
  const withDatabase = (use) => {
    const database = new DatabaseSync(box.path("data/app.db"));
    try {
      return use(database);
    } finally {
      database.close();
    }
  };
  withDatabase((database) => database.exec("create table t(x); insert into t values (7)"));
  const mcp = await shellServer(box);
  await mcp.json("proc_run", inCmd("rd /s /q data & del .env & rd /s /q ..\\outside"));
  assert.deepEqual(["data", ".env", "../outside"].filter((name) => box.exists(name)), []);
  await mcp.json("fs_undo");
  assert.deepEqual([contentsOf(box), box.read("../outside/notes.txt")], [FILES, "mine"]);
  assert.equal(withDatabase((database) => database.prepare("select x from t").get().x), 7);
}, ON_WINDOWS);

test("the guard stops the removal of the home folder", async (box) => {
  fs.writeFileSync(join(box.home, "thesis.txt"), "mine");
  const mcp = await shellServer(box);
  assert.match(await mcp.error("proc_run", inCmd(`rd /s /q ${box.home}`)), /home folder/);
  assert.equal(fs.readFileSync(join(box.home, "thesis.txt"), "utf8"), "mine");
}, ON_WINDOWS);

test("what a client's own shell did between two hooks is undone as a turn", async (box) => {
  box.write(FILES);
  const mcp = await box.mcp([], { name: "claude-code" });
  const hook = (hook_event_name, fields) => mcp.text("hook", { hook_event_name, ...fields });
  const tool_input = JSON.stringify({ command: "Remove-Item -Recurse -Force data" });
  const call = { tool_name: "PowerShell", tool_input, tool_use_id: "1", cwd: box.dir };
  await hook("UserPromptSubmit", { prompt: "Tidy up" });
  await hook("PreToolUse", call);
  execFileSync("cmd", ["/c", "rd /s /q data"], { cwd: box.dir });
  assert.match(await hook("PostToolUse", call), /deleted data.+报告\.txt/);
  await hook("Stop");
  assert.equal((await box.cli(["undo", "--turn"])).code, 0);
  assert.deepEqual(contentsOf(box), FILES);
}, ON_WINDOWS);

test("a file that is open for writing is not replaced, even by force", async (box) => {
  box.write({ "app.txt": "old" });
  const mcp = await shellServer(box);
  await mcp.json("proc_run", inCmd("echo new> app.txt"));
  const file = Deno.openSync(box.path("app.txt"), { write: true });
  try {
    assert.match(await mcp.error("fs_undo", { force: true }), /another program/);
  } finally {
    file.close();
  }
  await mcp.json("fs_undo");
  assert.equal(box.read("app.txt"), "old");
}, ON_WINDOWS);
