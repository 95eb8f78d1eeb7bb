import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { appendEntry, FILE_BYTES, readEntries } from "../../commands/audit/log_file.ts";
import { harmlessCommand, harmlessUrl } from "../../policy/harmless.ts";
import { IS_WINDOWS } from "../support/machine.js";
import { test } from "../support/sandbox.js";
import { exiting, printing } from "../tools/proc/programs.js";

const reason = "test";

test("calls above L1 are logged from both entrances, refusals included", async (box) => {
  const mcp = await box.mcp(["--deny-command", "git push"]);
  await mcp.text("fs_stat", { path: "." });
  await mcp.text("fs_write_text", { path: "a.txt", content: "x" });
  await mcp.error("fs_write_text", { path: join(box.home, "b.txt"), content: "x" });
  await mcp.error("proc_run", { command: "git push", reason: "publish\n\x1b[2Jforged" });
  await mcp.text("proc_run", { command: exiting(1), reason });
  await box.cli(["proc-run", "--max-level", "L2", "--reason", reason, "--", "git", "status"], {
    cwd: box.home,
  });
  const { entries } = await box.json(["audit"]);
  assert.deepEqual(
    entries.map((entry) => [entry.entrance, entry.tool, entry.target, entry.outcome, entry.detail]),
    [
      ["mcp", "fs_write_text", [box.path("a.txt")], "ok", undefined],
      ["mcp", "fs_write_text", [join(box.home, "b.txt")], "refused", "it is outside the workspace"],
      ["mcp", "proc_run", ["git push"], "refused", 'it matches the deny rule "git push"'],
      ["mcp", "proc_run", [entries[3].target[0]], "failed", "exit 1"],
      ["cli", "proc_run", ["git status"], "refused", "it is L3, and --max-level is L2"],
    ],
  );
  assert.match(entries[3].target[0], / eval --no-config /);
  assert.ok(entries[0].change_id && Date.parse(entries[0].time) <= Date.now());
  const { stdout } = await box.cli(["audit", "--here", "--outcome", "refused", "--limit", "1"]);
  assert.match(
    stdout,
    /^.*work\n {2}\S+Z mcp refused proc_run {2}git push .* reason: publish\\x0a\\x1b\[2Jforged\n$/,
  );
  if (!IS_WINDOWS) assert.equal(fs.statSync(join(box.state, "audit.jsonl")).mode & 0o077, 0);
  assert.equal((await box.cli(["audit", "--limit", "many"])).code, 2);
});

test("contents, typed text and environment values never reach the log", async (box) => {
  const mcp = await box.mcp();
  const secret = "hunter2";
  const calls = [
    ["fs_write_text", { path: "a.txt", content: `${secret} line` }],
    ["fs_replace_text", { path: "a.txt", old: `${secret} lime`, new: secret }],
    ["fs_write_text", { path: "a.txt", content: [secret] }],
    ["proc_run", { command: ["printenv", "KEY", secret], env: { KEY: secret }, reason }],
    ["proc_run", { command: `env KEY=${secret} true`, reason }],
    ["proc_run", { command: `echo ${secret} > a.txt`, reason }],
    ["proc_run", { command: ["sh", "-c", `printf ${secret}`], reason }],
    ["proc_run_batch", { commands: JSON.stringify([{ command: "true", env: { KEY: secret } }]), reason }],
    ["proc_run", { command: "true", env: { KEY: secret }, reason: `log in with ${secret}` }],
    ["proc_run", { command: "true", reason: "log in with KEY=ghp_hunter2hunter2hunter2" }],
    ["proc_run", { command: "true", reason: `log in with password=${secret}` }],
    ["proc_start", { command: "wc -c", process_id: "count", reason }],
    ["proc_write", { process_id: "count", text: secret }],
  ];
  for (const [tool, args] of calls) await mcp.call(tool, args);
  assert.equal(readEntries(box.state).length, calls.length);
  assert.doesNotMatch(fs.readFileSync(join(box.state, "audit.jsonl"), "utf8"), /hunter/);
});

Deno.test("commands and URLs keep only what is known to be harmless", () => {
  const commands = [
    ["npm run build -- --watch src/a.ts", "npm run build -- --watch src/a.ts"],
    ["tool --password x --token=y -v", "tool --password *** --token=*** -v"],
    ["git clone https://me:pw@example.test/a.git?k=v", "git clone https://example.test/a.git"],
    ["redis-cli -a hunter ping", "redis-cli -a ***"],
    ["ldapsearch -x -w hunter", "ldapsearch -x -w ***"],
    ["gh secret set NAME -b hunter", "gh secret set *** -b ***"],
    ["cargo login hunter", "cargo login ***"],
    ["pytest tests/unit --dsn hunter", "pytest tests/unit --dsn ***"],
    ["npm run deploy hunter", "npm run deploy ***"],
    ["KEY=hunter python3 tools/up.py hunter > out.log", "KEY=*** python3 tools/up.py *** > out.log"],
    ["cd src && rm -rf old 数据; echo hunter | tee a", "cd src && rm -rf old 数据 ; echo *** | tee a"],
    ["cat <<END\nhunter\nEND", "cat ***"],
    ["git commit -m 'two words", "git commit -m ***"],
    ["gh auth ghp_abcdef", "gh auth ***"],
    ["mysql -uroot -phunter2 shop", "mysql -u*** -p*** ***"],
    [["C:\\@deno\\deno.exe"], "C:\\@deno\\deno.exe"],
    ["env sed s/a/b/ file", "env sed ***"],
    ["docker login -p hunter2 hub", "docker login -p ***"],
    ["curl -uadmin:hunter2 host", "curl -u*** ***"],
    ["git clone https://me:hun/ter2@example.test/a.git", "git clone https://***@example.test/a.git"],
    ["git clone me:hun/ter2@example.test/a.git", "git clone ***"],
    ["curl http://host:4873/@scope/a", "curl http://host:4873/@scope/a"],
    [`curl https://chat.test/hooks/T01/${"Qx".repeat(11)}Z9`, "curl https://chat.test/hooks/T01/***"],
    ["curl https://chat.test/hook/0b9f6c1e-52aa-4f0d-9c3e-7d1a20c4e8b5", "curl https://chat.test/hook/***"],
    [`curl https://chat.test/bot123:${"aB3-".repeat(8)}/send`, "curl https://chat.test/***/send"],
    ["curl https://a.test/ten-ways-to-test-in-2024/getElementsByTagName.html"],
    ["aws configure set aws_secret_access_key hunter2", "aws configure set ***"],
    [`up ASIA${"Q".repeat(16)} AIza${"q-".repeat(17)} LTAI${"q".repeat(20)}`, "up ***"],
    [`up ${"aB3/".repeat(10)} ${"0f".repeat(16)}`, "up ***"],
    [`git reset --hard ${"0f".repeat(20)} src/components/Button2/index.tsx`],
    [["C:\\Program Files\\node.exe", "-e", "f(1)"], "C:\\Program Files\\node.exe -e ***"],
  ];
  for (const [command, kept = command] of commands) assert.equal(harmlessCommand(command), kept);
  assert.equal(harmlessUrl("http://me:p@ss@example.test/a#token=1"), "http://example.test/a");
  assert.equal(harmlessUrl("data:text/html,<p>private"), "data:***");
});

test("the log is bounded, keeps the latest and survives a torn line", (box) => {
  for (let count = 0; count < 700; count++) {
    if (count === 690) fs.appendFileSync(join(box.state, "audit.jsonl"), '{"version":1,"cou');
    appendEntry(box.state, { count, target: ["x".repeat(10_000)] });
  }
  const sizes = fs.readdirSync(box.state).map((name) => fs.statSync(join(box.state, name)).size);
  assert.ok(sizes.reduce((sum, size) => sum + size) < 2 * FILE_BYTES + 20_000);
  const counts = readEntries(box.state).map((entry) => entry.count);
  assert.ok(counts.length > 200);
  assert.deepEqual(counts, counts.map((_, at) => 700 - counts.length + at));
});

test("a log that cannot be written does not fail the call", async (box) => {
  fs.mkdirSync(join(box.state, "audit.jsonl"), { recursive: true });
  const { code, stdout } = await box.cli(["proc-run", "--reason", reason, "--", ...printing("ok")]);
  assert.deepEqual([code, stdout], [0, "ok"]);
});
