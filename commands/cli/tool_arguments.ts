import { ToolError } from "#base/errors.ts";
import { isTable } from "#base/values/table.ts";
import { fieldsOf } from "../../tools/fields.ts";
import type { Tool } from "../../tools/tool.ts";
import { parseWithSpellings } from "../pipeline/json_numbers.ts";
import { dashed } from "#base/text/flags.ts";
import type { Values } from "./command.ts";

/** Joins `--input`, flags, positionals and piped content into the arguments that MCP would send. */
export async function gatherArguments(
  tool: Tool,
  { input, ...values }: Values,
): Promise<Record<string, unknown>> {
  const fields = new Map(fieldsOf(tool.input));
  const args = typeof input === "string" ? await readInputFlag(input) : {};
  // A flag also wins over the field of `--input` that stands for the same thing.
  for (const [key, standIn] of Object.entries(tool.cli?.standIns ?? {})) {
    if (key in values) delete args[standIn];
    if (standIn in values) delete args[key];
  }
  for (const [key, value] of Object.entries(values)) {
    // One word may be a whole list in JSON, or a whole command; the pipeline reads both.
    const isOneWord = Array.isArray(value) && value.length === 1;
    const only = isOneWord && !isBracketedName(value[0]) ? value[0] : value;
    args[key] = fields.get(key)!.schema.def.type === "unknown" ? jsonOrText(only as string) : only;
  }
  const { stdin: piped, stdinOnRequest: requested, stdinKeepsBytes = false } = tool.cli ?? {};
  if (requested && values[requested] === "-") {
    if (input === "-") {
      throw new ToolError("invalid_arguments", `--input and --${dashed(requested)} cannot both read stdin.`);
    }
    args[requested] = await readPipedField(stdinKeepsBytes);
  }
  if (!piped || input === "-") return args;
  const isWanted = args[piped] === undefined &&
    !tool.cli?.stdinUnless?.some((key) => args[key] !== undefined);
  if (values[piped] === "-" || (isWanted && !Deno.stdin.isTerminal())) {
    // Empty input is likelier a failed command upstream than a wish to empty a file or delete its lines.
    args[piped] = await readPipedField(stdinKeepsBytes) || undefined;
    if (args[piped] === undefined && (fields.get(piped)!.required || tool.level === "L2")) {
      const next = `Pipe it in, or pass --${dashed(piped)}; --${dashed(piped)} "" means empty.`;
      throw new ToolError("invalid_arguments", `${piped} is required, and stdin was empty.`, next);
    }
  }
  return args;
}

/** A folder may be called `[2024]`, which is JSON too. */
function isBracketedName(word: string): boolean {
  try {
    return word.startsWith("[") && Boolean(Deno.lstatSync(word));
  } catch {
    return false;
  }
}

function jsonOrText(word: string): unknown {
  try {
    return JSON.parse(word);
  } catch {
    return word;
  }
}

function decode(bytes: BufferSource, source: string, keepBom: boolean): string {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: keepBom }).decode(bytes);
  } catch {
    throw new ToolError("encoding", `${source} is not valid UTF-8.`, "Convert it to UTF-8 first.");
  }
}

function readStdin(): Promise<Uint8Array<ArrayBuffer>> {
  return new Response(Deno.stdin.readable).bytes();
}

async function readPipedField(keepsBytes: boolean): Promise<string> {
  const bytes = await readStdin();
  if (!keepsBytes) return decode(bytes, "stdin", true);
  return (await import("../../tools/_engines/text/escaped_bytes.ts")).decodeKeepingBytes(bytes);
}

async function readInputFlag(input: string): Promise<Record<string, unknown>> {
  const file = input.startsWith("@") && input.slice(1);
  const text = input === "-"
    ? decode(await readStdin(), "stdin", false)
    : file
    ? decode(await Deno.readFile(file), file, false)
    : input;
  let parsed: unknown;
  try {
    parsed = parseWithSpellings(text) ?? JSON.parse(text);
  } catch (error) {
    throw new ToolError("invalid_arguments", `--input is not valid JSON: ${(error as Error).message}`);
  }
  if (isTable(parsed)) return parsed;
  throw new ToolError("invalid_arguments", "--input must be one JSON object of arguments.");
}
