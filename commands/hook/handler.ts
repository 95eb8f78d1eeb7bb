// What happens when a client's hook fires, whether it calls the running server or the CLI.
import { join } from "node:path";
import { spellAdvice } from "#base/advice.ts";
import { ToolError, toToolError } from "#base/errors.ts";
import { isWithin, realLocation } from "#base/files/location.ts";
import { type Environment, temporaryFolder } from "#base/files/places.ts";
import { counted } from "#base/text/strings.ts";
import type { Table } from "#base/values/table.ts";
import { vetScript } from "../../policy/commands.ts";
import { guardCommand, guardEdit, onlyReads } from "../../tools/_engines/guard/mod.ts";
import { beginTurn, closeRecord, endTurn, openRecord } from "../../tools/_engines/history/mod.ts";
import { hashText } from "../../tools/_engines/transaction/mod.ts";
import type { Actor, Caller, Context } from "../../tools/tool.ts";
import { createContext, type Scope } from "../pipeline/call.ts";
import { type HookEvent, type HookOutcome, type OwnCall, readEvent, spellOutcome } from "./events.ts";
import { noteFired } from "./last_fired.ts";
import { checkEdit, describeCommand } from "./report.ts";

export interface HookRequest {
  /** What the client sent. */
  message: Table;
  caller: Caller & { actor: Actor };
  env: Environment;
  /** Throws if the settings are broken. */
  openScope(): Scope | Promise<Scope>;
  /** Runs before each prompt. */
  onPrompt?(ctx: Context): Promise<void>;
}

/** The hook's answer as JSON. It never throws, and no failure of ours blocks the client's call. */
export async function answerHook(request: HookRequest): Promise<string> {
  const { message, caller } = request;
  const { client } = caller.actor;
  let event: HookEvent | undefined;
  let outcome: HookOutcome = {};
  try {
    const scope = await request.openScope();
    event = readEvent(message, client, scope.settings.workspace);
    if (event) {
      const { ctx, warnings } = createContext("hook", scope, caller);
      noteFired(scope.settings, client, event.moment);
      if (event.moment === "prompt") await request.onPrompt?.(ctx).catch(() => {});
      outcome = await handle(event, ctx, warnings);
    }
  } catch (thrown) {
    if (!caller.signal.aborted && isNews("failure", caller.actor, request.env)) {
      outcome = { forPerson: failureNotice(toToolError(thrown)) };
    }
  }
  return JSON.stringify(spellOutcome(client, event?.name ?? "", outcome));
}

async function handle(
  { moment, prompt, call }: HookEvent,
  ctx: Context,
  warnings: string[],
): Promise<HookOutcome> {
  if (moment === "prompt") return await beforePrompt(prompt, ctx);
  if (moment === "end") return { forPerson: describeTurn((await endTurn(ctx))?.changes.length ?? 0) };
  if (!call || (call.script && moment === "after" && onlyReads(call.script))) return {};
  if (moment === "before") return await beforeCall(call, ctx);
  // This hook fires when a background command starts, so its record stays open to the end of the turn.
  if (call.isBackground) return {};
  const closed = await closeRecord(ctx, call.key);
  if (!closed) return {};
  if (call.files) await checkEdit(closed, ctx);
  const lines = [
    ...call.script ? describeCommand(closed, ctx) : [],
    ...warnings.map((each) => `codextools: ${each}`),
  ];
  return { forModel: lines.join("\n") || undefined };
}

async function beforePrompt(prompt: string, ctx: Context): Promise<HookOutcome> {
  await beginTurn(ctx, { prompt });
  const { workspace, home } = ctx.settings;
  if (!isWithin(realLocation(home), workspace) || !isNews("home", ctx.actor, ctx.env)) return {};
  return {
    forPerson:
      `codextools does not record all of ${workspace}, only the files that a command or an edit names. ` +
      "Start in a project's folder to be able to undo everything.",
  };
}

async function beforeCall(
  { key, tool, cwd, reason, script, files, isBackground }: OwnCall,
  ctx: Context,
): Promise<HookOutcome> {
  const call = { key, tool, reason, isBackground, command: script?.text };
  const real = files?.map((path) => realLocation(path));
  try {
    if (script) {
      vetScript(script, ctx.settings.denyCommands);
      if (onlyReads(script)) return {};
      await guardCommand({ command: script, cwd, env: ctx.env }, ctx);
    } else await guardEdit(real!, ctx);
  } catch (error) {
    if (error instanceof ToolError && error.code === "refused") {
      return { refusal: `${error.message} ${spellAdvice(error.next, "mcp")}` };
    }
    // What the guard could not read is still recorded.
    await openRecord(ctx, call);
    throw error;
  }
  // An edit whose files cannot be told is recorded like a command.
  await openRecord(ctx, { ...call, files: real?.length ? real : undefined });
  return {};
}

function describeTurn(changes: number): string | undefined {
  if (changes === 0) return undefined;
  return `codextools recorded ${counted(changes, "change")} in this turn. ` +
    'See them with "codextools review", or take them back with "codextools undo --turn".';
}

function failureNotice({ message }: ToolError): string {
  return `codextools has stopped recording, so the agent's changes may not be undoable. ${message} ` +
    'Run "codextools doctor".';
}

/** Whether this conversation has yet to hear of a subject. It has from then on. */
function isNews(subject: string, actor: Actor | undefined, env: Environment): boolean {
  try {
    // The state folder may be what has failed, and the next hook may run in another process.
    const marker = join(
      temporaryFolder(env),
      `codextools-told-${hashText(JSON.stringify([subject, actor]))}`,
    );
    Deno.writeTextFileSync(marker, "", { createNew: true });
    return true;
  } catch (error) {
    return !(error instanceof Deno.errors.AlreadyExists);
  }
}
