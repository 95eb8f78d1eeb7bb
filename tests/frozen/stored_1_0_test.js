import assert from "node:assert/strict";
import fs from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "../support/sandbox.js";
import { connectAnswering } from "./answering.js";
import { IS_WINDOWS, unpack } from "./archive.js";
import { assertListed, assertRulesUpgrade, assertTree, serverFlags } from "./assertions.js";
import { valueBreaks } from "./compare.js";
import { listedTools, recorded } from "./surface.js";

test("a half-made change is rolled back, and the history is undone byte for byte", async (box) => {
  const { changes, recovered, undos, rules } = unpack(box, recorded("history"));
  assert.deepEqual([box.read("src/a.txt"), box.read("src/i.txt")], ["torn a\n", "title i\n"]);
  const mcp = await box.mcp(["--format", "json"]);
  assertListed(changes, await mcp.json("fs_history", { limit: 100 }));
  assertTree(box, recovered, "after recovery");
  for (const { change_id, tree } of undos) {
    assert.equal((await mcp.json("fs_undo", { change_id })).undone, change_id);
    assertTree(box, tree, `before ${change_id}`);
  }
  await mcp.json("fs_undo", { change_id: rules.change_id });
  assertTree(box, rules.tree, "at first");
});

test("a write recovers the half-made change first, and a stored undo can be undone", async (box) => {
  const { changes, undos } = unpack(box, recorded("history"));
  const mcp = await box.mcp(["--format", "json"]);
  await mcp.json("fs_replace_text", { path: "src/a.txt", old: "title", new: "later" });
  await mcp.json("fs_undo");
  const undo = changes.findIndex(({ undoes }) => undoes);
  for (const { change_id } of undos.slice(0, undo)) await mcp.json("fs_undo", { change_id });
  assertTree(box, undos[undo - 1].tree, "after the stored undo");
  await mcp.json("fs_undo", { change_id: changes[undo].change_id });
  assert.equal(box.read("报告 1.txt"), "undone\n");
});

// This history has POSIX modes, symbolic links and hard links.
test("a change killed after its last step is completed, and modes and links are restored", async (box) => {
  const { changes, recovered, undos } = unpack(box, recorded("posix_history"));
  assertListed(changes, await box.json(["fs-history"]));
  assertTree(box, recovered, "after recovery");
  for (const { change_id, tree } of undos) {
    assert.equal((await box.json(["fs-undo"])).undone, change_id);
    assertTree(box, tree, `before ${change_id}`);
  }
}, { ignore: IS_WINDOWS });

test("the audit log is read whole, also once it has grown", async (box) => {
  const { entries } = unpack(box, recorded("audit"));
  const read = async () => (await box.json(["audit", "--limit", "0"])).entries;
  assert.deepEqual(valueBreaks(entries, await read(), "entries"), []);
  await box.json(["fs-create", "later.txt"]);
  assert.deepEqual(valueBreaks([...entries, { tool: "fs_create" }], await read(), "entries"), []);
});

test("the plan record knows what was confirmed, and which plan the person's edit replaced", async (box) => {
  const { proposed, plan, confirmed_at } = unpack(box, recorded("plan"));
  const mcp = await connectAnswering(box);
  const review = (plan_content) => mcp.json("ui_plan_confirm", { plan_content });
  const expected = { plan, plan_source: "file", previously_confirmed_at: confirmed_at };
  assert.deepEqual(valueBreaks(expected, await review(proposed), "review"), []);
  assert.equal((await review("A new plan")).plan_source, "argument");
});

test("a v3 rules block is recognised, and the text around it stays", (box) =>
  assertRulesUpgrade(box, unpack(box, recorded("rules"))));

test("each client's entry is recognised, and keeps its flags and its neighbours", async (box) => {
  const { entries } = unpack(box, recorded("clients"));
  const usersLines = (file) => fs.readFileSync(file, "utf8").match(/(#|\/\/) Mine|"other-server"/g);
  for (const { words, file, entry } of entries) {
    const kept = usersLines(file);
    const now = await box.json(["install", ...words]);
    assert.equal(now.file, file);
    assert.match(now.action, /^(unchanged|updated)$/, file);
    assert.ok(serverFlags(now.entry).join(" ").includes(serverFlags(entry).join(" ")), file);
    assert.deepEqual(usersLines(file), kept, file);
  }
});

test("each client's entry starts the server with its limits, and can be removed", async (box) => {
  const entries = unpack(box, recorded("clients")).entries.filter(({ words }) => !words.includes("--user"));
  // Cursor fills this variable of its entry in, and may start the server in the home folder.
  const { entry } = entries.find(({ words }) => words[0] === "cursor");
  const env = Object.fromEntries(Object.keys(entry.env).map((name) => [name, box.dir]));
  box.write({ "a.txt": "in the workspace", "a.secret": "hidden" });
  const mcp = await box.mcp(serverFlags(entry), { env, cwd: box.home });
  const tools = await listedTools(mcp.client);
  assert.deepEqual(["fs_delete", "proc_run", "img_read"].filter((name) => tools.includes(name)), [
    "fs_delete",
  ]);
  assert.match(await mcp.text("fs_read_text", { path: "a.txt" }), /in the workspace/);
  assert.match(await mcp.error("fs_read_text", { path: "a.secret" }), /refused/);
  for (const { words: [client], file } of entries) {
    assert.equal((await box.json(["install", client, "--uninstall"])).action, "removed");
    assert.deepEqual(fs.readFileSync(file, "utf8").match(/CodexTools|other-server/g), ["other-server"]);
  }
});

/** Starts a server outside the workspace, and asserts that the stored settings take effect. */
async function assertSettingsHold(box, env) {
  box.write({ "a.secret": "x", "local.txt": "x", "long.txt": "a line of text\n".repeat(2000) });
  fs.writeFileSync(join(box.home, ".netrc"), "made up");
  fs.mkdirSync(join(box.home, "extra"));
  const mcp = await box.mcp([], { env, cwd: box.root, rules: true });
  const tools = await listedTools(mcp.client);
  assert.deepEqual(
    ["fs_delete", "proc_run", "img_read", "ui_plan_confirm"].filter((name) => tools.includes(name)),
    ["fs_delete", "proc_run"],
  );
  const codeOf = async (tool, args) => JSON.parse(await mcp.error(tool, args)).error.code;
  assert.equal(await codeOf("fs_read_text", { path: "a.secret" }), "refused");
  assert.equal(await codeOf("fs_read_text", { path: "local.txt" }), "refused");
  assert.equal(await codeOf("proc_run", { command: "deploy now", reason: "check the rule" }), "refused");
  assert.equal(await codeOf("fs_create", { path: join(box.home, "outside") }), "refused");
  await mcp.json("fs_create", { path: join(box.home, "extra", "inside") });
  assert.match(await mcp.text("fs_read_text", { path: join(box.home, ".netrc") }), /made up/);
  assert.ok((await mcp.text("fs_read_text", { path: "long.txt" })).length <= 4000);
  assert.equal(box.exists("AGENTS.md"), false);
}

test("a settings file with every key takes effect", async (box) => {
  unpack(box, recorded("settings"));
  await assertSettingsHold(box, { CODEXTOOLS_CONFIG: join(box.home, "config.json") });
});

test("the same settings take effect as variables", async (box) => {
  const { $schema: _, ...values } = unpack(box, recorded("settings")).values;
  const spell = (key, value) => {
    if (key === "allow_dir") return value.join(delimiter);
    return typeof value === "string" ? value : JSON.stringify(value);
  };
  const env = Object.entries(values).map((
    [key, value],
  ) => [`CODEXTOOLS_${key.toUpperCase()}`, spell(key, value)]);
  await assertSettingsHold(box, Object.fromEntries(env));
});
