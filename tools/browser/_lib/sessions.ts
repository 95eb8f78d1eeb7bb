// The open browser sessions. To work in one, see `read` and `act` in page/, and `takeSnapshot` in snapshot/.
import * as z from "zod";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { endOnShutdown } from "#base/async/lifetime.ts";
import type { Context } from "../../tool.ts";
import {
  type ArgumentsOf,
  attachFields,
  launchFields,
  type Pacing,
  pacingFields,
  timeoutField,
} from "./fields.ts";
import type { Effects } from "./page/effects.ts";
import { resolveAddress } from "./page/addresses.ts";
import { navigate } from "./page/navigation.ts";
import { attach, type AttachChoice } from "./session/attach.ts";
import { launch, type LaunchChoice } from "./session/launch.ts";
import { loadLogin } from "./session/logins.ts";
import { type BrowserConnection, BrowserSession, type Description, sessionEnded } from "./session/session.ts";
import { ignore } from "./session/tab.ts";
import { pageLabel } from "./session/tab_choice.ts";

export type { BrowserSession, Description };

/** Whatever is left out takes the default of `browser_session_start`. Other keys are ignored. */
type SessionOptions = Partial<ArgumentsOf<typeof pacingFields>> & { session_id?: string };
export type LaunchOptions = SessionOptions & Partial<LaunchChoice> & { url?: string; login?: string };
export type AttachOptions = SessionOptions & Partial<AttachChoice>;

export const MAX_SESSIONS = 16;
const REMEMBERED_ENDINGS = 100;

const open = new Map<string, { session: BrowserSession; release(): void }>();
const opening = new Set<string>();
/** Why sessions that nobody stopped have ended, for the next call that names one. */
const endings = new Map<string, string>();

/** An id that is not in use, such as `browser-1767225600000`. */
export function newSessionId(prefix = "browser"): string {
  let time = Date.now();
  while (isTaken(`${prefix}-${time}`)) time++;
  return `${prefix}-${time}`;
}

function isTaken(id: string): boolean {
  return open.has(id) || opening.has(id);
}

export function allSessions(): BrowserSession[] {
  return [...open.values()].map(({ session }) => session);
}

/** The open session with this id, if there is one. */
export function findSession(id: string): BrowserSession | undefined {
  return open.get(id)?.session;
}

/** The session with this id or, with no id, the only one. Throws an error that says what is open. */
export function requireSession(id: string | undefined): BrowserSession {
  const session = id === undefined ? (open.size === 1 ? allSessions()[0] : undefined) : findSession(id);
  if (session) return session;
  const meant = id ?? (open.size === 0 ? [...endings.keys()].at(-1) : undefined);
  if (meant !== undefined && endings.has(meant)) throw sessionEnded(meant, endings.get(meant)!);
  const next = open.size > 0
    ? `Open sessions: ${[...open.keys()].join(", ")}.`
    : advice`Open one with ${{ tool: "browser_session_start" }} or ${{ tool: "browser_session_attach" }}.`;
  if (id !== undefined) throw new ToolError("not_found", `There is no browser session "${id}".`, next);
  if (open.size === 0) throw new ToolError("not_found", "No browser session is open.", next);
  const naming = advice`${next} Name one, as in ${{ args: { session_id: allSessions()[0].id } }}.`;
  throw new ToolError("invalid_arguments", "Several browser sessions are open.", naming);
}

/** Launches a browser and opens `url` in it. If that fails, nothing is left running. */
export async function launchSession(
  options: LaunchOptions,
  ctx: Context,
): Promise<{ session: BrowserSession; result: Description & { started: true; effects?: Effects } }> {
  const choice = z.object({ ...launchFields, ...timeoutField }).parse(options);
  const url = options.url ? resolveAddress(options.url, ctx) : undefined;
  const login = options.login ? await loadLogin(options.login, ctx) : undefined;
  const session = await register(options, choice.timeout_ms, ctx, () => launch(choice, login, ctx));
  try {
    const visit = url ? await navigate(session, { url, timeout_ms: choice.timeout_ms }, ctx) : undefined;
    return { session, result: { started: true, ...await session.describe(), effects: visit?.effects } };
  } catch (error) {
    await stopSession(session.id);
    if (!(error instanceof ToolError)) throw error;
    throw new ToolError(error.code, `${error.message} The browser was closed again.`, error.next);
  }
}

/** Takes over a tab of a running browser. The error's code is `unavailable` when no browser answers. */
export async function attachSession(
  options: AttachOptions,
  ctx: Context,
): Promise<
  {
    session: BrowserSession;
    result: Description & { attached: true; context_index: number; page_count: number };
  }
> {
  const choice = z.object({ ...attachFields, ...timeoutField }).parse(options);
  const session = await register(options, choice.timeout_ms, ctx, () => attach(choice, ctx));
  if (session.pacing.bring_to_front) await session.page.bringToFront().catch(ignore);
  const counts = { context_index: choice.context_index, page_count: session.context.pages().length };
  return { session, result: { attached: true, ...await session.describe(), ...counts } };
}

/** Closes a launched browser, or detaches from an attached one. False if no such session is open. */
export async function stopSession(id: string): Promise<boolean> {
  const entry = open.get(id);
  endings.delete(id);
  if (!entry) return false;
  await end(entry.session, "it was stopped");
  return true;
}

/** One line about a session. */
export function renderSession(session: Description): string {
  const how = session.attached_via_cdp
    ? `attached to ${session.cdp_url}`
    : session.headless
    ? "headless"
    : "visible";
  return `${session.session_id} (${session.browser}, ${how}): ${pageLabel(session)}`;
}

async function end(session: BrowserSession, reason: string): Promise<void> {
  const { release } = open.get(session.id)!;
  session.end(reason);
  open.delete(session.id);
  await session.connection.close();
  release();
}

async function register(
  options: SessionOptions,
  timeoutMs: number,
  ctx: Context,
  connect: () => Promise<BrowserConnection>,
): Promise<BrowserSession> {
  const id = options.session_id ?? newSessionId();
  const stop = { tool: "browser_session_stop" };
  if (isTaken(id)) {
    throw new ToolError(
      "conflict",
      `Browser session "${id}" exists already.`,
      advice`Use it, or end it with ${stop}.`,
    );
  }
  if (open.size + opening.size >= MAX_SESSIONS) {
    throw new ToolError(
      "too_large",
      `${MAX_SESSIONS} browser sessions are open.`,
      advice`End one with ${stop}.`,
    );
  }
  const pacing = pacingFrom(options);
  opening.add(id);
  const connecting = connect();
  const release = endOnShutdown(async () => await (await connecting).close());
  try {
    const connection = await connecting;
    if (ctx.signal.aborted) await connection.close();
    ctx.signal.throwIfAborted();
    const session: BrowserSession = new BrowserSession(id, connection, pacing, timeoutMs, (reason) => {
      if (session.endedBecause) return;
      endings.set(id, reason);
      if (endings.size > REMEMBERED_ENDINGS) endings.delete(endings.keys().next().value!);
      end(session, reason);
    });
    endings.delete(id);
    open.set(id, { session, release });
    return session;
  } catch (error) {
    release();
    throw error;
  } finally {
    opening.delete(id);
  }
}

function pacingFrom(options: SessionOptions): Pacing {
  const schema = z.object(pacingFields);
  const { fast, ...pacing } = schema.parse(options);
  const pauses = ["pre_action_delay_ms", "post_action_delay_ms", "typing_delay_ms"] as const;
  if (fast) Object.assign(pacing, { human_like: false, slow_mo_ms: 0 });
  // The original's recipe for full speed names only these two, so the pauses that nobody chose go with them.
  if (!pacing.human_like && pacing.slow_mo_ms === 0) {
    const usual = schema.parse({});
    for (const pause of pauses) if (pacing[pause] === usual[pause]) pacing[pause] = 0;
  }
  return pacing;
}
