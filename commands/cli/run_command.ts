import { toToolError } from "#base/errors.ts";
import { VERSION } from "#base/system/installation.ts";
import { endEverything } from "#base/async/lifetime.ts";
import { WRITING_BUILTINS } from "../builtins.ts";
import { onStopSignal } from "../signals.ts";
import { failureReply } from "../pipeline/reply.ts";
import { type Invocation, isHelpTopic, loadCommand } from "./find_command.ts";
import { flush, print, printError } from "./output.ts";
import { parseWords } from "./parser.ts";

/** Runs a command line to its exit code, with all of its output delivered. */
export async function runCommand({ name, words }: Invocation): Promise<number> {
  try {
    const exitCode = await (name === undefined ? runWithoutCommand(words) : runNamed(name, words));
    await flush();
    return exitCode;
  } catch (error) {
    const format = words.includes("--json") ? "json" : "text";
    const reply = failureReply(toToolError(error), { entrance: "cli", format, maxOutput: Infinity });
    printError(reply.text);
    await flush().catch(() => {});
    return reply.exitCode;
  }
}

async function runNamed(name: string, words: string[]): Promise<number> {
  if (isHelpTopic(name)) return showHelp(await (await import("./overview.ts")).topicPage(name), words);
  const command = await loadCommand(name);
  const parsed = parseWords(name, command, words);
  if ("help" in parsed) {
    print(parsed.help);
    return 0;
  }
  if (WRITING_BUILTINS.includes(name)) onStopSignal((code) => endEverything().then(() => Deno.exit(code)));
  const { json, ...flags } = parsed.settings;
  if (json) flags.format = "json";
  return await command.run(parsed.values, {
    entrance: "cli",
    flags,
    env: Deno.env.toObject(),
    cwd: Deno.cwd(),
  });
}

async function runWithoutCommand(words: string[]): Promise<number> {
  if (words.includes("--version") || words.includes("-V")) {
    print(`codextools ${VERSION}`);
    return 0;
  }
  return showHelp(await (await import("./overview.ts")).overview(), words);
}

/** Help that nobody asked for stands in for a usage error. */
function showHelp(help: string, words: string[]): number {
  if (words.includes("--help") || words.includes("-h")) {
    print(help);
    return 0;
  }
  printError(help);
  return 2;
}
