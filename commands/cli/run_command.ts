import { toToolError } from "../../policy/_base/errors.ts";
import { VERSION } from "../../policy/_base/installation.ts";
import { failureReply } from "../pipeline/reply.ts";
import { type Invocation, loadCommand } from "./find_command.ts";
import { print, printError } from "./output.ts";
import { parseWords } from "./parser.ts";

/** Runs a command line to its exit code. */
export async function runCommand({ name, words }: Invocation): Promise<number> {
  try {
    if (name === undefined) return await runWithoutCommand(words);
    const command = await loadCommand(name);
    const parsed = parseWords(name, command, words);
    if ("help" in parsed) {
      print(parsed.help);
      return 0;
    }
    const { json, ...flags } = parsed.settings;
    if (json) flags.format = "json";
    return await command.run(parsed.values, {
      entrance: "cli",
      flags,
      env: Deno.env.toObject(),
      cwd: Deno.cwd(),
    });
  } catch (error) {
    const format = words.includes("--json") ? "json" : "text";
    const reply = failureReply(toToolError(error), { entrance: "cli", format, maxOutput: Infinity });
    printError(reply.text);
    return reply.exitCode;
  }
}

async function runWithoutCommand(words: string[]): Promise<number> {
  if (words.includes("--version") || words.includes("-V")) {
    print(`codextools ${VERSION}`);
    return 0;
  }
  const help = await (await import("./overview.ts")).overview();
  if (words.includes("--help") || words.includes("-h")) {
    print(help);
    return 0;
  }
  printError(help);
  return 2;
}
