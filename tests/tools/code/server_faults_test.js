import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { findProgram, needs, posixOnly } from "../../support/machine.js";
import { eventually, isAlive, test } from "../../support/sandbox.js";
import { onDisk, spots } from "./server_support.js";

const FILES = { "a.toy": "let total\n", "b.toy": "total + total\n" };
const TOTAL = { path: "a.toy", line: 1, column: 5 };
const ON_CLI = ["a.toy", "total", "--line", "1"];
const JSON_FORMAT = ["--format", "json"];

/** A project of the language "toy". Returns what gives the ids of the servers that were started. */
function toyProject(box, behaviour = [], { entry, ...settings } = {}) {
  const command = ["node", join(import.meta.dirname, "scripted_server.mjs"), ...behaviour];
  box.configure({ ...settings, language_servers: { toy: { command, extensions: [".toy"], ...entry } } });
  box.write(FILES);
  return () => box.exists("starts") ? box.read("starts").trim().split("\n").map(Number) : [];
}

test("a crash is an error with the server's last words, and the next call starts it again", async (box) => {
  toyProject(box, ["crash"]);
  const { text, error } = await box.mcp();
  assert.match(await error("code_references", TOTAL), /ended with exit code 7.*\nout of memory/);
  const reply = await text("code_references", TOTAL);
  assert.match(
    reply,
    /^3 references to total in 2 files.*\na\.toy\n1:5: let total\nb\.toy\n1:1: total \+ total\n1:9: /,
  );
  assert.match(reply, /Warning: It is not known how .* says that it is ready/);
});

// Version 5 of the real one goes on like this when a signal has ended tsserver.
test("a compiler that dies behind its wrapper is an error, and the next call starts both again", async (box) => {
  toyProject(box, ["compiler-dies", "typescript-language-server"]);
  const { text, error } = await box.mcp();
  assert.match(await error("code_references", TOTAL), /has failed: .*SIGABRT.*starts it again/s);
  assert.match(await text("code_references", TOTAL), /^3 references/);
});

test("what a server writes is named, and a huge file is passed over or named", async (box) => {
  toyProject(box, ["write", "cache.db"]);
  box.write({ ".gitignore": "dist\n" });
  const { text } = await box.mcp();
  assert.match(
    await text("code_references", TOTAL),
    /Written into the project while .* ran: cache\.db, starts/,
  );
  const huge = "total\n".padEnd(17 << 20);
  box.write({ "dist/bundle.toy": huge });
  assert.doesNotMatch(await text("code_references", TOTAL), /Written|bundle/);
  box.write({ "lib/bundle.toy": huge });
  assert.match(await text("code_references", TOTAL), /Not reached.*: lib.bundle\.toy$/m);
  assert.match(await text("code_diagnostics", { all: true }), /1 file went unchecked \(lib.bundle\.toy\)/);
});

test("rustup's stand-in for a missing rust-analyzer counts as no server", async (box) => {
  const proxy = "#!/bin/sh\nexit 1\n";
  box.write({ "a.rs": "fn a() {}\n", "bin/rustup": proxy, "bin/rust-analyzer": proxy });
  fs.chmodSync(box.path("bin/rust-analyzer"), 0o755);
  const { error } = await box.mcp([], { env: { PATH: box.path("bin") } });
  assert.match(await error("code_references", { symbol: "a" }), /\(unavailable\).*rustup component add/s);
}, posixOnly("sh scripts"));

test("an edit does not wait for a server that is busy, and says so", async (box) => {
  const started = toyProject(box, ["index"]);
  const { text, error } = await box.mcp();
  const edit = (content) => text("fs_write_text", { path: "c.toy", content });
  assert.doesNotMatch(await edit("error\n"), /Warning/);
  assert.deepEqual(started(), []);
  // A server that has not yet said a word at the timeout is replaced, so a slow machine needs a longer one.
  let timeout_sec = 0.15;
  await eventually(async () =>
    /indexing/.test(await error("code_references", { ...TOTAL, timeout_sec: timeout_sec *= 2 }))
  );
  assert.match(await edit("error\nerror\n"), /check for new errors did not finish; code_diagnostics/);
});

test("a change in a language without a server is not taken for no change", async (box) => {
  const { text, error } = await box.mcp();
  await text("fs_write_text", { path: "Cart.cs", content: "class Cart {}\n" });
  assert.match(await error("code_diagnostics"), /No language server is known for \.cs files/);
});

test("a silent server is a timeout, and is replaced", async (box) => {
  const started = toyProject(box, ["hang"]);
  const { text, error } = await box.mcp();
  await text("code_diagnostics", { all: true });
  assert.match(
    await error("code_references", { ...TOTAL, timeout_sec: 0.5 }),
    /\(timeout\).*no answer in 0.5 s/,
  );
  assert.match(await text("code_references", TOTAL), /^3 references/);
  assert.deepEqual(started().map(isAlive), [false, true]);
});

test("a call waits for the index and reports progress, and a timeout does not lose that work", async (box) => {
  const started = toyProject(box, ["index"]);
  const { text, error, call } = await box.mcp();
  const cancel = new AbortController();
  const onprogress = ({ message }) => message.endsWith("indexing 1/2") && cancel.abort();
  await assert.rejects(call("code_references", TOTAL, { onprogress, signal: cancel.signal }), /abort/i);
  assert.match(
    await error("code_references", { ...TOTAL, timeout_sec: 0.3 }),
    /still at work: indexing 1\/2/,
  );
  const reply = text("code_references", TOTAL);
  box.write({ indexed: "" });
  assert.match(await reply, /^3 references/);
  assert.equal(started().length, 1);
});

// The real one does this once it has many open files to check.
test("pyright's progress, which may never end, is not waited for", async (box) => {
  toyProject(box, ["endless", "pyright-langserver"]);
  assert.match(await (await box.mcp()).text("code_references", TOTAL), /^3 references/);
});

for (
  const [behaviour, name, cause] of [
    ["garbage", "a program that does not speak the protocol", /does not speak the protocol/],
    ["stale", "an edit at the wrong place", /would replace text other than "total" in a\.toy/],
    ["race", "a file that changes meanwhile", /b\.toy changed while the language server was working/],
  ]
) {
  test(`${name} fails a rename, which then changes nothing`, async (box) => {
    toyProject(box, [behaviour]);
    assert.match(await (await box.mcp()).error("code_rename", { ...TOTAL, new_name: "sum" }), cause);
    assert.doesNotMatch(box.read("a.toy") + box.read("b.toy"), /sum/);
  });
}

test("a rename may also move a file, but never over another", async (box) => {
  toyProject(box, ["move"]);
  const { text, error } = await box.mcp();
  assert.match(
    await error("code_rename", { ...TOTAL, new_name: "b" }),
    /move a\.toy to b\.toy, which exists/,
  );
  assert.match(
    await text("code_rename", { ...TOTAL, new_name: "sum" }),
    /^a\.toy -> sum\.toy\nsum\.toy: 1\nb\.toy: 2$/m,
  );
  assert.deepEqual([box.read("sum.toy"), box.exists("a.toy")], ["let sum\n", false]);
  await text("fs_undo");
  assert.deepEqual([onDisk(box, FILES), box.exists("sum.toy")], [FILES, false]);
});

test("denied files appear in no result, and stop a rename that needs them", async (box) => {
  toyProject(box, [], { deny: ["b.toy", "*.env"], sandbox: "off" });
  box.write({ "b.toy": "total + other\nerror\n", "c.toy": "own\n", "secret.env": "own=1\n" });
  const { text, error } = await box.mcp();
  const replies = [
    await text("code_references", TOTAL),
    await error("code_rename", { ...TOTAL, new_name: "sum" }),
    await text("code_diagnostics", { all: true }),
    await text("code_rename", { path: "c.toy", line: 1, column: 1, new_name: "mine" }),
  ];
  assert.match(replies[0], /^1 reference .*References in denied files are left out/s);
  assert.match(replies[1], /\(refused\).*would have to edit a denied file/);
  assert.match(replies[2], /^0 errors and 0 warnings in 2 checked files/);
  assert.match(replies[3], /Nothing else holds "own"/);
  assert.doesNotMatch(replies.join(), /b\.toy|secret|other/);
  assert.equal(box.read("a.toy"), FILES["a.toy"]);
});

test("long lists come in pages that fit the budget and lose nothing", async (box) => {
  toyProject(box);
  box.write({ "b.toy": 'total "\\" 文字\nerror\n'.repeat(60) });
  const { text } = await box.mcp([...JSON_FORMAT, "--max-output", "5000"]);
  for (
    const [tool, args, key, count] of [["code_references", TOTAL, "references", 61], [
      "code_diagnostics",
      { all: true },
      "diagnostics",
      60,
    ]]
  ) {
    const seen = new Set();
    let pages = 0;
    for (let next = {}; next; pages++) {
      const page = JSON.parse(await text(tool, { ...args, ...next }));
      assert.equal(page.reply_cut, undefined);
      for (const spot of spots(box, page[key])) seen.add(spot);
      next = page.next;
    }
    assert.deepEqual([seen.size, pages > 1], [count, true]);
  }
});

test("CLI calls share one server through the host, and it ends with the host", async (box) => {
  const started = toyProject(box);
  box.defer(() => box.cli(["host", "stop"]));
  box.write({ "c.toy": "warning\ninformation\nerror\n" });
  assert.equal((await box.json(["code-references", ...ON_CLI])).count, 3);
  const { code, stdout } = await box.cli(["code-diagnostics", "c.toy", "--all"]);
  const expected =
    "1 error and 1 warning in 1 checked file\nc.toy:3:1: error: error here\nc.toy:1:1: warning: warning here\n";
  assert.deepEqual([code, stdout], [1, expected]);
  assert.equal((await box.cli(["code-diagnostics", "a.toy", "--all"])).code, 0);
  assert.match(
    (await box.cli(["fs-move", "a.toy", "d.toy", "--update-imports"])).stderr,
    /cannot update imports/,
  );
  assert.deepEqual(started().map(isAlive), [true]);
  await box.cli(["host", "stop"]);
  assert.deepEqual(started().map(isAlive), [false]);
});

test("a server ends when it is idle, and when the client leaves", async (box) => {
  const started = toyProject(box, [], { entry: { idle_sec: 0.1 } });
  await (await box.mcp()).text("code_references", TOTAL);
  await eventually(() => !isAlive(started()[0]), "the idle server to end");
  toyProject(box);
  const { text, client } = await box.mcp();
  await Promise.all([text("code_references", TOTAL), text("code_references", TOTAL)]);
  assert.deepEqual(started().map(isAlive), [false, true]);
  await client.close();
  await eventually(() => !isAlive(started()[1]), "the server to end with the client");
});

test("the sandbox binds a server, and one that was started without it is not reused", async (box) => {
  const outside = join(box.home, "written");
  const started = toyProject(box, ["write", outside]);
  box.defer(() => box.cli(["host", "stop"]));
  await box.json(["code-references", ...ON_CLI]);
  await eventually(() => fs.existsSync(outside));
  fs.rmSync(outside);
  assert.equal((await box.json(["code-references", ...ON_CLI, "--sandbox", "workspace"])).count, 3);
  assert.deepEqual([started().length, fs.existsSync(outside)], [2, false]);
}, needs({ bubblewrap: findProgram("bwrap") }));

test("no server is started above the allowed level, or against the user's rule", async (box) => {
  const started = toyProject(box, [], { deny_commands: ["node"] });
  const move = { source: "a.toy", destination: "c.toy" };
  assert.match(await (await box.mcp()).error("code_references", TOTAL), /\(refused\)/);
  toyProject(box);
  const { text, error } = await box.mcp(["--max-level", "L2"]);
  assert.match(await error("fs_move", { ...move, update_imports: true }), /\(refused\).*L3/);
  await text("fs_move", move);
  assert.deepEqual(started(), []);
});

test("without a server, the error names how to install one and what works without", async (box) => {
  box.write({ "a.py": "x = 1\n", "a.ts": "let x;\n", "a.txt": "x\n", "docs/a.md": "" });
  const { error } = await box.mcp([], { env: { PATH: box.home } });
  const at = (path) => ({ path, symbol: "x", line: 1 });
  assert.match(
    await error("code_references", at("a.py")),
    /\(unavailable\).*npm install --global pyright.*code_search/s,
  );
  assert.match(
    await error("code_rename", { ...at("a.ts"), new_name: "y" }),
    /--save-dev typescript\..*code_rewrite/s,
  );
  box.write({
    "old/node_modules/typescript/package.json": '{"version": "5.4.0"}',
    "old/tsconfig.json": "{}",
    "old/a.ts": "",
  });
  assert.match(await error("code_diagnostics", { paths: ["old"] }), /typescript-language-server.*proc_run/s);
  assert.match(await error("code_references", at("a.txt")), /No language server is known for \.txt files/);
  assert.match(await error("code_diagnostics", { paths: ["docs"] }), /docs holds no file of a language/);
  assert.match(
    await error("fs_move", { source: "a.py", destination: "b.py", update_imports: true }),
    /Nothing was moved/,
  );
});

test("a server in the project's virtual environment comes before one on PATH", async (box) => {
  const script = (words) => `#!/bin/sh\necho ${words} >&2\nexit 1\n`;
  box.write({
    "a.py": "",
    "bin/pyright-langserver": script("from PATH"),
    ".venv/bin/pyright-langserver": script("from venv"),
  });
  for (const folder of ["bin", ".venv/bin"]) fs.chmodSync(box.path(`${folder}/pyright-langserver`), 0o755);
  const { error } = await box.mcp([], { env: { PATH: `${box.path("bin")}:${box.env.PATH}` } });
  assert.match(await error("code_diagnostics", { all: true }), /from venv.*Install it anew/s);
  fs.rmSync(box.path(".venv"), { recursive: true });
  assert.match(await error("code_diagnostics", { all: true }), /from PATH/);
}, posixOnly("sh scripts"));

test("bad arguments and settings are explained before any server starts", async (box) => {
  const started = toyProject(box);
  const { error } = await box.mcp();
  for (
    const [tool, args, cause] of [
      ["code_references", { path: "a.toy" }, /Pass symbol, or line and column/],
      ["code_references", { ...TOTAL, path: "none.toy" }, /none\.toy does not exist/],
      ["code_references", { ...TOTAL, line: 9 }, /Line 9 of a\.toy does not exist/],
      [
        "code_references",
        { path: "b.toy", line: 1, column: 7 },
        /no name at column 7.*\nIt reads: total \+ total/,
      ],
      ["code_references", { ...TOTAL, symbol: "other" }, /has no "other" at column 5/],
      ["code_references", { path: "b.toy", line: 1, symbol: "total" }, /2 times, at columns 1, 9/],
      ["code_references", { path: "a.toy", symbol: "total" }, /pass it unqualified with its line/],
      ["code_rename", { ...TOTAL, new_name: "Cart.sum" }, /must be one name/],
      ["code_rename", { ...TOTAL, new_name: "total" }, /named total already/],
      ["code_diagnostics", { paths: ["none.toy"] }, /does not exist/],
      ["fs_move", { source: "a.toy", destination: "c.toy", copy: true, update_imports: true }, /not a copy/],
    ]
  ) assert.match(await error(tool, args), cause);
  for (
    const [toy, cause] of [
      [{ command: "toy" }, /language_servers\.toy needs a command and extensions/],
      [{ command: "toy", extensions: ["toy"] }, /language_servers\.toy\.extensions\.0 is not valid/],
      [{ command: "no-such-server --stdio", extensions: [".toy"] }, /"no-such-server" was not found/],
    ]
  ) {
    box.configure({ language_servers: { toy } });
    assert.match(await (await box.mcp()).error("code_references", TOTAL), cause);
  }
  assert.deepEqual([started(), onDisk(box, FILES)], [[], FILES]);
});
