// Turns a command's words into the file, the command line and the variables that Windows is to start.
import { isUtf8 } from "node:buffer";
import { basename, extname, join, resolve } from "node:path";
import { lstat } from "#base/files/entries.ts";
import { ToolError } from "#base/errors.ts";
import { isWithin } from "#base/files/location.ts";
import { programName } from "../../../../policy/commands/words.ts";
import { findProgram, pathFolders } from "../find_program.ts";
import type { Launch } from "../launch.ts";
import { onMappedDrive } from "./drives.ts";
import { windowsVariable } from "./program_files.ts";
import { cmdScript, quoteForBatchFile, quoteForProgram } from "./quoting.ts";

export interface Invocation {
  file: string;
  /** It begins with the program's own name. */
  line: string;
  cwd: string;
  env: Record<string, string>;
  /** Its console keeps the system's code page, which it will write in. */
  usesSystemCodePage?: boolean;
}

const MAX_LINE = 32_766;
/** cmd.exe takes 8,191 characters, of which our own words need some. */
const MAX_CMD_LINE = 8000;

/** Without these, sockets, temporary files and cmd.exe do not work. */
const NEEDED_VARIABLES = ["SystemRoot", "SystemDrive", "windir", "ComSpec", "PATHEXT", "TEMP", "TMP"];

/** Beside those of Windows itself, the programs that write in their console's code page even to a pipe. */
const FOLLOWS_CONSOLE = /^(pwsh|dotnet|msbuild|cl)$/;

const CMD_BUILT_INS =
  /^(assoc|call|cls|copy|date|del|dir|echo|erase|for|ftype|if|md|mkdir|mklink|move|rd|ren|rename|rmdir|set|start|time|type|ver|vol)$/i;

const windowsFolder = (): string => Deno.env.get("SystemRoot") ?? "C:\\Windows";
const systemProgram = (path: string): string => join(windowsFolder(), "System32", path);

/** `isRead` says that its output is wanted as text. Throws `Deno.errors.NotFound` if there is no such program. */
export function invocationOf(launch: Launch, isRead: boolean): Invocation {
  const [name, ...args] = launch.command;
  // Windows would take it for the end of the line, or of a variable.
  if ([...launch.command, ...Object.entries(launch.env ?? {}).flat()].some((text) => text?.includes("\0"))) {
    throw new Error("an argument or a variable holds a NUL character");
  }
  const place = { cwd: onMappedDrive(resolve(launch.cwd ?? ".")), env: completeEnvironment(launch) };
  const file = locate(name, place);
  const invocation = { ...place, ...lineFor(file, args, place) };
  if (invocation.line.length > MAX_LINE) throw tooLong();
  if (!isRead || launch.encoding || !followsConsole(invocation.file)) return invocation;
  // cmd.exe also reads a batch file in the console's code page, so UTF-8 would change what an older one does.
  const keepsCodePage = (isBatchFile(file) && !isUtf8(Deno.readFileSync(file))) ||
    isOnNetwork(place.cwd) || invocation.line.length > MAX_CMD_LINE + 100;
  return keepsCodePage ? { ...invocation, usesSystemCodePage: true } : onUtf8Console(invocation);
}

type Place = Pick<Invocation, "cwd" | "env">;

function completeEnvironment({ env = Deno.env.toObject() }: Launch): Record<string, string> {
  const missing = NEEDED_VARIABLES.filter((name) => windowsVariable(env, name.toUpperCase()) === undefined);
  const variables = [...Object.entries(env), ...missing.map((name) => [name, Deno.env.get(name)])];
  return Object.fromEntries(variables.filter(([, value]) => value !== undefined));
}

/** The working folder comes last, so that a project's own git.bat cannot stand in for git. */
function locate(name: string, { cwd, env }: Place): string {
  const folders = [...pathFolders(env).map((folder) => folder.replaceAll('"', "")), systemProgram(""), "."];
  const file = findProgram(name, env, { cwd, folders });
  if (file) return file;
  if (CMD_BUILT_INS.test(name)) {
    const next = `Start it as: cmd /c ${name} ...`;
    throw new ToolError("not_found", `"${name}" is no program, but a command of cmd.exe.`, next);
  }
  const isOtherFile = !/[<>"|?*]/.test(name) && lstat(resolve(cwd, name))?.isFile;
  throw isOtherFile ? new Deno.errors.PermissionDenied() : new Deno.errors.NotFound();
}

function lineFor(
  file: string,
  args: string[],
  place: Place,
): Pick<Invocation, "file" | "line"> & Partial<Place> {
  if (isBatchFile(file)) {
    const script = [`"${file}"`, ...args.map(quoteForBatchFile)].join(" ");
    requireFitForCmd(script, basename(file), place);
    // cmd.exe expands a line once, so a % that arrives in a variable stays a letter.
    const line = cmdLine(["/v:off"], "%CODEXTOOLS_SCRIPT%");
    return { ...line, env: { ...place.env, CODEXTOOLS_SCRIPT: script } };
  }
  if (extname(file).toLowerCase() === ".ps1") {
    const powershell = findProgram("pwsh.exe", place.env) ??
      systemProgram("WindowsPowerShell\\v1.0\\powershell.exe");
    return lineFor(powershell, ["-NoProfile", "-File", file, ...args], place);
  }
  const at = programName(file) === "cmd" ? args.findIndex((word) => /^(\/\w)*\/c$/i.test(word)) : -1;
  if (at < 0) return { file, line: [`"${file}"`, ...args.map(quoteForProgram)].join(" ") };
  const script = cmdScript(args.slice(at + 1));
  requireFitForCmd(script, "cmd", place);
  return cmdLine([...args.slice(0, at), args[at].slice(0, -2)].filter(Boolean), script);
}

/** With /s, cmd.exe drops the outer quotes and no others. With /d, it runs no start-up script of the user's. */
function cmdLine(flags: string[], script: string): Pick<Invocation, "file" | "line"> {
  const file = systemProgram("cmd.exe");
  return { file, line: [`"${file}"`, "/d", ...flags, "/s", "/c", `"${script}"`].join(" ") };
}

function requireFitForCmd(script: string, name: string, { cwd }: Place): void {
  if (script.length > MAX_CMD_LINE) throw tooLong();
  if (/[\r\n]/.test(script)) {
    const cause = `${name} runs in cmd.exe, which would drop all that follows a line break in an argument.`;
    throw new ToolError("invalid_arguments", cause, "Pass such text in a file or on stdin.");
  }
  if (isOnNetwork(cwd)) {
    const cause = `${name} runs in cmd.exe, which cannot work in the network folder ${cwd}.`;
    throw new ToolError("unsupported", cause, 'Give the share a drive letter with "net use".');
  }
}

/**
 * Only a program on a console can change its code page, so cmd.exe does that and then starts the real one.
 * What `!name!` expands to is never read as a script. chcp would swallow stdin if it were given it.
 */
function onUtf8Console({ file, line, cwd, env }: Invocation): Invocation {
  const args = line.slice(`"${file}" `.length);
  const script = `"${systemProgram("chcp.com")}" 65001 >nul 2>nul <nul & "!CODEXTOOLS_PROGRAM!"`;
  return {
    ...cmdLine(["/v:on"], args ? `${script} !CODEXTOOLS_ARGUMENTS!` : script),
    cwd,
    env: { ...env, CODEXTOOLS_PROGRAM: file, CODEXTOOLS_ARGUMENTS: args },
  };
}

function followsConsole(file: string): boolean {
  return isWithin(file, windowsFolder()) || FOLLOWS_CONSOLE.test(programName(file));
}

function isBatchFile(file: string): boolean {
  return /\.(bat|cmd)$/i.test(file);
}

function isOnNetwork(folder: string): boolean {
  return folder.startsWith("\\\\");
}

/** As Windows itself reports it. */
function tooLong(): Error {
  return new Error("The command line is too long. (os error 206)");
}
