import assert from "node:assert/strict";
import { createCanvas } from "@napi-rs/canvas";
import { test } from "../support/sandbox.js";
import { CLAUDE, CODEX, commitAll, converse, EVERY_CLIENT, install } from "./support/clients.js";

const EVERYDAY = [
  "code_outline",
  "code_read",
  "fs_apply_patch",
  "fs_read_text",
  "fs_replace_text",
  "fs_search_text",
  "fs_undo",
  "proc_run",
];
const run = (...command) => ({ tool: "proc_run", args: { command, reason: "check the edit" } });

for (const [title, client] of Object.entries(EVERY_CLIENT)) {
  test(`${title}: a search, an edit, a command, a picture and an undo reach the model`, async (box) => {
    const source = 'console.log("old 名字");\r\n';
    box.write({ "src/app.js": source, "dot.png": createCanvas(64, 48).toBuffer("image/png") });
    commitAll(box);
    await install(box, client);
    const { texts, results } = await converse(box, client, [
      { tool: "fs_search_text", args: { query: "名字" } },
      { tool: "fs_replace_text", args: { path: "src/app.js", old: "old", new: "new" } },
      run("node", "src/app.js"),
      { tool: "img_read", args: { path: "dot.png" } },
      { tool: "fs_undo", args: {} },
      { tool: "fs_read_text", args: { path: "src/app.js" } },
    ]);
    assert.match(texts[0], /src\/app\.js[^]*old 名字/);
    assert.match(texts[1], /src\/app\.js/);
    assert.match(texts[2], /new 名字/);
    assert.deepEqual(results.map(({ pictures }) => pictures), [0, 0, 0, 1, 0, 0]);
    assert.match(texts[4], /src\/app\.js/);
    assert.match(texts[5], /1\tconsole\.log\("old 名字"\);/);
    assert.equal(box.read("src/app.js"), source);
  });

  test(`${title}: with the user's entry, commands get toolchain, proxy and SSH variables`, async (box) => {
    const env = {
      JAVA_HOME: box.path("jdk"),
      VIRTUAL_ENV: box.path("venv"),
      SSH_AUTH_SOCK: box.path("no-agent"),
      PIP_CERT: box.path("ca.pem"),
      // No request is made over HTTPS, so nothing connects to it.
      HTTPS_PROXY: "http://me:made-up@proxy.invalid",
      NO_PROXY: "127.0.0.1",
    };
    // In base 64, as the proxy's password would be masked in the reply.
    const lines = Object.keys(env).map((name) => `console.log("<" + btoa(process.env.${name}) + ">");`);
    box.write({ "show.js": lines.join("\n") });
    await install(box, client, ["--unattended", "--user"], { env });
    const { texts: [text] } = await converse(box, client, [run("node", "show.js")], { env });
    assert.deepEqual(Object.values(env).filter((value) => !text.includes(`<${btoa(value)}>`)), [], text);
  });
}

test("with nobody there, Claude Code confirms no plan", async (box) => {
  await install(box, CLAUDE, ["--unattended", "--ask", "client", "--no-rules"]);
  const { texts } = await converse(box, CLAUDE, [{ tool: "ui_plan_confirm", args: { plan_content: "Go." } }]);
  assert.match(texts[0], /Not confirmed[^]*not the user's answer/);
  assert.equal(box.exists("work-plan.md"), false);
});

test("Claude Code is given the everyday tools at the start, and the others on demand", async (box) => {
  await install(box, CLAUDE);
  // It defers tools only for its own service, unless it is told to.
  const { tools } = await converse(box, CLAUDE, [], { env: { ENABLE_TOOL_SEARCH: "true" } });
  const atHand = tools.filter(({ name, defer_loading }) => name.startsWith("mcp__") && !defer_loading);
  assert.deepEqual(atHand.map(({ name }) => name.replace("mcp__CodexTools__", "")).sort(), EVERYDAY);
});

test("Codex is given the everyday tools at the start", async (box) => {
  await install(box, CODEX);
  const { tools } = await converse(box, CODEX, []);
  const names = tools.find(({ name }) => name === "mcp__CodexTools").tools.map(({ name }) => name);
  assert.deepEqual(EVERYDAY.filter((name) => !names.includes(name)), []);
});
