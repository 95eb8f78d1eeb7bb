// A short use of a built program, with each way in which it starts itself or a program that it ships.
// It needs no display, browser, font or network. Usage: deno run -A scripts/release/smoke.ts PROGRAM
import { join, resolve } from "node:path";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { utf8 } from "#base/text/strings.ts";
import word from "../../tests/frozen/data/word.json" with { type: "json" };
import { pdfWith } from "../../tests/support/pdf.js";

const TIMEOUT_MS = 180_000;
const REASON = ["--reason", "smoke test"];

/** The built program does not work. The message says at which step. */
export class SmokeFailure extends Error {}

/** The program in a scratch home, so that its first start is really its first. */
class Trial {
  readonly #root = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "ct-smoke-" }));
  readonly #env: Record<string, string>;

  constructor(readonly program: string[]) {
    const home = join(this.#root, "home");
    for (const folder of [home, this.path(".")]) Deno.mkdirSync(folder);
    const inherited = ["PATH", "PATHEXT", "ComSpec", "SystemRoot", "TEMP", "TMP", "TMPDIR"];
    this.#env = {
      ...Object.fromEntries(
        inherited.flatMap((name) => Deno.env.has(name) ? [[name, Deno.env.get(name)!]] : []),
      ),
      ...IS_WINDOWS ? { USERPROFILE: home, APPDATA: home, LOCALAPPDATA: home } : { HOME: home },
      CODEXTOOLS_STATE_DIR: join(this.#root, "state"),
    };
  }

  path(name: string): string {
    return join(this.#root, "work", name);
  }

  /** Runs a command that must succeed and print `expected`. */
  async expect(expected: string, words: string[], input = ""): Promise<void> {
    const { code, printed } = await this.#run(words, input).catch((error) => ({
      code: 1,
      printed: error.message,
    }));
    if (code === 0 && printed.includes(expected)) return;
    const got = `exited with ${code} and printed: ${printed.trim().slice(0, 600)}`;
    throw new SmokeFailure(`"codextools ${words[0]}" should print "${expected}", but it ${got}`);
  }

  async #run(words: string[], input: string): Promise<{ code: number; printed: string }> {
    const child = new Deno.Command(this.program[0], {
      args: [...this.program.slice(1), ...words],
      cwd: this.path("."),
      env: this.#env,
      clearEnv: true,
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).spawn();
    ReadableStream.from([utf8(input)]).pipeTo(child.stdin).catch(() => {});
    const { code, stdout, stderr } = await child.output();
    return { code, printed: await new Blob([stdout, stderr]).text() };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#run(["host", "stop"], "").catch(() => {});
    // On Windows the files of a program that has just ended may still be in use.
    await Deno.remove(this.#root, { recursive: true }).catch(() => {});
  }
}

const lines = (...messages: object[]): string => messages.map((each) => `${JSON.stringify(each)}\n`).join("");

const STEPS: Record<string, (trial: Trial) => Promise<unknown>> = {
  async "first starts at the same time"(trial) {
    const starts = await Promise.allSettled([1, 2].map(() => trial.expect("codextools ", ["--version"])));
    for (const start of starts) if (start.status === "rejected") throw start.reason;
  },
  async "an edit and a search"(trial) {
    await trial.expect("notes.txt", ["fs-write", "notes.txt"], "TODO: ship\n");
    await trial.expect("notes.txt", ["fs-replace", "TODO", "DONE", "."]);
    await trial.expect("DONE: ship", ["fs-search", "DONE", "."]);
  },
  "a command": (trial) =>
    trial.expect("codextools ", ["proc-run", ...REASON, "--", ...trial.program, "--version"]),
  async "the host and a terminal"(trial) {
    const flags = ["--tty", "--wait-for", "codextools \\d", "--timeout-sec", "120"];
    await trial.expect("codextools ", [
      "proc-start",
      ...REASON,
      ...flags,
      "--",
      ...trial.program,
      "--version",
    ]);
    await trial.expect('"pid"', ["host", "status", "--json"]);
  },
  async "a document"(trial) {
    Deno.writeFileSync(trial.path("terms.pdf"), await pdfWith("BT /F 12 Tf 9 99 Td <D6D0CEC4> Tj ET"));
    await trial.expect("中文", ["fs-read-document", "terms.pdf"]);
  },
  "ast-grep"(trial) {
    Deno.writeTextFileSync(trial.path("shape.py"), "print(area(3))\n");
    return trial.expect("area(3)", ["code-search", "area($A)", "shape.py"]);
  },
  "a picture and its text"(trial) {
    Deno.writeFileSync(trial.path("word.png"), Uint8Array.fromBase64(word.base64));
    return trial.expect("Welcome", ["img-ocr", "word.png"]);
  },
  async "a hook"(trial) {
    const call = { session_id: "s", cwd: trial.path("."), tool_name: "Bash", tool_use_id: "1" };
    const hook = (hook_event_name: string): Promise<void> =>
      trial.expect(
        "",
        ["hook", "claude"],
        lines({ ...call, hook_event_name, tool_input: { command: "rm notes.txt" } }),
      );
    await hook("PreToolUse");
    Deno.removeSync(trial.path("notes.txt"));
    await hook("PostToolUse");
    await trial.expect("notes.txt", ["fs-undo"]);
    await trial.expect("DONE: ship", ["fs-read", "notes.txt"]);
  },
  "the MCP server"(trial) {
    const params = {
      protocolVersion: "2025-06-18",
      capabilities: {},
      clientInfo: { name: "smoke", version: "1" },
    };
    const requests = [{ id: 1, method: "initialize", params }, { id: 2, method: "tools/list" }];
    const input = lines(...requests.map((request) => ({ jsonrpc: "2.0", ...request })));
    return trial.expect("fs_read_text", ["mcp", "--no-rules"], input);
  },
};

/** `program` is the words that start it. Throws a `SmokeFailure` at the first step that fails. */
export async function smokeTest(program: string[]): Promise<void> {
  await using trial = new Trial(program);
  for (const [name, step] of Object.entries(STEPS)) {
    await step(trial).catch((error) => {
      throw new SmokeFailure(`It fails the smoke test at ${name}. ${error.message}`);
    });
  }
}

if (import.meta.main) {
  await smokeTest([resolve(Deno.args[0]), ...Deno.args.slice(1)]);
  console.log(`The smoke test passes: ${Object.keys(STEPS).join(", ")}.`);
}
