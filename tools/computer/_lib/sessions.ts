// The sessions that the computer_use tools work in: the desktop sessions kept here, and every browser session.
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import * as browsers from "../../browser/_lib/sessions.ts";
import { endOnShutdown } from "#base/async/lifetime.ts";
import type { Context } from "../../tool.ts";
import { Consent } from "./consent/consent.ts";
import { DesktopSurface } from "./desktop_surface.ts";
import { PageSurface } from "./page_surface.ts";
import type { Surface } from "./surface.ts";

export interface ComputerSession {
  id: string;
  createdAt: number;
  surface: Surface;
  consent: Consent;
  stop(): Promise<unknown>;
}

export const MAX_DESKTOP_SESSIONS = 16;

const desktops = new Map<string, ComputerSession>();
/** Keyed by the session itself, so that a later one with the same id inherits no consent. */
const pages = new WeakMap<browsers.BrowserSession, ComputerSession>();
let unbound: Consent | undefined;
let lastIdTime = 0;

/** The consent of requests that name no session. It opens no session's door. */
export function globalConsent(ctx: Context): Consent {
  return unbound ??= new Consent({ sessionId: null, environment: null }, ctx.settings.stateDir);
}

export function sessionOfBrowser(browser: browsers.BrowserSession, ctx: Context): ComputerSession {
  const { id, createdAt } = browser;
  if (!pages.has(browser)) {
    const consent = new Consent({ sessionId: id, environment: "browser" }, ctx.settings.stateDir);
    const stop = (): Promise<unknown> => browsers.stopSession(id);
    pages.set(browser, { id, createdAt, surface: new PageSurface(browser), consent, stop });
  }
  return pages.get(browser)!;
}

export function desktopSessions(): ComputerSession[] {
  return [...desktops.values()];
}

export function allSessions(ctx: Context): ComputerSession[] {
  return [...desktops.values(), ...browsers.allSessions().map((browser) => sessionOfBrowser(browser, ctx))];
}

export function findSession(id: string, ctx: Context): ComputerSession | undefined {
  return allSessions(ctx).find((session) => session.id === id);
}

export function requireSession(id: string, ctx: Context): ComputerSession {
  const sessions = allSessions(ctx);
  const session = sessions.find((each) => each.id === id);
  if (session) return session;
  const open = sessions.map((each) => `${each.id} (${each.surface.environment})`).join(", ");
  const next = open
    ? `Open sessions: ${open}.`
    : advice`Start one with ${{ tool: "computer_use_session_start" }}.`;
  throw new ToolError("not_found", `There is no open session "${id}".`, next);
}

/** The given id if it is free, else an error; with none given, a new one. */
export function claimId(given: string | undefined, prefix: string, ctx: Context): string {
  if (given !== undefined && findSession(given, ctx)) {
    const next = advice`Use it, or end it with ${{ tool: "computer_use_session_stop" }}.`;
    throw new ToolError("conflict", `Session "${given}" exists already.`, next);
  }
  // Calls that arrive together would otherwise draw the same time before either has its session.
  return given ?? `${prefix}-${lastIdTime = Math.max(Date.now(), lastIdTime + 1)}`;
}

/** Fails, leaving nothing, where there is no desktop to drive. It captures nothing. */
export async function startDesktop(id: string, monitor: number, ctx: Context): Promise<ComputerSession> {
  claimId(id, "", ctx);
  if (desktops.size >= MAX_DESKTOP_SESSIONS) {
    const next = advice`End one with ${{ tool: "computer_use_session_stop" }}: ${
      [...desktops.keys()].join(", ")
    }.`;
    throw new ToolError("too_large", `${MAX_DESKTOP_SESSIONS} desktop sessions are open.`, next);
  }
  const consent = new Consent({ sessionId: id, environment: "desktop" }, ctx.settings.stateDir);
  const surface = new DesktopSurface(ctx.env, monitor);
  const release = endOnShutdown(() => surface.close());
  const stop = async (): Promise<void> => {
    if (desktops.get(id) === session) desktops.delete(id);
    await surface.close();
    release();
  };
  const session: ComputerSession = { id, createdAt: Date.now() / 1000, surface, consent, stop };
  desktops.set(id, session);
  try {
    await surface.describe(ctx);
    return session;
  } catch (error) {
    await stop();
    throw error;
  }
}
