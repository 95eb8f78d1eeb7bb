import { ToolError, toToolError } from "#base/errors.ts";
import type { Context, View } from "../../tool.ts";
import { type ConsentedScreenshot, renderScreenshot, takeScreenshot } from "./pictures.ts";
import type { ComputerSession } from "./sessions.ts";
import type { Place } from "./surface.ts";

export interface FirstLook {
  capture_initial_screenshot: boolean;
  initial_full_page: boolean;
  task: string;
}

export interface Opening {
  started: true;
  session_id: string;
  environment: Place;
  display_width: number;
  display_height: number;
  created_at: number;
  browser_session_id: string | null;
  initial_screenshot?: ConsentedScreenshot;
}

/** Describes a new session, with its first screenshot if asked. If that fails, the session is ended again. */
export async function describeOpening(
  session: ComputerSession,
  look: FirstLook,
  ctx: Context,
): Promise<Opening> {
  const { id, surface: { environment } } = session;
  try {
    const { display_width, display_height } = await session.surface.describe(ctx);
    const request = { task: look.task, full_page: look.initial_full_page, force_reconfirm: false };
    return {
      started: true,
      session_id: id,
      environment,
      display_width,
      display_height,
      created_at: session.createdAt,
      browser_session_id: environment === "browser" ? id : null,
      initial_screenshot: look.capture_initial_screenshot
        ? await takeScreenshot(session, request, ctx)
        : undefined,
    };
  } catch (thrown) {
    await session.stop();
    const { code, message, next } = toToolError(thrown);
    throw new ToolError(code, `${message} The session was ended again.`, next);
  }
}

export function renderOpening(opening: Opening, view: View): string {
  const { session_id, environment, display_width, display_height, initial_screenshot } = opening;
  const heading = `Started ${environment} session ${session_id}, ${display_width}x${display_height}.`;
  return initial_screenshot ? `${heading}\n${renderScreenshot(initial_screenshot, view)}` : heading;
}
