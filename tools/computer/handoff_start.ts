import { advice } from "#base/advice.ts";
import * as z from "zod";
import { ToolError } from "#base/errors.ts";
import {
  allRare,
  attachFields,
  launchFields,
  pacingFields,
  rareTimeoutField,
} from "../browser/_lib/fields.ts";
import { type Effects, withEffects } from "../browser/_lib/page/effects.ts";
import { attachSession, type Description, launchSession, renderSession } from "../browser/_lib/sessions.ts";
import { rare, withRole } from "../fields.ts";
import { type Context, defineTool } from "../tool.ts";
import { consentFields, monitorField, sessionId } from "./_lib/fields.ts";
import { describeOpening, type Opening, renderOpening } from "./_lib/opening.ts";
import { renderScreenshot } from "./_lib/pictures.ts";
import { claimId, sessionOfBrowser, startDesktop } from "./_lib/sessions.ts";

const input = z.object({
  session_id: sessionId.optional(),
  mode: z.enum(["auto", "desktop", "cdp", "visible"]).default("auto"),
  ...attachFields,
  page_index: rare(attachFields.page_index),
  url: withRole("url", z.string()).optional().describe("For visible"),
  task: rare(consentFields.task),
  capture_initial_screenshot: rare(z.boolean().default(false).describe("Needs the person's consent")),
  initial_full_page: rare(z.boolean().default(true)),
  monitor: monitorField,
  ...allRare(launchFields),
  ...pacingFields,
  fast: rare(pacingFields.fast),
  ...rareTimeoutField,
});

type Arguments = z.output<typeof input>;

interface Handoff {
  started: true;
  mode: "cdp" | "visible" | "desktop";
  session_id: string;
  browser_session_id: string | null;
  computer_use_session_id: string;
  computer_use_session: Opening;
  browser_session?: Description & { effects?: Effects };
  desktop_started?: true;
  cdp_error?: string;
}

/** A browser that does not answer. A tab filter that matches nothing is the caller's mistake instead. */
function isUnreachable(error: unknown): error is ToolError {
  return error instanceof ToolError && error.code === "unavailable";
}

async function handOffDesktop(
  id: string,
  args: Arguments,
  cdpFailure: ToolError | undefined,
  ctx: Context,
): Promise<Handoff> {
  const session = await startDesktop(id, args.monitor, ctx).catch((error) => {
    if (!cdpFailure || !(error instanceof ToolError)) throw error;
    const cause = `${cdpFailure.message}\nNor can the desktop be used: ${error.message}`;
    throw new ToolError(
      error.code,
      cause,
      advice`${cdpFailure.next} Or launch a browser with ${{ args: { mode: "visible" } }}.`,
    );
  });
  return {
    started: true,
    mode: "desktop",
    session_id: id,
    browser_session_id: null,
    computer_use_session_id: id,
    computer_use_session: await describeOpening(session, args, ctx),
    desktop_started: true,
    cdp_error: cdpFailure?.message,
  };
}

export default defineTool({
  name: "browser_handoff_start",
  level: "L4",
  description: "Take over the user's open browser: through its debugging port (cdp), or else through the " +
    "desktop, by OCR and computer_use_execute. visible launches a new one.",
  details: "`auto` falls back only when no browser answers; a tab filter that matches nothing is an error. " +
    "Nothing is captured until the person has consented.",
  input,
  examples: [{ url_contains: "dashboard", task: "Fill in the expense form" }, { mode: "desktop" }],
  hints: { destructive: false },
  stateful: true,
  async run(args, ctx): Promise<Handoff> {
    const id = claimId(args.session_id, "browser-handoff", ctx);
    if (args.url && args.mode !== "visible") {
      ctx.warn(`url is opened only with ${ctx.view.args({ mode: "visible" })}.`);
    }
    if (args.mode === "desktop") return await handOffDesktop(id, args, undefined, ctx);
    let opened;
    try {
      opened = await (args.mode === "visible" ? launchSession : attachSession)(
        { ...args, session_id: id },
        ctx,
      );
    } catch (error) {
      if (args.mode !== "auto" || !isUnreachable(error)) throw error;
      return await handOffDesktop(id, args, error, ctx);
    }
    return {
      started: true,
      mode: args.mode === "visible" ? "visible" : "cdp",
      session_id: id,
      browser_session_id: id,
      computer_use_session_id: id,
      browser_session: opened.result,
      computer_use_session: await describeOpening(sessionOfBrowser(opened.session, ctx), args, ctx),
    };
  },
  cli: { positionals: ["session_id"] },
  render({ browser_session, computer_use_session, cdp_error }, view) {
    if (browser_session) {
      const { initial_screenshot: shot } = computer_use_session;
      const lines = [`Session ${renderSession(browser_session)}`, shot && renderScreenshot(shot, view)];
      return withEffects(lines.filter(Boolean).join("\n"), browser_session.effects, view);
    }
    return [
      cdp_error,
      renderOpening(computer_use_session, view),
      `Read it with ${view.tool("browser_read_active")}, act with ${
        view.tool("computer_use_execute")
      }, and end it ` +
      `with ${view.tool("computer_use_session_stop")}. The browser's window must be in view.`,
    ].filter(Boolean).join("\n");
  },
});
