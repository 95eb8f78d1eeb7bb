import { resolve } from "node:path";
import { type Advice, advice } from "#base/advice.ts";
import { ToolError, toToolError } from "#base/errors.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { findProgram } from "./find_program.ts";
import type { Launch } from "./launch.ts";

/** E2BIG, and its counterpart on Windows. */
const TOO_LONG = /\(os error (7|206)\)/;
const MAX_FIRST_LINE = 256;

/** Says why a program did not start, and what to do about it. */
export function startFailure({ command: [program], cwd = "." }: Launch, error: Error): ToolError {
  if (error instanceof ToolError || error.name === "AbortError") return toToolError(error);
  if (!infoOf(cwd)?.isDirectory) {
    return new ToolError("not_found", `There is no folder ${cwd}.`, advice`Check ${{ args: { cwd } }}.`);
  }
  const cannotStart = (why: string, next?: string): ToolError =>
    new ToolError("failed", `"${program}" could not be started: ${why}.`, next);
  if (TOO_LONG.test(error.message)) {
    const cause = `"${program}" could not be started: its arguments are too long for the system.`;
    return new ToolError("too_large", cause, "Pass long text in a file or on stdin.");
  }
  if (error instanceof Deno.errors.PermissionDenied) {
    return cannotStart("it is not an executable file", "Start a script through its interpreter.");
  }
  if (!(error instanceof Deno.errors.NotFound)) return cannotStart(error.message);
  if (program.includes("/") && infoOf(resolve(cwd, program))) {
    return cannotStart("its interpreter was not found", "Check its #! line, which must not end in CRLF.");
  }
  return new ToolError("not_found", `The program "${program}" was not found.`, adviceFor(program));
}

/** Throws what the system would if it were asked to start the program itself. */
export function requireStartable({ command: [program], cwd = ".", env = Deno.env.toObject() }: Launch): void {
  if (!infoOf(cwd)?.isDirectory) throw new Deno.errors.NotFound();
  const file = findProgram(program, env, { cwd });
  if (file) return IS_WINDOWS ? undefined : requireInterpreter(file, cwd);
  const exists = program.includes("/") && infoOf(resolve(cwd, program));
  throw exists ? new Deno.errors.PermissionDenied() : new Deno.errors.NotFound();
}

function requireInterpreter(file: string, cwd: string): void {
  const start = new Uint8Array(MAX_FIRST_LINE);
  try {
    using opened = Deno.openSync(file);
    opened.readSync(start);
  } catch {
    // A program may be executable without being readable.
    return;
  }
  const interpreter = new TextDecoder().decode(start).match(/^#![ \t]*([^ \t\n\0]+)/)?.[1];
  if (interpreter && !infoOf(resolve(cwd, interpreter))) throw new Deno.errors.NotFound();
}

function infoOf(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch {
    return undefined;
  }
}

function adviceFor(program: string): Advice {
  if (program === "cd") {
    return advice`No shell runs the command: pass the folder as ${{ args: { cwd: "..." } }}.`;
  }
  if (/^(\w+=|export$|set$)/.test(program)) {
    return advice`No shell runs the command: pass variables as ${{ args: { env: { NAME: "value" } } }}.`;
  }
  if (program === "source") {
    return "No shell runs the command: give the program's path, such as venv/bin/pytest, or use bash -c.";
  }
  const space = program.match(/[^\S ]/)?.[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
  if (space) return `Its name holds the invisible character U+${space}; separate words with plain spaces.`;
  if (/\s/.test(program)) return "In a list, the program and each argument are separate items.";
  return "Check its name and PATH.";
}
