import { ToolError, toToolError } from "#base/errors.ts";
import type { Origin } from "../../policy/settings.ts";
import { VERSION } from "#base/system/installation.ts";
import type { Caller, Tool } from "../../tools/tool.ts";
import { printError } from "../cli/output.ts";
import { callTool, type Scope } from "../pipeline/call.ts";
import { failureReply, type Reply } from "../pipeline/reply.ts";
import { findHost, type HostConnection, startHost, stopHost } from "./connection.ts";
import { HostFiles } from "./files.ts";
import { placeCall } from "./relay.ts";

/** Runs a stateful tool for the CLI in the workspace's host, which is started if the call may need it. */
export async function callThroughHost(
  { name, stateful }: Tool,
  given: unknown,
  origin: Origin,
  scope: Scope,
  caller: Caller,
): Promise<Reply> {
  const { settings } = scope;
  // Said at once and apart from the reply, which may be JSON or the very failure that this explains.
  const warn = (message: string): void => printError(`Warning: ${message}`);
  try {
    const files = await HostFiles.of(settings);
    let host = await findHost(files, warn, caller.signal);
    if (host && host.status.version !== VERSION) host = await retire(host, warn);
    // With no host there is nothing to list, read or stop, which this process can say as well.
    if (!host && stateful === "existing") return await callTool(name, given, scope, caller);
    host ??= await startHost(files, origin, settings, caller.signal);
    const reply = await placeCall(host.socket, { name, given, origin }, caller);
    if (reply) return reply;
    throw new ToolError(
      "unavailable",
      `The host (pid ${host.status.pid}) ended during the call, and its processes and sessions with it.`,
      "Start them again; the next call gets a new host.",
    );
  } catch (error) {
    return failureReply(toToolError(error), settings);
  }
}

/** Stops a host of another version, unless that would lose something. */
async function retire(host: HostConnection, warn: (message: string) => void): Promise<undefined> {
  const { pid, version, living, running_calls } = host.status;
  if (living > 0 || running_calls > 0) {
    host.socket.close();
    throw new ToolError(
      "conflict",
      `The host (pid ${pid}) is codextools ${version} and still has work; this is ${VERSION}.`,
      'Finish that work with its version, or end it with "codextools host stop".',
    );
  }
  await stopHost(host);
  warn(`Stopped an idle host of codextools ${version}; this is ${VERSION}.`);
}
