import assert from "node:assert/strict";
import fs from "node:fs";
import { maskingSink } from "../../../tools/_engines/process/masking.ts";
import { IS_WINDOWS } from "../../support/machine.js";
import { test } from "../../support/sandbox.js";
import { withIo } from "./programs.js";

const reason = "test";
const env = { DEPLOY_TOKEN: "made-up-密钥-1234", PLAIN: "kept-as-it-is" };

test("an inherited secret reaches no reply, log or screen, and the command still gets it", async (box) => {
  const mcp = await box.mcp([], { env });
  const command = withIo(`const { DEPLOY_TOKEN: token, PLAIN } = Deno.env.toObject();
    print(token + " " + token.length + " " + PLAIN + " token=source123\\n"); print(token, Deno.stderr);`);
  const replies = [
    await mcp.text("proc_run", { command, reason }),
    await mcp.text("proc_start", { command, reason, wait_for: "never" }),
    Object.values(await box.cli(["proc-run", "--reason", reason, "--", ...command], { env })).join(" "),
    fs.readFileSync(
      (await mcp.text("proc_run", { command, reason, tail: 1 })).match(/text: (.+\.txt)/)[1],
      "utf8",
    ),
  ];
  if (!IS_WINDOWS) {
    await mcp.text("proc_start", { command, reason, wait_for: "never", tty: true, process_id: "tty" });
    replies.push(await mcp.text("proc_read", { process_id: "tty", screen: true }));
  }
  for (const reply of replies) {
    assert.match(reply, /\*\*\* 15 kept-as-it-is token=source123/);
    assert.doesNotMatch(reply, /made-up/);
  }
});

Deno.test("wherever output is cut into chunks, at most three bytes of a secret show, and nothing else changes", async () => {
  const secrets = { A_TOKEN: "abcabcd1", B_TOKEN: "abcabcd1-longer" };
  const text = "ab abcab\xff abcabcabcd1 abcabcd1-longer abcabcd1-lo abcabcd1";
  const bytes = Uint8Array.from(text, (letter) => letter.charCodeAt(0));
  for (let first = 0; first <= bytes.length; first++) {
    for (let second = first; second <= bytes.length; second++) {
      let shown = "";
      const { sink, flush } = await maskingSink(
        (_, chunk) => void (shown += String.fromCharCode(...chunk)),
        secrets,
      );
      for (const ends of [[0, first], [first, second], [second]]) {
        await sink("stdout", bytes.subarray(...ends));
      }
      await flush();
      assert.match(
        shown,
        /^ab abcab\xff abc(abc|ab|a)?\*{3} (abc|ab|a)?\*{3} (abc|ab|a)?\*{3}-lo (abc|ab|a)?\*{3}$/,
      );
    }
  }
});

test("a password in an inherited address, and a well-known token under any name, are masked", async (box) => {
  const env = {
    DATABASE_URL: "postgres://app:made@up-1234@db.invalid/app",
    GH: `ghp_${"madeup".repeat(6)}`,
    LOCAL_URL: "postgres://shopdb:shopdb@db.invalid/shopdb",
  };
  const command = withIo(`const { DATABASE_URL, GH, LOCAL_URL } = Deno.env.toObject();
    print([DATABASE_URL, GH, LOCAL_URL, "password: made@up-1234"].join(" "));`);
  const reply = await (await box.mcp([], { env })).text("proc_run", { command, reason });
  assert.ok(reply.includes(`postgres://app:***@db.invalid/app *** ${env.LOCAL_URL} password: ***`), reply);
});
