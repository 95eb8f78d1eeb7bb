// The session in which a search or a question runs.
import * as z from "zod";
import { ToolError } from "#base/errors.ts";
import { rare } from "../../../fields.ts";
import type { Context } from "../../../tool.ts";
import {
  allRare,
  type ArgumentsOf,
  attachFields,
  launchFields,
  pacingFields,
  rareTimeoutField,
  sessionField,
} from "../fields.ts";
import {
  attachSession,
  type BrowserSession,
  findSession,
  launchSession,
  newSessionId,
  requireSession,
  stopSession,
} from "../sessions.ts";
import { openPage } from "../session/open_page.ts";

export const siteSessionFields = {
  session_id: sessionField.session_id.describe("Reused if open"),
  session_strategy: z.enum(["new_visible", "reuse", "cdp", "attach_or_new", "auto"]).default("new_visible"),
  submit_key: rare(z.string().min(1).default("Enter")),
  ...allRare({ ...attachFields, ...launchFields, ...pacingFields }),
  ...rareTimeoutField,
};

export interface SessionFacts {
  session_id: string;
  created_session: boolean;
  attached_via_cdp: boolean;
  cdp_error: string | null;
}

type Arguments = ArgumentsOf<typeof siteSessionFields>;

/** Runs `work` in the session that the strategy gives. A session opened for work that fails is closed again. */
export async function inSiteSession<Result>(
  args: Arguments,
  idPrefix: string,
  ctx: Context,
  work: (session: BrowserSession) => Promise<Result>,
): Promise<SessionFacts & Result> {
  const existing = args.session_strategy === "reuse"
    ? requireSession(args.session_id)
    : args.session_id === undefined
    ? undefined
    : findSession(args.session_id);
  const { session, cdp_error = null } = existing
    ? { session: existing }
    : await openSession({ ...args, session_id: args.session_id ?? newSessionId(idPrefix) }, ctx);
  try {
    const facts = {
      session_id: session.id,
      created_session: !existing,
      attached_via_cdp: session.isAttached,
    };
    return { ...facts, cdp_error, ...await work(session) };
  } catch (error) {
    if (!existing) await stopSession(session.id);
    throw error;
  }
}

async function openSession(
  args: Arguments,
  ctx: Context,
): Promise<{ session: BrowserSession; cdp_error?: string }> {
  const launching = { ...args, url: undefined };
  if (args.session_strategy === "new_visible") return await launchSession(launching, ctx);
  try {
    const { session } = await attachSession(args, ctx);
    // The tab that the user happens to have open may hold their work.
    const isNamed = args.page_index !== undefined || args.url_contains || args.title_contains;
    if (!isNamed && session.page.url() !== "about:blank") session.select(await openPage(session.context));
    return { session };
  } catch (error) {
    if (args.session_strategy === "cdp" || !(error instanceof ToolError) || error.code !== "unavailable") {
      throw error;
    }
    return { ...await launchSession(launching, ctx), cdp_error: error.message };
  }
}
