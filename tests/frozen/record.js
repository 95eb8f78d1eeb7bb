// Wrote data/ from release 1.0.0. It is kept to show the method, and runs on that release alone.
import assert from "node:assert/strict";
import fs from "node:fs";
import { basename, join } from "node:path";
import { PROGRAM, ROOT, Sandbox } from "../support/sandbox.js";
import { connectAnswering } from "./answering.js";
import { generaliser, readTree } from "./archive.js";
import { shapeOf } from "./compare.js";
import { observe, SCENARIOS } from "./scenarios.js";
import { inParallel, listedTools, readCommand, readTool } from "./surface.js";

async function inSandbox(work) {
  const box = new Sandbox();
  try {
    return await work(box);
  } finally {
    await box.close();
  }
}

async function succeed(box, words) {
  const { code, stdout, stderr } = await box.cli(words);
  assert.equal(code, 0, stderr);
  return stdout;
}

async function tools(box) {
  const { client } = await box.mcp();
  const found = {};
  for (const name of await listedTools(client)) found[name] = await readTool(client, name);
  const withoutProse = (key, value) => key === "description" && typeof value === "string" ? undefined : value;
  return JSON.parse(JSON.stringify(found, withoutProse));
}

async function resources(box) {
  const { client } = await box.mcp();
  return {
    server: client.getServerVersion().name,
    resources: Object.fromEntries(
      (await client.listResources()).resources.map((each) => [each.uri, each.mimeType]),
    ),
    templates: (await client.listResourceTemplates()).resourceTemplates.map((each) => each.uriTemplate),
  };
}

async function commands(box) {
  const overview = (await succeed(box, ["--help"])).split("\nSettings:")[0];
  const names = [...overview.matchAll(/^ {2}([a-z][\w-]+) /gm)].map(([, name]) => name);
  const pages = await inParallel(names, (name) => readCommand(box, name));
  const shared = Object.entries(pages[0].flags).filter(([flag, kind]) =>
    pages.every(({ flags }) => flags[flag] === kind)
  );
  for (const { flags } of pages) for (const [flag] of shared) delete flags[flag];
  return {
    shared: Object.fromEntries(shared),
    commands: Object.fromEntries(names.map((name, index) => [name, pages[index]])),
  };
}

/** A picture to read by OCR, kept so that the tests need no font. */
async function word(box) {
  const shapes = [{ type: "text", x: 20, y: 15, text: "Welcome", font_size: 28, color: "black" }];
  const picture = { path: "word.png", width: 200, height: 60, background: "white", shapes };
  await succeed(box, ["img-draw", "--input", JSON.stringify(picture)]);
  return { base64: box.read("word.png", "base64") };
}

async function results() {
  const found = {};
  for (const name in SCENARIOS) {
    const seen = Object.entries(await inSandbox((box) => observe(name, box)));
    found[name] = Object.fromEntries(
      seen.sort(([a], [b]) => a < b ? -1 : 1).map((
        [label, { result, ...codes }],
      ) => [label, { ...codes, shape: result && shapeOf(result) }]),
    );
  }
  return found;
}

/** Makes `work` into an archive: these folders as it leaves them, beside what it returns. */
function archived(folders, work) {
  return async (box) => {
    const generalise = generaliser(box, Date.now(), { copy: ROOT });
    const expected = JSON.parse(generalise(JSON.stringify(await work(box))));
    return { ...expected, files: readTree(box, folders, generalise) };
  };
}

/** Makes the changes, and notes for each the tree that its undo must bring back. Newest first. */
async function makeChanges(box, calls) {
  const mcp = await box.mcp(["--format", "json"]);
  const undos = [];
  for (const [tool, args] of calls) {
    const tree = readTree(box, ["work"]);
    const { change_id } = await mcp.json(tool, args);
    if (tool === "fs_undo") undos.shift();
    else undos.unshift({ change_id, tree });
  }
  await mcp.client.close();
  return undos;
}

/** Kills a command at each of its changes to the disk in turn, until it leaves what `isWanted` looks for. */
async function interrupt(box, words, isWanted) {
  const program = [...PROGRAM.slice(0, -1), join(ROOT, "tests", "support", "faulty_main.js")];
  for (let step = 1;; step++) {
    const { signal } = await box.cli(words, { program, env: { FAULT: `kill ${step}` } });
    assert.equal(signal, "SIGKILL");
    if (isWanted()) return;
    await succeed(box, ["fs-history"]);
  }
}

const bytes = (text) => Uint8Array.from(text, (char) => char.charCodeAt(0));

async function history(box) {
  box.write({
    "crlf.txt": "\ufeffone\r\ntwo\nthree",
    "gbk.txt": bytes("\xd6\xd0\xce\xc4 one\r\n"),
    "log.txt": "first\n",
    "报告 1.txt": "数据\n",
    "old/binary": Uint8Array.from({ length: 256 }, (_, index) => index),
    "old/deep/empty.txt": "",
    ...Object.fromEntries([..."abcdefghi"].map((name) => [`src/${name}.txt`, `name ${name}\n`])),
  });
  fs.mkdirSync(box.path("old/hollow"));
  const first = readTree(box, ["work"]);
  await succeed(box, ["rules", "sync"]);
  const patch =
    "*** Begin Patch\n*** Add File: added.txt\n+new\n*** Update File: log.txt\n*** Move to: moved.txt\n" +
    "@@\n-first\n+1st\n*** Delete File: crlf.txt\n*** End Patch";
  const undos = await makeChanges(box, [
    ["fs_write_text", { path: "new/deep/file.txt", content: "new\n" }],
    ["fs_replace_text", { path: "crlf.txt", old: "two", new: "2" }],
    ["fs_replace_regex", { path: "gbk.txt", pattern: "中(.)", repl: "\\1", encoding: "gbk" }],
    ["fs_write_text", { path: "log.txt", content: "second\n", append: true }],
    ["fs_patch_lines", { path: "报告 1.txt", start_line: 1, content: "undone" }],
    ["fs_undo", {}],
    ["fs_replace_batch", { path: "src", old: "name", new: "title" }],
    ["fs_create", { path: "folder", kind: "dir" }],
    ["fs_copy_file", { source: "old/binary", destination: "copy" }],
    ["fs_move_file", { source: "报告 1.txt", destination: "copy", overwrite: true }],
    ["fs_move", { source: "old", destination: "folder/old" }],
    ["fs_apply_patch", { patch }],
    ["fs_delete", { path: "folder", recursive: true }],
  ]);
  const { changes } = await box.json(["fs-history", "--limit", "100"]);
  const recovered = readTree(box, ["work"]);
  await interrupt(box, ["fs-replace", "title", "torn", "src"], () => box.read("src/b.txt").includes("torn"));
  assert.match(box.read("src/i.txt"), /title/);
  return { changes, recovered, undos, rules: { change_id: changes.at(-1).change_id, tree: first } };
}

async function posixHistory(box) {
  box.write({
    "run.sh": "one\n",
    "tree/private": "mine\n",
    "shared": "both\n",
    "twin": "twins\n",
    "doomed/a": "a",
  });
  fs.chmodSync(box.path("tree/private"), 0o600);
  fs.chmodSync(box.path("tree"), 0o750);
  fs.symlinkSync("../run.sh", box.path("tree/link"));
  fs.symlinkSync("nowhere", box.path("dangling"));
  fs.linkSync(box.path("shared"), box.path("shared too"));
  fs.linkSync(box.path("twin"), box.path("twin too"));
  const undos = await makeChanges(box, [
    ["fs_apply_patch", { patch: "diff --git a/run.sh b/run.sh\nold mode 100644\nnew mode 100755\n" }],
    ["fs_replace_text", { path: "shared", old: "both", new: "in place" }],
    ["fs_move", { source: "tree", destination: "copy", copy: true }],
    ["fs_move", { source: "dangling", destination: "moved" }],
    ["fs_delete", { path: "twin too" }],
    ["fs_delete", { path: "tree", recursive: true }],
  ]);
  const { changes } = await box.json(["fs-history"]);
  const recovered = readTree(box, ["work"]);
  // This change is killed after its last step, so recovery completes it, and no undo brings the folder back.
  const isWhole = () =>
    !box.exists("doomed") && fs.readFileSync(join(box.state, "journal/pending"), "utf8").endsWith("..");
  await interrupt(box, ["fs-delete", "doomed", "--recursive", "--permanent"], isWhole);
  for (const tree of [recovered, ...undos.map((undo) => undo.tree)]) {
    delete tree["work/doomed"];
    delete tree["work/doomed/a"];
  }
  return { changes, recovered, undos };
}

async function audit(box) {
  const mcp = await box.mcp(["--deny-command", "deploy"]);
  await mcp.text("fs_write_text", { path: "报告.txt", content: "x" });
  await mcp.error("fs_replace_text", { path: "报告.txt", old: "absent" });
  await mcp.error("proc_run", { command: "deploy now", reason: 'say "go"' });
  await mcp.text("proc_run", { command: "no-such-program", reason: "试一试" });
  await succeed(box, ["fs-undo"]);
  return await box.json(["audit"]);
}

async function plan(box) {
  let action = "decline";
  const mcp = await connectAnswering(box, () => action);
  const proposed = "1. Rename\n2. 测试";
  await mcp.json("ui_plan_confirm", { plan_content: proposed });
  box.write({ [`${basename(box.dir)}-plan.md`]: "1. Test first\r\n" });
  action = "accept";
  const { plan, confirmed_at } = await mcp.json("ui_plan_confirm", { plan_content: proposed });
  return { proposed, plan, confirmed_at };
}

async function rules(box) {
  const [before, after] = ["\ufeff# 规则\r\n\r\nMine.\r\n\r\n", "\r\nAlso mine, with no final newline."];
  const names = { codex: "AGENTS.md", claude: "CLAUDE.md" };
  for (const [client, name] of Object.entries(names)) {
    box.write({ [name]: before });
    await succeed(box, ["rules", "sync", "--client", client]);
    fs.appendFileSync(box.path(name), after);
  }
  return { names, before, after: `\r\n${after}` };
}

async function clients(box) {
  const flags = ["--tools", "fs,proc", "--deny", "*.secret", "--max-level", "L2"];
  const other = '"other": { "command": "other-server" }';
  box.write({
    ".codex/config.toml": '# Mine\n[mcp_servers.other]\ncommand = "other-server"\n',
    ".mcp.json": `{ "mcpServers": { ${other} } }\n`,
    ".cursor/mcp.json": `{\r\n  "mcpServers": {\r\n    ${other}\r\n  }\r\n}\r\n`,
    ".gemini/settings.json": `{\n  // Mine\n  "mcpServers": {\n    ${other}\n  }\n}\n`,
    ".vscode/mcp.json": `{\n\t// Mine\n\t"servers": {\n\t\t${other},\n\t},\n}\n`,
  });
  const entries = [];
  for (const client of ["codex", "claude", "cursor", "gemini", "vscode"]) {
    // The place of VS Code's user file depends on the system.
    for (const scope of [["--command", "codextools"], ...client === "vscode" ? [] : [["--user"]]]) {
      const { file, entry } = await box.json(["install", client, ...scope, ...flags]);
      entries.push({ words: [client, ...scope], file, entry });
    }
  }
  return { entries };
}

/** The release reads settings but never writes them, so this file is made here and shown to be accepted. */
async function settings(box) {
  const values = {
    $schema: "schema.json",
    workspace: box.dir,
    allow_dir: [join(box.home, "extra")],
    deny: ["*.secret"],
    deny_commands: ["deploy now"],
    max_level: "L3",
    tools: ["fs", "proc", "ui_plan_confirm"],
    format: "json",
    max_output: 4000,
    no_rules: true,
    browser_path: join(box.home, "browser"),
    browser_arg: ["--lang=en"],
    ask: "client",
    allow_credentials: true,
    desktop_consent: true,
    host_idle_sec: 7,
    sites: {
      search: {
        wiki: {
          url: "https://wiki.example/",
          query_url: "https://wiki.example/?q={query}",
          input_selectors: ["#q"],
          result_selectors: ["li"],
          wall_selectors: ["#login"],
        },
      },
      ai: {
        deepseek: { submit_selectors: ["#go"], answer_selectors: [".answer"], busy_selectors: [".busy"] },
      },
    },
  };
  box.env.CODEXTOOLS_CONFIG = join(box.home, "config.json");
  fs.writeFileSync(box.env.CODEXTOOLS_CONFIG, JSON.stringify(values, null, 2));
  box.write({ ".codextools.json": JSON.stringify({ deny: ["local.txt"] }) });
  await succeed(box, ["fs-list"]);
  return { values };
}

const RECORDINGS = {
  tools,
  resources,
  commands,
  word,
  results,
  history: archived(["work", "state"], history),
  posix_history: archived(["work", "state"], posixHistory),
  audit: archived(["state"], audit),
  plan: archived(["work", "state"], plan),
  rules: archived(["work"], rules),
  clients: archived(["work", "home"], clients),
  settings: archived(["work", "home"], settings),
};

assert.equal((await inSandbox((box) => succeed(box, ["--version"]))).trim(), "codextools 1.0.0");
Deno.umask(0o022);
for (const name of Deno.args.length > 0 ? Deno.args : Object.keys(RECORDINGS)) {
  const text = JSON.stringify(await inSandbox(RECORDINGS[name]), null, 2);
  // An object that holds no other goes on one line, which `deno fmt` breaks again if it is too long.
  const compact = text.replace(/\{\n[^{}]*\}/g, (leaf) => leaf.replace(/\n */g, " "));
  fs.writeFileSync(join(import.meta.dirname, "data", `${name}.json`), compact);
}
