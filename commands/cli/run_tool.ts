import type { Origin } from "../../policy/settings.ts";
import { endEverything } from "#base/async/lifetime.ts";
import type { Caller, Tool } from "../../tools/tool.ts";
import { callTool, openScope } from "../pipeline/call.ts";
import { onStopSignal } from "../signals.ts";
import type { Values } from "./command.ts";
import { print, printError, write } from "./output.ts";
import { ProgressBar } from "./progress_bar.ts";
import { gatherArguments } from "./tool_arguments.ts";
import { validate } from "../pipeline/validate.ts";
import { createView } from "../pipeline/view.ts";

/** Calls one tool from the command line, prints its reply and returns the exit code. */
export async function runTool(tool: Tool, values: Values, origin: Origin, isPaged = false): Promise<number> {
  const scope = openScope(origin);
  const given = await gatherArguments(tool, values);
  const { format, maxOutput } = scope.settings;
  const usesPager = isPaged && format === "text" && Deno.stdout.isTerminal() && origin.env.TERM !== "dumb";
  const cancel = new AbortController();
  const bar = new ProgressBar();
  let stoppedWith: number | undefined;
  const stop = (exitCode: number): void => {
    stoppedWith ??= exitCode;
    cancel.abort();
  };
  onStopSignal(stop);

  const caller: Caller = {
    signal: cancel.signal,
    progress: (done, total, message) => bar.update(done, total, message),
    colour: Deno.stdout.isTerminal() && !Deno.noColor,
  };
  if (format === "text" && maxOutput === Infinity && !usesPager) {
    caller.stream = async (channel, chunk) => {
      bar.clear();
      if (!await write(channel, chunk)) stop(0);
    };
  }
  if (Deno.stdin.isTerminal() && Deno.stderr.isTerminal()) {
    caller.ask = async (question, signal) =>
      (await import("./terminal_question.ts")).askOnTerminal(question, signal);
  }

  const reply = tool.stateful || argumentsNeedHost(tool, given)
    ? await (await import("../host/client.ts")).callThroughHost(tool, given, origin, scope, caller)
    : await callTool(tool.name, given, scope, caller);
  await endEverything();
  bar.clear();
  if (stoppedWith === 0) return 0;
  const exitCode = stoppedWith ?? reply.exitCode;
  if (reply.failed) printError(reply.text);
  else if (usesPager) await (await import("./pager.ts")).printInPager(reply.text, origin.env);
  else print(reply.text);
  reply.notes.forEach(printError);
  return exitCode;
}

function argumentsNeedHost(tool: Tool, given: unknown): boolean {
  try {
    return tool.needs?.(validate(tool, given, createView("cli", String, false)))?.stateful === true;
  } catch {
    // The pipeline reports what is wrong with them.
    return false;
  }
}
