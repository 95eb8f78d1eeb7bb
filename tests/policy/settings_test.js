import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { posixOnly } from "../support/machine.js";
import { test } from "../support/sandbox.js";

const offered = async (mcp) => (await mcp.client.listTools()).tools.map(({ name }) => name);

test("flags beat variables, which beat the user's file, and denials add up", async (box) => {
  box.write({ a: "", b: "", c: "", d: "" });
  box.configure({ format: "json", deny: ["a"] });
  const list = async (flags, env) => (await box.cli(["fs-list", ...flags], { env })).stdout;
  assert.match(await list([]), /^\{/);
  assert.doesNotMatch(await list([], { CODEXTOOLS_FORMAT: "text" }), /^\{/);
  const { entries } = JSON.parse(
    await list(["--format", "json", "--deny", "c"], { CODEXTOOLS_FORMAT: "text", CODEXTOOLS_DENY: "b" }),
  );
  assert.deepEqual(entries.map(({ relative }) => relative), ["d"]);
});

test("a workspace's file can only tighten", async (box) => {
  const local = {
    max_level: "L4",
    tools: ["fs", "proc"],
    deny: ["a"],
    allow_dir: [box.root],
    format: "json",
    allow_credentials: true,
  };
  box.write({ a: "", ".codextools.json": JSON.stringify(local) });
  const mcp = await box.mcp(["--max-level", "L2", "--tools", "fs,ui"]);
  assert.ok((await offered(mcp)).every((name) => name.startsWith("fs_")));
  assert.match(await mcp.error("proc_run", { command: "git", reason: "r" }), /--max-level is L2/);
  assert.match(await mcp.error("ui_table", { columns: [], rows: [] }), /--tools leaves it out/);
  for (const path of ["a", "../b"]) {
    assert.match(await mcp.error("fs_write_text", { path, content: "" }), /^Error \(refused\)/);
  }
  assert.match(await mcp.error("fs_stat", { path: "~/.ssh" }), /credential store/);
});

test("a repository's file holds in its subfolders, and one outside a repository does not", async (box) => {
  const deny = ["private", "src/keys/**", "./top.txt", "/rooted"];
  const denied = ["private/deep/n", "src/keys/k", "top.txt", "rooted"];
  const allowed = ["src/top.txt", "src/src/keys/k"];
  const files = [...denied, ...allowed, "src/.git"].map((name) => [`r[1]/${name}`, ""]);
  box.write({
    ...Object.fromEntries(files),
    "r[1]/.git/HEAD": "",
    ".codextools.json": '{"deny": "top.txt"}',
  });
  box.write({ "r[1]/.codextools.json": JSON.stringify({ deny }) });
  for (const folder of ["src", "private/deep"]) {
    const mcp = await box.mcp([], { cwd: box.path(`r[1]/${folder}`) });
    for (const name of denied) {
      assert.match(await mcp.error("fs_read_text", { path: box.path(`r[1]/${name}`) }), /deny rule/);
    }
    for (const name of allowed) await mcp.text("fs_read_text", { path: box.path(`r[1]/${name}`) });
  }
  assert.equal((await box.cli(["fs-read", "keys/k"], { cwd: box.path("r[1]/src") })).code, 3);
});

test("a settings file is read as editors save it, and a broken one names its fault", async (box) => {
  const stat = (content) => (fs.writeFileSync(box.configFile, content), box.cli(["fs-stat", "密"]));
  assert.equal((await stat('\ufeff{\r\n  "deny": "密"\r\n}')).code, 3);
  assert.equal((await stat("")).code, (await stat("{}")).code);
  const faults = [
    ['{"denny": []}', /unknown setting "denny".*Did you mean deny/s],
    ["{,}", /not valid JSON/],
    ['{"max_level": "L9"}', /one of L1/],
    ['{"encodings": {"*.c": 936}}', /from glob to encoding/],
  ];
  for (const [content, message] of faults) {
    const { code, stderr } = await stat(content);
    assert.equal(code, 2);
    assert.match(stderr, message);
  }
});

test("the workspace is the first of the flag, the greeting, roots, two variables and the start folder", async (box) => {
  const names = ["flag", "greeting 中", "roots", "variable", "claude"];
  const [flag, greeting, roots, variable, claude] = names.map((name) => join(box.root, name));
  for (const name of names) fs.mkdirSync(join(box.root, name));
  const uri = (path) => new URL(`file://${path}`).href;
  const env = { CODEXTOOLS_WORKSPACE_ROOT: variable, CLAUDE_PROJECT_DIR: claude };
  const withRoots = (extra) => ({
    env,
    capabilities: { roots: {} },
    prepare(client) {
      client.fallbackRequestHandler = () => ({ roots: [{ uri: uri(roots) }] });
      const request = client.request.bind(client);
      client.request = (message, ...rest) =>
        request(
          message.method === "initialize" ? { ...message, params: { ...message.params, ...extra } } : message,
          ...rest,
        );
    },
  });
  const cases = [
    [flag, ["--workspace", flag], withRoots({ rootUri: uri(greeting) })],
    [greeting, [], withRoots({ rootUri: uri(greeting) })],
    [greeting, [], withRoots({ workspaceFolders: [{ uri: uri(greeting) }] })],
    [roots, [], withRoots({ rootUri: "file:///not/on/this/machine" })],
    [variable, [], { env }],
    [claude, [], { env: { CLAUDE_PROJECT_DIR: claude } }],
    [box.dir, [], {}],
  ];
  for (const [expected, flags, options] of cases) {
    const mcp = await box.mcp(["--format", "json", ...flags], options);
    assert.equal((await mcp.json("fs_stat", { path: "." })).path, expected);
    await mcp.client.close();
  }
});

test("--max-level L1 offers only what changes nothing, and a mistyped --tools is an error", async (box) => {
  const { tools } = await (await box.mcp(["--max-level", "l1"])).client.listTools();
  assert.ok(tools.length > 5 && tools.every(({ annotations }) => annotations.readOnlyHint));
  const { code, stderr } = await box.cli(["mcp", "--tools", "fs,prok"]);
  assert.deepEqual([code, /"prok", which names no tool/.test(stderr)], [2, true]);
});

test("a pipe in the place of a settings file is named, not waited for", async (box) => {
  execFileSync("mkfifo", [box.path(".codextools.json")]);
  assert.match((await box.cli(["fs-list"])).stderr, /\.codextools\.json: it is a pipe/);
}, posixOnly("named pipes in a folder"));

test("only the user's own settings permit a shell", async (box) => {
  box.write({ ".codextools.json": '{"allow_shell": true}' });
  const words = ["proc-run", "--reason", "test", "--shell", "--", "echo one> a && echo two>> a"];
  assert.match((await box.cli(words)).stderr, /blocked by policy.*allow_shell/s);
  box.configure({ allow_shell: true });
  assert.equal((await box.cli(words)).code, 0);
  assert.match(box.read("a"), /^one\s+two\s+$/);
});
