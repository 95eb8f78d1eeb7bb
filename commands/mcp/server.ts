import { checkToolLists } from "../../capabilities/listing.ts";
import type { Origin, Settings } from "../../policy/settings.ts";
import { hasChangesUnderWay } from "../../tools/_engines/transaction/under_way.ts";
import { VERSION } from "#base/system/installation.ts";
import { endEverything } from "#base/async/lifetime.ts";
import { TOOL_GROUPS } from "../../tools/registry.ts";
import { sleep } from "#base/async/waiting.ts";
import { openScope } from "../pipeline/call.ts";
import { onStopSignal, surviveStrayErrors } from "../signals.ts";
import { SANDBOX_CAPABILITY } from "./codex_sandbox.ts";
import { Connection } from "./connection.ts";
import { requestHandler } from "./handlers.ts";
import { Server } from "./sdk.ts";
import { LineTransport } from "./transport.ts";

/** Two short lines, because Codex's code mode repeats them in the description of every tool. */
const INSTRUCTIONS = `Prefer these tools to a shell: fs_undo takes back their edits and recorded commands.
More arguments: codextools://capabilities/tools/{name}`;
/** The tools' descriptions are fixed, and cannot say whether the setting is on. */
const SHELL_IS_ALLOWED = "allow_shell is on: a command string may use pipes, redirection and file utilities.";

/** A script that pipes requests in and closes stdin still gets its quick answers. */
const GRACE_AFTER_EOF_MS = 1000;
const WAIT_AFTER_CANCEL_MS = 1500;

const everyTool = (): boolean => true;
const isFileTool = (name: string): boolean => TOOL_GROUPS.get(name) === "fs";

/** The transaction code is loaded only when there is something for it to do. */
async function recoverAtStart(settings: Settings): Promise<void> {
  try {
    if (!hasChangesUnderWay(settings.stateDir)) return;
    const { recoverInterrupted } = await import("../../tools/_engines/transaction/orphans.ts");
    for (const problem of await recoverInterrupted(settings)) console.error(problem);
  } catch (error) {
    console.error(`An interrupted change could not be recovered yet: ${error}`);
  }
}

/** Serves MCP on stdio until the client leaves or a signal comes, and returns the exit code. */
export async function serve(origin: Origin): Promise<number> {
  // Stdout carries the protocol alone, whatever a library logs.
  console.log = console.info = console.debug = console.error;
  surviveStrayErrors();

  const startScope = openScope(origin);
  checkToolLists(startScope.settings);
  await recoverAtStart(startScope.settings);
  const server = new Server({ name: "CodexTools", version: VERSION }, {
    capabilities: { tools: {}, resources: {}, prompts: {}, experimental: SANDBOX_CAPABILITY },
    instructions: startScope.settings.allowShell ? `${INSTRUCTIONS} ${SHELL_IS_ALLOWED}` : INSTRUCTIONS,
  });
  const connection = new Connection(server, origin, startScope);
  const ended = Promise.withResolvers<void>();
  const transport = new LineTransport(async () => {
    await sleep(0);
    await connection.settled(everyTool, GRACE_AFTER_EOF_MS);
    connection.cancelCalls(isFileTool);
    await connection.settled(isFileTool);
    ended.resolve();
  });
  onStopSignal(() => ended.resolve());
  transport.onmessage = (message) => {
    const { method, params } = Object(message);
    if (method === "initialize") connection.greet(Object(params));
    if (method === "notifications/roots/list_changed") connection.workspace.rootsChanged();
  };
  server.onerror = () => transport.rejectUnreadable();
  server.fallbackRequestHandler = requestHandler(server, connection);
  await server.connect(transport);

  await ended.promise;
  connection.cancelCalls();
  await Promise.all([connection.settled(everyTool, WAIT_AFTER_CANCEL_MS), endEverything()]);
  // A commit ignores the cancel, so this waits until every write under way is whole, whichever tool made it.
  await endEverything();
  // The SDK sends the last replies a moment after their handlers return.
  await sleep(0);
  return 0;
}
