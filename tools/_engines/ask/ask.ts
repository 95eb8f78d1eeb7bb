import type { Advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import type { Context, Question } from "../../tool.ts";
import { type AskResult, type AutoAnswer, questionPage, type WindowLook } from "./question_page.ts";
import { showPage } from "../chromium/mod.ts";

export interface AskOptions extends WindowLook {
  /** Withdraws the question: the window closes and the answer is `closed`. The call's own cancel throws instead. */
  signal?: AbortSignal;
  /** For `ui_dialog_input` alone. Nothing that approves or consents may answer itself. */
  autoAnswer?: AutoAnswer;
}

const CLIENT_ACTIONS = { accept: "returned", decline: "declined", cancel: "cancelled" };

/** The one way to put a question to a person. Throws `unavailable` at once with nobody to ask. */
export async function askPerson(
  question: Question,
  ctx: Context,
  options: AskOptions = {},
): Promise<AskResult> {
  const signal = AbortSignal.any([ctx.signal, ...options.signal ? [options.signal] : []]);
  const closed: AskResult = { choice: "closed", input: question.input?.initial ?? "", automatic: false };
  try {
    signal.throwIfAborted();
    ctx.progress(0, undefined, `Waiting for a person: ${question.title}`);
    const outcome = await reachPerson(ctx, {
      inWindow: async () =>
        await showPage<AskResult>(
          await questionPage(question, options, ctx, options.autoAnswer),
          ctx,
          signal,
        ),
      throughEntrance: (ask) => askThroughEntrance(ask, question, options.autoAnswer, signal),
    });
    // An answer that crossed with the withdrawal must not count.
    signal.throwIfAborted();
    if (outcome?.clientAction) {
      ctx.warn(
        `The client ${CLIENT_ACTIONS[outcome.clientAction]} the question with no choice made, so this is ` +
          "not the user's answer, and they may not have seen it. Ask them in your reply.",
      );
    }
    return outcome ?? closed;
  } catch (error) {
    ctx.signal.throwIfAborted();
    if (signal.aborted) return closed;
    throw error;
  }
}

export interface Ways<Outcome> {
  /** Throws a `ToolError` when no window can open. */
  inWindow(): Promise<Outcome>;
  /** Absent when this entrance cannot carry the matter. */
  throughEntrance?(ask: NonNullable<Context["ask"]>): Promise<Outcome>;
  /** What to do when there is nobody to ask, in place of the usual advice. */
  otherwise?: Advice;
}

/**
 * Takes the way that the `ask` setting names: a window, or the entrance (MCP elicitation, or the CLI's terminal).
 * `auto` tries them in that order. Throws `unavailable` when none works.
 */
export async function reachPerson<Outcome>(ctx: Context, ways: Ways<Outcome>): Promise<Outcome> {
  const { ask: way, entrance } = ctx.settings;
  const obstacles: string[] = [];
  if (way === "auto" || way === "window") {
    try {
      return await ways.inWindow();
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      obstacles.push(error.message);
    }
  }
  const entranceWay = entrance === "mcp" ? "client" : "terminal";
  if (way === "auto" || way === entranceWay) {
    if (ctx.ask && ways.throughEntrance) return await ways.throughEntrance(ctx.ask);
    const lack = entrance === "mcp" ? "The client has no elicitation." : "There is no terminal to ask on.";
    obstacles.push(ways.throughEntrance ? lack : "This needs a window.");
  } else if (way !== "window") {
    obstacles.push(`--ask ${way} does not work ${entrance === "mcp" ? "over MCP" : "on the command line"}.`);
  }
  throw new ToolError(
    "unavailable",
    `There is nobody to ask. ${obstacles.join(" ")}`,
    ways.otherwise ??
      (entrance === "mcp"
        ? "Ask the user in your reply instead. `codextools doctor` shows what a window needs."
        : "Run it on a terminal or a desktop, and check --ask and --browser-path."),
  );
}

async function askThroughEntrance(
  ask: NonNullable<Context["ask"]>,
  question: Question,
  auto: AutoAnswer | undefined,
  signal: AbortSignal,
): Promise<AskResult> {
  const timeUp = new AbortController();
  const timer = auto && setTimeout(() => timeUp.abort(), auto.afterMs);
  try {
    return { ...await ask(question, AbortSignal.any([signal, timeUp.signal])), automatic: false };
  } catch (error) {
    if (!auto || !timeUp.signal.aborted) throw error;
    return { choice: auto.choice, input: question.input?.initial ?? "", automatic: true };
  } finally {
    clearTimeout(timer);
  }
}
