import assert from "node:assert/strict";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { BUNDLE_FLAGS } from "#base/system/bundle_flags.mjs";
import { assertOriginalKeys, ORIGINAL_TOOLS } from "./original.js";

const { spawn, StdioClientTransport } = Deno.build.os === "windows" ? await import("./windows_child.js") : {
  ...await import("node:child_process"),
  ...await import("@modelcontextprotocol/sdk/client/stdio.js"),
};

export const ROOT = join(import.meta.dirname, "..", "..");

/** The program under test: the built file or bundle that CODEXTOOLS_TEST_PROGRAM names, or else the source. */
export const PROGRAM = programWords(Deno.env.get("CODEXTOOLS_TEST_PROGRAM"));

function programWords(built) {
  if (!built) {
    return [Deno.execPath(), "run", "-A", "--config", join(ROOT, "deno.json"), join(ROOT, "main.ts")];
  }
  return built.endsWith(".js") ? [Deno.execPath(), "run", "-A", ...BUNDLE_FLAGS, built] : [built];
}

/** Shared by all sandboxes, or each would compile the source and unpack the executable again. */
const CACHE = join(tmpdir(), `codextools-test-cache-${Deno.uid()}`);

/** A scratch workspace with its own home, settings and state, and both entrances into it. */
export class Sandbox {
  root = Deno.realPathSync(fs.mkdtempSync(join(tmpdir(), "ct-")));
  dir = join(this.root, "work");
  home = join(this.root, "home");
  state = join(this.root, "state");
  configFile = join(this.root, "config.json");
  env = {
    PATH: Deno.env.get("CODEXTOOLS_TEST_PATH") ?? Deno.env.get("PATH"),
    HOME: this.home,
    USERPROFILE: this.home,
    TMPDIR: join(this.root, "tmp"),
    ...Deno.build.os === "windows" && {
      SystemRoot: Deno.env.get("SystemRoot"),
      TEMP: join(this.root, "tmp"),
      TMP: join(this.root, "tmp"),
      APPDATA: join(this.home, "AppData", "Roaming"),
      LOCALAPPDATA: join(this.home, "AppData", "Local"),
    },
    // Windows and macOS always have a display, except over SSH. A test must not open windows on it.
    ...Deno.build.os !== "linux" && { SSH_CONNECTION: "test" },
    LANG: "C.UTF-8",
    XDG_CACHE_HOME: CACHE,
    DENO_DIR: join(CACHE, "deno"),
    DENO_NO_UPDATE_CHECK: "1",
    CODEXTOOLS_STATE_DIR: this.state,
    CODEXTOOLS_CONFIG: this.configFile,
  };
  #cleanups = [];

  constructor() {
    for (const folder of [this.dir, this.home, this.env.TMPDIR]) fs.mkdirSync(folder);
  }

  path(name) {
    return join(this.dir, name);
  }

  /** Writes `{ name: text or bytes }` into the workspace. */
  write(files) {
    for (const [name, content] of Object.entries(files)) {
      fs.mkdirSync(dirname(this.path(name)), { recursive: true });
      fs.writeFileSync(this.path(name), content);
    }
  }

  read(name, encoding = "utf8") {
    return fs.readFileSync(this.path(name), encoding);
  }

  exists(name) {
    return fs.lstatSync(this.path(name), { throwIfNoEntry: false }) !== undefined;
  }

  /** Writes the user's settings file. */
  configure(settings) {
    fs.writeFileSync(this.configFile, JSON.stringify(settings));
  }

  /** Runs when the test ends, latest first. */
  defer(cleanup) {
    this.#cleanups.push(cleanup);
  }

  /** Starts the real CLI. `done` gives `{ code, stdout, stderr }`. */
  start(args, { env, cwd = this.dir, program = PROGRAM } = {}) {
    const child = spawn(program[0], [...program.slice(1), ...args], { cwd, env: { ...this.env, ...env } });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => output[name] += text);
    }
    child.stdin.on("error", () => {});
    const done = new Promise((resolve) =>
      child.on("close", (code, signal) => resolve({ code, signal, ...output }))
    );
    this.defer(() => (child.kill(), done));
    return { child, output, done };
  }

  cli(args, { stdin = "", ...options } = {}) {
    const { child, done } = this.start(args, options);
    child.stdin.end(stdin);
    return done;
  }

  /** The result object of a CLI call that must print one. */
  async json([command, ...args], options) {
    const { stdout, stderr } = await this.cli([command, "--json", ...args], options);
    assert.notEqual(stdout, "", stderr);
    return JSON.parse(stdout);
  }

  /**
   * Connects the SDK's own client. `prepare(client)` may add request handlers first.
   * With `--format json` among the flags use `json`, otherwise `text`; `error` expects a failure.
   */
  async mcp(
    flags = [],
    { env, cwd = this.dir, name = "test", capabilities = {}, prepare, rules = false } = {},
  ) {
    const args = [...PROGRAM.slice(1), "mcp", ...rules ? [] : ["--no-rules"], ...flags];
    const transport = new StdioClientTransport({
      command: PROGRAM[0],
      args,
      cwd,
      env: { ...this.env, ...env },
    });
    const client = new Client({ name, version: "1" }, { capabilities });
    prepare?.(client);
    this.defer(() => client.close());
    await client.connect(transport);
    const call = (tool, args = {}, options) =>
      client.callTool({ name: tool, arguments: args }, undefined, options);
    const textOf = (fails) => async (tool, args, options) => {
      const { isError = false, content } = await call(tool, args, options);
      assert.equal(isError, fails, `${tool}: ${content[0].text}`);
      return content[0].text;
    };
    const json = async (tool, args, options) => {
      const result = JSON.parse(await textOf(false)(tool, args, options));
      if (tool in ORIGINAL_TOOLS) assertOriginalKeys(tool, result);
      return result;
    };
    return { client, pid: transport.pid, call, text: textOf(false), error: textOf(true), json };
  }

  async close() {
    for (const cleanup of this.#cleanups.reverse()) await cleanup();
    // On Windows a folder stays busy for a moment after the last program in it has ended.
    await eventually(() => {
      try {
        fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
        return true;
      } catch (error) {
        if (Deno.build.os !== "windows") throw error;
      }
    }, "the programs in the sandbox to end");
  }
}

/** A test with a sandbox of its own. `options` are Deno's, such as `ignore`. */
export function test(name, body, options = {}) {
  Deno.test({ name, sanitizeOps: false, sanitizeResources: false, ...options }, async (t) => {
    const box = new Sandbox();
    try {
      await body(box, t);
    } finally {
      await box.close();
    }
  });
}

/** Polls until `check` gives something truthy, and returns it. The limit only keeps a failure from hanging. */
export async function eventually(check, what = "the condition") {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline;) {
    const value = await check();
    if (value) return value;
    await new Promise((resolve) => setTimeout(resolve, 25));
  }
  assert.fail(`Gave up waiting for ${what}.`);
}

/** A killed orphan may linger as a zombie, which counts as gone. */
export function isAlive(pid) {
  try {
    Deno.kill(pid, 0);
    return Deno.build.os !== "linux" || !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
