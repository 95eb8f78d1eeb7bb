import * as z from "zod";
import { ToolError } from "#base/errors.ts";
import { allRare, frameFields, rareTimeoutField, snapshotCapFields } from "../browser/_lib/fields.ts";
import * as browsers from "../browser/_lib/sessions.ts";
import { renderSnapshot, type Snapshot, snapshotNotes, takeSnapshot } from "../browser/_lib/snapshot/take.ts";
import { type Context, defineTool } from "../tool.ts";
import { consentFields, fullPage, includeScreenshot, ocrFields, sessionId } from "./_lib/fields.ts";
import {
  readSession,
  renderTranscript,
  transcribe,
  type Transcript,
  transcriptNotes,
} from "./_lib/reading.ts";
import { allSessions, claimId, desktopSessions, requireSession, startDesktop } from "./_lib/sessions.ts";

const input = z.object({
  session_id: sessionId.optional().describe("Default: the newest"),
  source: z.enum(["auto", "browser", "desktop"]).default("auto"),
  ...consentFields,
  ...allRare({ ...frameFields, ...ocrFields, full_page: fullPage }),
  ...snapshotCapFields(1500, 2000),
  include_screenshot: includeScreenshot,
  ...rareTimeoutField,
});

type Arguments = z.output<typeof input>;
type FromPage = Snapshot & { source: "browser_session"; read_mode: "dom_snapshot" };
type FromDesktop = Transcript & {
  source: "desktop_ocr";
  read_mode: "ocr";
  desktop_started: boolean;
  browser_error?: string;
};

/** Failures of the browser itself. A refusal by policy, a dialog or a wrong frame is no reason to look at the screen. */
const BROWSER_FAULTS = ["unavailable", "failed", "timeout", "not_found"];

async function readDesktop(
  id: string | undefined,
  args: Arguments,
  ctx: Context,
  browserError?: string,
): Promise<FromDesktop> {
  // While the browser session lives, its id must go on meaning its page.
  const name = id !== undefined && browsers.findSession(id) ? `${id}-desktop` : id;
  const known = name === undefined
    ? desktopSessions().at(-1)
    : desktopSessions().find((each) => each.id === name);
  const session = known ?? await startDesktop(claimId(name, "browser-read", ctx), 1, ctx);
  try {
    const transcript = transcribe(await readSession(session, args, ctx), ctx);
    return {
      ...transcript,
      source: "desktop_ocr",
      read_mode: "ocr",
      desktop_started: !known,
      browser_error: browserError,
    };
  } catch (error) {
    if (!known) await session.stop();
    throw error;
  }
}

function meansDesktop({ session_id: id, source }: Arguments, ctx: Context): boolean {
  if (source !== "auto") return source === "desktop";
  if (id !== undefined) return desktopSessions().some((each) => each.id === id);
  const newest = allSessions(ctx).sort((a, b) => a.createdAt - b.createdAt).at(-1);
  return newest?.surface.environment !== "browser";
}

export default defineTool({
  name: "browser_read_active",
  level: "L4",
  description:
    "Read what a hand-off shows: the page's outline if there is a browser session, else the desktop by OCR.",
  details:
    "It never attaches. `auto` turns to the desktop, with the person's consent, when the session is a desktop " +
    "one, none is open, or a visible browser cannot be read any more. An unknown `session_id` is an error unless `source` is `desktop`.",
  input,
  examples: [{}, { source: "desktop" }],
  hints: { readOnly: true, destructive: false },
  stateful: true,
  async run(args, ctx): Promise<FromPage | FromDesktop> {
    if (meansDesktop(args, ctx)) return await readDesktop(args.session_id, args, ctx);
    const id = args.session_id ?? browsers.allSessions().at(-1)?.id;
    let browser: browsers.BrowserSession | undefined;
    try {
      browser = browsers.requireSession(id);
      return {
        ...await takeSnapshot(browser, args, ctx),
        source: "browser_session",
        read_mode: "dom_snapshot",
      };
    } catch (error) {
      if (args.source === "browser" || !(error instanceof ToolError)) throw error;
      // A mistyped id: this error also lists the desktop sessions.
      if (!browser && error.code === "not_found") requireSession(id!, ctx);
      if (browser?.connection.provenance.headless || !BROWSER_FAULTS.includes(error.code)) throw error;
      return await readDesktop(id, args, ctx, error.message).catch((second) => {
        if (!(second instanceof ToolError)) throw second;
        throw new ToolError(
          second.code,
          `${error.message}\nNor could the desktop be read: ${second.message}`,
          error.next,
        );
      });
    }
  },
  cli: { positionals: ["session_id"] },
  render(result, view) {
    if (result.source === "browser_session") return renderSnapshot(result);
    const { browser_error, desktop_started, session_id } = result;
    const which = (desktop_started || browser_error) &&
      `Reading the screen in desktop session ${session_id}.`;
    return [browser_error, which, renderTranscript(result, view)].filter(Boolean).join("\n");
  },
  notes: (result, view) =>
    result.source === "browser_session" ? snapshotNotes(result, view) : transcriptNotes(result, view),
});
