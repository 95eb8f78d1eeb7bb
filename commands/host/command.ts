import { ToolError } from "#base/errors.ts";
import { loadSettings, type Settings } from "../../policy/settings.ts";
import { endTree } from "../../tools/_engines/process/mod.ts";
import { counted } from "#base/text/strings.ts";
import type { Command } from "../cli/command.ts";
import { print, printError } from "../cli/output.ts";
import { ALREADY_SERVED, findHost, stopHost } from "./connection.ts";
import { HostFiles } from "./files.ts";

const warn = (message: string): void => printError(`Warning: ${message}`);

function report(settings: Settings, result: object, text: string): number {
  print(
    settings.format === "json" ? JSON.stringify({ workspace: settings.workspace, ...result }, null, 2) : text,
  );
  return 0;
}

async function status(settings: Settings): Promise<number> {
  const host = await findHost(await HostFiles.of(settings), warn);
  if (!host) return report(settings, { running: false }, `No host is running for ${settings.workspace}.`);
  host.socket.close();
  const { pid, version, workspace, started_at, living, running_calls, idle_sec } = host.status;
  const text = `A host is running for ${workspace}: pid ${pid}, codextools ${version}, ` +
    `since ${new Date(started_at * 1000).toISOString()}.\n` +
    `It has ${counted(living, "process or session", "processes or sessions")} and ` +
    `${counted(running_calls, "call")} under way, and exits after ${idle_sec} s with neither.`;
  return report(settings, { running: true, ...host.status }, text);
}

async function stop(settings: Settings): Promise<number> {
  const files = await HostFiles.of(settings);
  let pid: number | undefined;
  try {
    const host = await findHost(files, warn);
    pid = host?.status.pid;
    if (host) await stopHost(host);
  } catch (error) {
    if (!(error instanceof ToolError) || error.code !== "timeout") throw error;
    // It still holds the lock, so the recorded id is still its own.
    pid = files.read()?.pid;
    if (pid) await endTree(pid);
    files.clearCrashed();
  }
  return pid
    ? report(
      settings,
      { stopped: true, pid },
      `Stopped the host (pid ${pid}) with its processes and sessions.`,
    )
    : report(settings, { stopped: false }, `No host is running for ${settings.workspace}.`);
}

async function serve(settings: Settings): Promise<number> {
  if (await (await import("./server.ts")).serveWorkspace(settings)) return 0;
  printError(`${settings.workspace} has a host already.`);
  return ALREADY_SERVED;
}

const ACTIONS: Record<string, (settings: Settings) => Promise<number>> = { status, stop, serve };

const command: Command = {
  summary: "Show or stop the host that keeps processes and browser sessions between calls.",
  details: "Each workspace has at most one host. It starts when a call needs it and exits when idle. " +
    "stop also ends all that it keeps; serve runs it in the foreground.",
  positionals: [{
    key: "action",
    required: false,
    choices: Object.keys(ACTIONS),
    description: "status (the default), stop or serve",
  }],
  examples: ["codextools host status", "codextools host stop --workspace ~/project"],
  async run({ action = "status" }, origin) {
    if (!Object.hasOwn(ACTIONS, action as string)) {
      throw new ToolError("invalid_arguments", `Unknown action "${action}".`, "Use status, stop or serve.");
    }
    return await ACTIONS[action as string](loadSettings(origin));
  },
};

export default command;
