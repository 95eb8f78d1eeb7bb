import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { parse as parseToml } from "smol-toml";
import { posixOnly } from "../../support/machine.js";
import { test } from "../../support/sandbox.js";

const VSCODE_USER = { darwin: "Library/Application Support", windows: "AppData/Roaming" }[Deno.build.os] ??
  ".config";
const FILES = {
  codex: [".codex/config.toml", ".codex/config.toml", "mcp_servers"],
  claude: [".mcp.json", ".claude.json", "mcpServers"],
  cursor: [".cursor/mcp.json", ".cursor/mcp.json", "mcpServers"],
  gemini: [".gemini/settings.json", ".gemini/settings.json", "mcpServers"],
  vscode: [".vscode/mcp.json", `${VSCODE_USER}/Code/User/mcp.json`, "servers"],
};
const PYTHON = { command: "python", args: ["-u", "-X", "utf8", "D:/python/CodexTools/server.py"] };

function servers(file, key) {
  return (file.endsWith(".toml") ? parseToml : JSON.parse)(fs.readFileSync(file, "utf8"))[key] ?? {};
}

for (const [client, [project, user, key]] of Object.entries(FILES)) {
  test(`install ${client} writes the project's file or the user's, and uninstalls without a trace`, async (box) => {
    for (const [file, flags] of [[box.path(project), []], [join(box.home, user), ["--user"]]]) {
      const added = await box.json(["install", client, ...flags]);
      assert.deepEqual([added.action, added.file], ["added", file]);
      assert.deepEqual(structuredClone(servers(file, key)), { CodexTools: added.entry });
      await box.json(["rules", "sync", "--client", client]);
      assert.equal((await box.json(["install", client, ...flags, "--uninstall"])).action, "removed");
      assert.deepEqual([fs.existsSync(file), fs.readdirSync(box.dir)], [false, []]);
    }
  });
}

test("the registered command starts the server, with the settings that install was given", async (box) => {
  box.write({ "secret.txt": "x" });
  await box.json([
    "install",
    "claude",
    "--tools",
    "fs",
    "--deny",
    "secret*",
    "--format",
    "json",
    "--no-rules",
  ]);
  const { command, args, env } = servers(box.path(".mcp.json"), "mcpServers").CodexTools;
  const client = new Client({ name: "test", version: "1" });
  box.defer(() => client.close());
  await client.connect(
    new StdioClientTransport({ command, args, cwd: box.dir, env: { ...box.env, ...env } }),
  );
  assert.equal(client.getServerVersion().name, "CodexTools");
  assert.ok((await client.listTools()).tools.every(({ name }) => name.startsWith("fs_")));
  const reply = await client.callTool({ name: "fs_stat", arguments: { path: "secret.txt" } });
  assert.match(JSON.stringify(JSON.parse(reply.content[0].text)), /deny rule/);
});

test("each client gets the timeouts and variables that it needs", async (box) => {
  const env = { XAUTHORITY: "/run/cookie", CODEXTOOLS_MAX_LEVEL: "L3" };
  const entry = async (...words) => (await box.json(["install", ...words, "--print"], { env })).entry;
  const codex = await entry("codex");
  assert.deepEqual([codex.startup_timeout_sec, codex.tool_timeout_sec], [60, 3600]);
  for (
    const name of [
      "DISPLAY",
      "XAUTHORITY",
      "SSH_CONNECTION",
      "PLAYWRIGHT_BROWSERS_PATH",
      "CODEXTOOLS_MAX_LEVEL",
    ]
  ) {
    assert.ok(codex.env_vars.includes(name), name);
  }
  const gemini = await entry("gemini");
  assert.deepEqual([gemini.timeout, gemini.env.XAUTHORITY], [3_600_000, "$XAUTHORITY"]);
  assert.equal((await entry("cursor")).env.CODEXTOOLS_WORKSPACE_ROOT, "${workspaceFolder}");
  assert.equal((await entry("vscode")).type, "stdio");
});

test("--print gives text to paste and writes nothing", async (box) => {
  const { code, stdout, stderr } = await box.cli(["install", "vscode", "--print", "--command", "codextools"]);
  assert.equal(code, 0);
  assert.deepEqual(JSON.parse(stdout), {
    servers: { CodexTools: { type: "stdio", command: "codextools", args: ["mcp"] } },
  });
  assert.match(stderr, /\.vscode.mcp\.json/);
  assert.deepEqual(fs.readdirSync(box.dir), []);
});

test("comments, a BOM, CRLF, trailing commas and a missing final newline all survive", async (box) => {
  const before =
    '\ufeff{\r\n\t// 我的\r\n\t"servers": {\r\n\t\t"a": { "command": "x" }, // first\r\n\t},\r\n}';
  box.write({ ".vscode/mcp.json": before });
  await box.json(["install", "vscode", "--command", "ct"]);
  const entry =
    '"CodexTools": {\r\n\t\t\t"type": "stdio",\r\n\t\t\t"command": "ct",\r\n\t\t\t"args": ["mcp"]\r\n\t\t},';
  assert.equal(box.read(".vscode/mcp.json"), before.replace("// first", `// first\r\n\t\t${entry}`));
  await box.json(["install", "vscode", "--uninstall"]);
  assert.equal(box.read(".vscode/mcp.json"), before);
});

test("the Python original's entry is replaced in place, keeping what the user set", async (box) => {
  const lines = (command, args) => [
    "# tools",
    "[mcp_servers.CodexTools]",
    `command = ${command} # the program`,
    `args = ${args}`,
    "enabled = true",
    "tool_timeout_sec = 90",
  ];
  const rest = "\n\n# next\n[tui]\ntheme = 'dark'\n";
  const python = [...lines('"python"', JSON.stringify(PYTHON.args)), "cwd = 'D:\\python\\CodexTools'"];
  box.write({ ".codex/config.toml": python.join("\n") + rest });
  assert.equal((await box.json(["install", "codex", "--command", "ct"])).action, "replaced");
  const after = box.read(".codex/config.toml").replace(/\n(env_vars|omit_tools_from) = .*/g, "");
  assert.equal(after, [...lines('"ct"', '["mcp"]'), "startup_timeout_sec = 60"].join("\n") + rest);
});

test("the original is found under another name, and other Python servers stay", async (box) => {
  const other = { command: "python", args: ["/srv/weather/server.py"] };
  box.write({
    ".mcp.json": JSON.stringify({ mcpServers: { files: { ...PYTHON, env: { A: "1" } }, other } }),
  });
  await box.json(["install", "claude", "--command", "ct"]);
  assert.deepEqual(servers(box.path(".mcp.json"), "mcpServers"), {
    other,
    CodexTools: { type: "stdio", command: "ct", args: ["mcp"], env: { A: "1" } },
  });
});

test("an entry for the original that would win over the new one is pointed out", async (box) => {
  const projects = { [box.dir]: { mcpServers: { CodexTools: PYTHON } } };
  fs.writeFileSync(join(box.home, ".claude.json"), JSON.stringify({ projects }));
  const { code, stderr } = await box.cli(["install", "claude"]);
  assert.equal(code, 0);
  assert.match(stderr, /still starts the Python server.*claude mcp remove CodexTools --scope local/);
});

test("installing again keeps the server's flags and does not write", async (box) => {
  const first = await box.json(["install", "gemini", "--user", "--max-level", "L1", "--allow-dir", "out"]);
  assert.deepEqual(first.entry.args.slice(-5), ["mcp", "--allow-dir", box.path("out"), "--max-level", "L1"]);
  const again = await box.json(["install", "gemini", "--user"]);
  assert.deepEqual([again.action, again.change_id, again.entry], ["unchanged", null, first.entry]);
  assert.equal((await box.json(["install", "cursor", "--uninstall"])).action, "absent");
  assert.deepEqual(fs.readdirSync(box.dir), []);
});

test("new flags replace the earlier ones, and a limit that goes is pointed out", async (box) => {
  const install = (...flags) => box.json(["install", "claude", "--command", "ct", ...flags]);
  await install("--max-level", "L1");
  assert.deepEqual((await install("--max-level", "L1", "--no-rules")).warnings, []);
  const { entry, warnings } = await install("--tools", "fs");
  assert.deepEqual(entry.args, ["mcp", "--tools", "fs"]);
  assert.match(warnings.join(), /were: --max-level L1 --no-rules$/);
});

test("the home folder is not taken for a project", async (box) => {
  const { code, stderr } = await box.cli(["install", "codex"], { cwd: box.home });
  assert.deepEqual([code, fs.readdirSync(box.home)], [2, []]);
  assert.match(stderr, /not a project's folder[^]*--user/);
  await box.json(["install", "codex", "--user"], { cwd: box.home });
  const { checks } = await box.json(["doctor"], { cwd: box.home });
  const { detail } = checks.find(({ name }) => name === "clients");
  assert.deepEqual(detail.match(/^Codex: .*\.toml/gm), [`Codex: ${join(box.home, ".codex/config.toml")}`]);
});

test("a private config that is a link stays private and a link", async (box) => {
  const [real, link] = [join(box.root, "dotfiles/config.toml"), join(box.root, "codex/config.toml")];
  for (const file of [real, link]) fs.mkdirSync(dirname(file));
  fs.writeFileSync(real, "", { mode: 0o600 });
  fs.symlinkSync(real, link);
  await box.json(["install", "codex", "--user"], { env: { CODEX_HOME: dirname(link) } });
  assert.ok(fs.lstatSync(link).isSymbolicLink());
  assert.equal(fs.statSync(real).mode & 0o777, 0o600);
  assert.deepEqual(Object.keys(servers(real, "mcp_servers")), ["CodexTools"]);
}, posixOnly("POSIX modes"));

test("a file that cannot be understood is left alone, and the cause is named", async (box) => {
  for (
    const [client, content, cause] of [
      ["claude", '{\n  "a": 1\n  "b": 2\n}', /not valid JSON: comma expected on line 3/],
      ["claude", "[]", /one object/],
      ["claude", '{"mcpServers": []}', /not a table of servers/],
      ["claude", Buffer.from("\ufeff{}", "utf16le"), /not UTF-8/],
      ["codex", 'a = 1\nb = "D:\\python"\n', /not valid TOML: .* on line 2/],
    ]
  ) {
    const [file] = FILES[client];
    box.write({ [file]: content });
    const { code, stderr } = await box.cli(["install", client]);
    assert.equal(code, 1);
    assert.match(stderr, cause);
    assert.deepEqual(box.read(file, null), Buffer.from(content));
  }
});

test("misuse is exit code 2, and writes nothing", async (box) => {
  for (
    const [words, cause] of [
      [[], /Name a client/],
      [["cluade"], /claude/],
      [["codex", "--print", "--uninstall"], /do not go together/],
      [["codex", "--tools", "files"], /names no tool/],
      [["codex", "--format", "xml"], /text, json/],
      [["codex", "--command", ""], /--command is empty/],
    ]
  ) {
    const { code, stderr } = await box.cli(["install", ...words]);
    assert.equal(code, 2);
    assert.match(stderr, cause);
  }
  assert.deepEqual(fs.readdirSync(box.dir), []);
});
