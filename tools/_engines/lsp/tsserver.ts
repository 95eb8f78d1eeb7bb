// Asks the compiler behind typescript-language-server directly.
import type { Diagnostic } from "vscode-languageserver-protocol";
import { ToolError } from "#base/errors.ts";
import type { LanguageServer } from "./server.ts";

type Position = { line: number; offset: number };

/** One about the compiler's options has no place, and `message` for `text`. */
interface TsserverDiagnostic {
  start?: Position;
  end?: Position;
  text?: string;
  message?: string;
  code: number;
  category: string;
}

export async function askTsserver<Body>(
  command: string,
  args: object,
  { connection }: LanguageServer,
  signal: AbortSignal,
): Promise<Body> {
  const params = { command: "typescript.tsserverRequest", arguments: [command, args] };
  const reply = await connection.request<{ body?: Body }>("workspace/executeCommand", params, signal);
  if (reply?.body) return reply.body;
  // If it has died, that is the better error.
  await connection.ping(signal);
  throw new ToolError("failed", `TypeScript's server gave no answer to ${command}.`, "Try again.");
}

export async function tsserverDiagnostics(
  commands: string[],
  args: object,
  server: LanguageServer,
  signal: AbortSignal,
): Promise<Diagnostic[]> {
  const found: TsserverDiagnostic[][] = [];
  for (const command of commands) found.push(await askTsserver(command, args, server, signal));
  const positionOf = ({ line = 1, offset = 1 }: Partial<Position> = {}) => ({
    line: line - 1,
    character: offset - 1,
  });
  return found.flat().map(({ start, end, text, message, code, category }) => ({
    range: { start: positionOf(start), end: positionOf(end) },
    message: text ?? message ?? "",
    code,
    severity: category === "error" ? 1 : category === "warning" ? 2 : 4,
  }));
}
