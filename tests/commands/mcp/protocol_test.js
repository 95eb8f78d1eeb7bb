import assert from "node:assert/strict";
import fs from "node:fs";
import { posixOnly } from "../../support/machine.js";
import { eventually, test } from "../../support/sandbox.js";

const request = (id, method, params) => JSON.stringify({ jsonrpc: "2.0", id, method, params });
const HELLO = request(0, "initialize", {
  protocolVersion: "2025-06-18",
  capabilities: {},
  clientInfo: { name: "raw", version: "1" },
});
const call = (id, name, args) => request(id, "tools/call", { name, arguments: args });
const messages = (stdout) => stdout.trimEnd().split("\n").map((line) => JSON.parse(line));

test("the server names itself, and its instructions are two short lines", async (box) => {
  const { client } = await box.mcp();
  assert.equal(client.getServerVersion().name, "CodexTools");
  assert.ok(/^.{40,100}\n.{40,100}$/.test(client.getInstructions()));
  assert.deepEqual(await client.listPrompts(), { prompts: [] });
});

test("a malformed line gets an error, and the lines after it their answers", async (box) => {
  box.write({ f: "中\n" });
  const lines = [
    `\ufeff${HELLO}`,
    "",
    "{not json",
    "[]",
    "7",
    '{"id":1,"method":"ping"}',
    request(2, "no/such"),
    request(3, "tools/call", {}),
    call(4, "fs_reed_text", {}),
    call(5, "fs_read_text", { path: "f" }),
  ];
  const { code, stdout, stderr } = await box.cli(["mcp", "--no-rules"], { stdin: lines.join("\r\n") });
  const replies = messages(stdout);
  const byId = (id) => replies.find((reply) => reply.id === id);
  assert.deepEqual([code, stderr, byId(0).result.protocolVersion], [0, "", "2025-06-18"]);
  assert.deepEqual(replies.filter(({ id }) => id === null).map(({ error }) => error.code), [
    -32700,
    -32600,
    -32600,
  ]);
  assert.deepEqual([1, 2, 3].map((id) => byId(id).error.code), [-32600, -32601, -32602]);
  assert.match(byId(4).result.content[0].text, /unknown tool: fs_reed_text\nDid you mean fs_read_text/);
  assert.deepEqual(byId(5).result, { content: [{ type: "text", text: "1\t中" }] });
});

for (const ending of ["EOF", "SIGTERM"]) {
  test(`${ending} ends the server only once the write under way is whole`, async (box) => {
    const names = Array.from({ length: 1500 }, (_, index) => `f${index}`);
    box.write(Object.fromEntries(names.map((name) => [name, "old"])));
    const { child, output, done } = box.start(["mcp", "--no-rules"]);
    const params = {
      name: "fs_replace_batch",
      arguments: { old: "old", new: "new" },
      _meta: { progressToken: "p" },
    };
    child.stdin.write(`${HELLO}\n${request(1, "tools/call", params)}\n`);
    await eventually(() =>
      output.stdout.includes("writing") || fs.readdirSync(box.dir).length > names.length
    );
    if (ending === "EOF") child.stdin.end();
    else Deno.kill(child.pid, "SIGTERM");
    const { code, stdout } = await done;
    assert.equal(code, 0);
    assert.deepEqual(new Set(fs.readdirSync(box.dir).map((name) => box.read(name))), new Set(["new"]));
    const progress = messages(stdout).flatMap(({ params }) => params?.progress ?? []);
    assert.ok(
      progress.length > 0 && progress.every((value, index) => index === 0 || value > progress[index - 1]),
    );
  }, ending === "EOF" ? {} : posixOnly("signals"));
}

test("calls run side by side, and a cancelled one changes nothing", async (box) => {
  const text = `${"a".repeat(60)}b`;
  box.write({ f: text });
  const mcp = await box.mcp();
  const cancel = new AbortController();
  const stuck = mcp.call("fs_replace_regex", { path: "f", pattern: "(a+)+$|b" }, { signal: cancel.signal });
  assert.equal(await mcp.text("fs_read_text", { path: "f" }), `1\t${text}`);
  cancel.abort();
  await assert.rejects(stuck);
  assert.match(await mcp.text("fs_history"), /No changes/);
});
