import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { startModel } from "./mock_model.js";
import { installClients } from "./versions.js";

assert.deepEqual(
  Deno.networkInterfaces().filter(({ name }) => name !== "lo"),
  [],
  'Real clients run only where they can reach nothing but loopback. Use "npm run test:clients".',
);

const MODULES = join(installClients(), "node_modules");
const KEY = "made-up-key";
const PROMPT = "Do the task.";
/** It only keeps a failure from hanging. */
const PATIENCE_MS = 240_000;

function writeInHome(box, name, text) {
  fs.mkdirSync(dirname(join(box.home, name)), { recursive: true });
  fs.writeFileSync(join(box.home, name), text);
}

/** Makes the workspace a git repository with one commit, as the clients look for a project's top by git. */
export function commitAll(box) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"];
  for (const words of [["init", "-q"], ["add", "-A"], ["commit", "-q", "--allow-empty", "-m", "Start"]]) {
    execFileSync("git", [...identity, ...words], { cwd: box.dir, env: box.env });
  }
}

function codex(model) {
  return {
    name: "codex",
    prepare(box) {
      const config = [
        "check_for_update_on_startup = false",
        "analytics.enabled = false",
        "feedback.enabled = false",
        `projects.${JSON.stringify(box.dir)}.trust_level = "trusted"`,
      ];
      writeInHome(box, ".codex/config.toml", `${config.join("\n")}\n`);
    },
    launch: (url, flags) => ({
      program: ["node", join(MODULES, "@openai/codex/bin/codex.js")],
      args: [
        "exec",
        "--skip-git-repo-check",
        `--model=${model}`,
        "--config=model_provider=mock",
        `--config=model_providers.mock={ name = "mock", base_url = "${url}/v1", env_key = "MOCK_KEY" }`,
        // Otherwise Codex goes on without a server that a busy machine starts late.
        "--config=mcp_servers.CodexTools.required=true",
        ...flags.some((flag) => flag.startsWith("--sandbox")) ? [] : ["--sandbox=workspace-write"],
        ...flags,
        PROMPT,
      ],
      env: { MOCK_KEY: KEY },
    }),
  };
}

export const CODEX = codex("gpt-5.5");

/** Here the model calls tools from JavaScript, and sees only what its script passes on. */
export const CODEX_CODE_MODE = {
  ...codex("gpt-6.2-sol"),
  spell: ({ tool, args }) => ({
    script: `const { content } = await tools.mcp__CodexTools__${tool}(${JSON.stringify(args)});
      for (const block of content) block.type === "image" ? image(block) : text(block.text);`,
  }),
};

export const CLAUDE = {
  name: "claude",
  prepare() {},
  launch: (url, flags) => ({
    program: [
      join(
        MODULES,
        `@anthropic-ai/claude-code-linux-${Deno.build.arch === "x86_64" ? "x64" : "arm64"}/claude`,
      ),
    ],
    args: ["--print", PROMPT, ...flags],
    env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
  }),
};

export const GEMINI = {
  name: "gemini",
  prepare(box) {
    const settings = {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    };
    writeInHome(box, ".gemini/settings.json", JSON.stringify(settings));
    writeInHome(box, ".gemini/trustedFolders.json", JSON.stringify({ [box.dir]: "TRUST_FOLDER" }));
  },
  launch: (url, flags) => ({
    program: ["node", join(MODULES, "@google/gemini-cli/bundle/gemini.js")],
    args: ["--model=gemini-2.5-pro", "--prompt", PROMPT, ...flags],
    // Without the last, it starts itself a second time to raise Node's memory limit.
    env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY, GEMINI_CLI_NO_RELAUNCH: "true" },
  }),
};

export const EVERY_CLIENT = {
  "Codex": CODEX,
  "Codex in code mode": CODEX_CODE_MODE,
  "Claude Code": CLAUDE,
  "Gemini CLI": GEMINI,
};

/** Gives the client a scratch home of its own, and registers the server with the real `install`. */
export async function install(box, client, flags = ["--unattended"], options = {}) {
  client.prepare(box);
  return await box.json(["install", client.name, ...flags], options);
}

/** Runs one prompt in the real client, whose model makes `calls`. Returns what the model was sent. */
export async function converse(box, client, calls, { flags = [], cwd, env } = {}) {
  const spell = (call) => call.tool && client.spell ? client.spell(call) : call;
  const { url, seen } = startModel(
    box,
    calls.map((call) => (results) => spell(typeof call === "function" ? call(results) : call)),
  );
  const launch = client.launch(url, flags);
  const { child, done } = box.start(launch.args, {
    program: launch.program,
    cwd,
    env: { ...launch.env, ...env },
  });
  child.stdin.end();
  const timer = setTimeout(() => child.kill(), PATIENCE_MS);
  const { code, stdout, stderr } = await done;
  clearTimeout(timer);
  assert.deepEqual([code, seen.results.length], [0, calls.length], stdout + stderr);
  return { ...seen, texts: seen.results.map(({ text }) => text), output: stdout + stderr };
}
