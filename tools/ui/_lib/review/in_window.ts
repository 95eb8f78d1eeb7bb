import { IS_MACOS } from "#base/system/platform.ts";
import { askerOf, isChineseLocale } from "../../../_engines/ask/mod.ts";
import { showPage, type WindowPage } from "../../../_engines/chromium/mod.ts";
import type { Context } from "../../../tool.ts";
import type { Part, ReviewSource, Turn, Verdict } from "./model.ts";
import { CHINESE, ENGLISH } from "./words.ts";

/** What review.page.ts starts with. */
export interface ReviewData {
  turns: Turn[];
  asker: string;
  message: string;
  commandKey: string;
}

/** What the page asks for later. */
export type ReviewQuery = { step: string; path?: string } | { rejected: Part[] };

/** Undefined when the person closes the window without applying. */
export async function reviewInWindow(
  source: ReviewSource,
  message: string,
  ctx: Context,
): Promise<Verdict | undefined> {
  const isChinese = isChineseLocale(ctx.env);
  const data: ReviewData = {
    turns: source.turns,
    asker: askerOf(ctx, isChinese),
    message,
    commandKey: IS_MACOS ? "⌘" : "Ctrl",
  };
  const page: WindowPage<ReviewQuery> = {
    name: "review",
    title: `${(isChinese ? CHINESE : ENGLISH).title} — ${data.asker}`,
    isChinese,
    data,
    width: 1180,
    height: 780,
    raise: true,
    answerQuery: (query) =>
      "rejected" in query
        ? source.obstacleTo(query.rejected)
        : query.path === undefined
        ? source.contentsOf(query.step)
        : source.diffOf(query.step, query.path),
  };
  return await showPage<Verdict | undefined>(page, ctx, ctx.signal);
}
