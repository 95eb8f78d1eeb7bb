import assert from "node:assert/strict";
import fs from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { needsGit } from "../../support/machine.js";
import { eventually, test } from "../../support/sandbox.js";
import { repository, SLEEP } from "../../tools/proc/programs.js";

function folders(box, ...names) {
  return names.map((name) => {
    fs.mkdirSync(join(box.root, name));
    fs.writeFileSync(join(box.root, name, "name"), name);
    return join(box.root, name);
  });
}

const naming = (...paths) => ({ roots: paths.map((path) => ({ uri: pathToFileURL(path).href })) });
const failing = (code) => () => Promise.reject(Object.assign(new Error("no"), { code }));
const WRITE = ["fs_write_text", { path: "new", content: "x" }];
const READ = ["fs_read_text", { path: "name" }];

/** A client that never announces a change of its roots. `roots.answer` gives them, and `roots.asked` counts. */
async function withRoots(box, answer, options = {}) {
  const roots = { answer, asked: 0 };
  const prepare = (client) => {
    client.fallbackRequestHandler = () => {
      roots.asked++;
      return roots.answer();
    };
  };
  return { roots, mcp: await box.mcp([], { capabilities: { roots: {} }, prepare, ...options }) };
}

test("calls follow roots that change unannounced, and the reply says so once, also in a failure", async (box) => {
  const [main, side] = folders(box, "main", "side 中");
  const { mcp, roots } = await withRoots(box, () => naming(main));
  assert.equal(await mcp.text(...READ), "1\tmain");
  roots.answer = () => naming(side);
  assert.ok((await mcp.text(...WRITE)).includes(`The workspace is now ${side}, `));
  assert.deepEqual([fs.readdirSync(main), fs.readdirSync(side).sort()], [["name"], ["name", "new"]]);
  assert.equal(await mcp.text(...READ), "1\tside 中");
  roots.answer = () => naming(main);
  assert.match(
    await mcp.error("fs_move", { source: "new", destination: "b" }),
    /not_found[^]*The workspace is now/,
  );
  roots.answer = () => naming(side);
  await eventually(async () => (await mcp.text(...READ)).startsWith("1\tside"), "a read to follow");
});

test("reads share an answer, and each write asks anew", async (box) => {
  const { mcp, roots } = await withRoots(box, () => naming(...folders(box, `f${roots.asked}`)));
  await Promise.all(Array.from({ length: 50 }, () => mcp.text(...READ)));
  assert.ok(roots.asked < 25, `${roots.asked} questions`);
  for (const _ of [1, 2, 3]) {
    const before = roots.asked;
    await mcp.text(...WRITE);
    assert.ok(fs.existsSync(join(box.root, `f${before + 1}`, "new")));
  }
});

test("while the roots are late a read says so and writes no rules, and a write waits for them", async (box) => {
  const [late] = folders(box, "late");
  box.write({ name: "start" });
  const { promise, resolve } = Promise.withResolvers();
  const { mcp, roots } = await withRoots(box, () => promise, { rules: true });
  assert.match(await mcp.text(...READ), /^1\tstart\nWarning: The client did not say in time/);
  const writing = mcp.text(...WRITE);
  await eventually(() => roots.asked >= 2);
  resolve(naming(late));
  await writing;
  assert.equal(await mcp.text(...READ), "1\tlate");
  assert.deepEqual([fs.readdirSync(box.dir), fs.readdirSync(late).sort()], [["name"], [
    "AGENTS.md",
    "name",
    "new",
  ]]);
});

test("no write goes to the start folder when the roots fail or vanish, unless there never were any", async (box) => {
  const [gone] = folders(box, "gone");
  const { mcp, roots } = await withRoots(box, failing(-32603));
  assert.match(await mcp.error(...WRITE), /unavailable.*failed to say[^]*--workspace/);
  roots.answer = () => naming(gone);
  await mcp.text(...WRITE);
  fs.rmSync(gone, { recursive: true });
  assert.match(await mcp.error(...WRITE), /no longer names a folder/);
  assert.deepEqual(fs.readdirSync(box.dir), []);
  await (await withRoots(box, failing(-32601))).mcp.text(...WRITE);
  assert.deepEqual(fs.readdirSync(box.dir), ["new"]);
});

test("Codex's sandbox state moves the workspace, adds folders and stops writes, call by call", async (box) => {
  const [moved, added] = folders(box, "moved", "added");
  const { client } = await box.mcp([], { rules: true });
  const call = async (cwd, writable, name, args) => {
    const entries = writable.map((path) => ({ path: { type: "path", path }, access: "write" }));
    entries.push({ path: { type: "special", value: { kind: "root" } }, access: "read" });
    entries.push({ path: { type: "special", value: { kind: "slash_tmp" } }, access: "write" });
    const permissionProfile = { type: "managed", file_system: { type: "restricted", entries } };
    const _meta = { "codex/sandbox-state": { sandboxCwd: pathToFileURL(cwd).href, permissionProfile } };
    return (await client.callTool({ name, arguments: args, _meta })).content[0].text;
  };
  const outside = ["fs_write_text", { path: join(added, "new"), content: "x" }];
  assert.equal(await call(moved, [], ...READ), "1\tmoved");
  assert.match(await call(moved, [], ...WRITE), /read-only mode/);
  assert.deepEqual(fs.readdirSync(moved), ["name"]);
  assert.doesNotMatch(await call(moved, [moved, added], ...outside), /Error/);
  assert.match(await call(moved, [moved], ...outside), /outside the workspace/);
  assert.deepEqual([fs.readdirSync(box.dir), fs.existsSync(join(added, "new"))], [[], true]);
});

test("the file tools heed each entry of Codex's sandbox, and the most specific one decides", async (box) => {
  const names = ["a.txt", "out/a.txt", "out/kept/a.txt", "secret/key", "secret/open/a.txt", "deep/prod.env"];
  box.write({ ...Object.fromEntries(names.map((name) => [name, "needle"])), "../home/notes.txt": "x" });
  const access = { ".": "read", "out": "write", "out/kept": "read", "secret": "deny", "secret/open": "read" };
  const entries = [
    ...Object.entries(access).map(([name, access]) => ({
      path: { type: "path", path: box.path(name) },
      access,
    })),
    { path: { type: "glob_pattern", pattern: box.path("**/*.env") }, access: "deny" },
    { path: { type: "special", value: { kind: "minimal" } }, access: "read" },
  ];
  const permissionProfile = { type: "managed", file_system: { type: "restricted", entries } };
  const _meta = { "codex/sandbox-state": { sandboxCwd: pathToFileURL(box.dir).href, permissionProfile } };
  const { client } = await box.mcp([], { rules: true });
  const call = async (name, args) =>
    (await client.callTool({ name, arguments: args, _meta })).content[0].text;
  assert.match(await call("fs_read_text", { path: "secret/open/a.txt" }), /^1\tneedle/);
  for (const path of ["secret/key", "deep/prod.env", "../home/notes.txt"]) {
    assert.match(await call("fs_read_text", { path }), /blocked by policy: the client's sandbox/, path);
  }
  const found = await call("fs_search_text", { query: "needle" });
  assert.ok(found.includes("out/a.txt") && !/key|prod/.test(found), found);
  assert.doesNotMatch(await call("fs_write_text", { path: "out/new", content: "x" }), /Error/);
  for (const path of ["new", "out/kept/new"]) {
    assert.match(await call("fs_write_text", { path, content: "x" }), /keeps it read-only/, path);
  }
  assert.match(await call("fs_delete", { path: "out", recursive: true }), /keeps it read-only/);
  assert.deepEqual(fs.readdirSync(box.dir).sort(), ["a.txt", "deep", "out", "secret"]);
});

test("an undo restores .git and .codex, which Codex keeps read-only for every other tool", async (box) => {
  const git = repository(box, { "a.txt": "1", ".codex/config.toml": "" }, {
    "a.txt": "2",
    ".codex/config.toml": "x",
  });
  const entries = [
    { path: { type: "special", value: { kind: "root" } }, access: "read" },
    ...Object.entries({ ".": "write", ".git": "read", ".codex": "read" })
      .map(([name, access]) => ({ path: { type: "path", path: box.path(name) }, access })),
  ];
  const permissionProfile = { type: "managed", file_system: { type: "restricted", entries } };
  const _meta = { "codex/sandbox-state": { sandboxCwd: pathToFileURL(box.dir).href, permissionProfile } };
  const { client } = await box.mcp(["--sandbox", "off"]);
  const call = async (name, args) =>
    (await client.callTool({ name, arguments: args, _meta })).content[0].text;
  await call("proc_run", { command: "git reset --hard HEAD~1", reason: "test" });
  assert.doesNotMatch(await call("fs_undo", {}), /Error/);
  assert.deepEqual([git("log", "-1", "--format=%s"), git("status", "--short")], ["commit 2\n", ""]);
  assert.match(await call("fs_write_text", { path: ".codex/new", content: "x" }), /keeps it read-only/);
}, needsGit());

test("a running server takes up new restrictions and encodings, and nothing that loosens", async (box) => {
  box.write({ "a.java": new Uint8Array([0xd6, 0xd0]), "key.txt": "k", "../outside/a.txt": "" });
  const mcp = await box.mcp();
  const read = async (path) => (await mcp.call("fs_read_text", { path })).content[0].text;
  assert.match(await read("a.java"), /"encodings"/);
  box.write({ ".codextools.json": JSON.stringify({ encodings: { "*.java": "gbk" }, deny: ["key.txt"] }) });
  await eventually(async () => (await read("a.java")).includes("中"));
  assert.match(await read("key.txt"), /blocked by policy/);

  box.write({ ".codextools.json": "<<<<<<< HEAD" });
  await eventually(async () => /invalid_settings.*codextools\.json/.test(await read("a.java")));
  assert.match(await mcp.error("fs_undo"), /nothing to undo/);
  box.configure({ allow_dir: [join(box.root, "outside")] });
  fs.rmSync(box.path(".codextools.json"));
  await eventually(async () => (await read("a.java")).includes('"encodings"'));
  assert.match(await read("key.txt"), /blocked by policy/);
  assert.match(await mcp.error("fs_write_text", { path: "../outside/b.txt", content: "" }), /refused/);
});

test("a running server takes up a new settings file at the top of its repository", async (box) => {
  box.write({ ".git/HEAD": "", "app/key.txt": "k" });
  const mcp = await box.mcp([], { cwd: box.path("app") });
  await mcp.text("fs_read_text", { path: "key.txt" });
  box.write({ ".codextools.json": JSON.stringify({ deny: ["app/key.txt"] }) });
  await eventually(async () => (await mcp.call("fs_read_text", { path: "key.txt" })).isError);
});

test("a file that is denied while a background process runs stays out of its record", async (box) => {
  box.write({ "old.key": "before" });
  const mcp = await box.mcp(["--format", "json"]);
  const { process_id } = await mcp.json("proc_start", { command: SLEEP, reason: "test" });
  box.write({ ".codextools.json": JSON.stringify({ deny: ["*.key"] }) });
  box.write({ "old.key": "after", "new.key": "new", "a.txt": "a" });
  const { changed, change_id } = await mcp.json("proc_stop", { process_id });
  assert.deepEqual(changed.map(({ path }) => basename(path)).sort(), [".codextools.json", "a.txt"]);
  await mcp.json("fs_undo", { change_id, paths: ["a.txt"] });
  assert.deepEqual([box.exists("a.txt"), box.read("old.key"), box.read("new.key")], [false, "after", "new"]);
});
