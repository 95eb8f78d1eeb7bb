import { IS_MACOS } from "#base/system/platform.ts";
import type { Answer, Context, Question } from "../../tool.ts";
import type { WindowPage } from "../chromium/mod.ts";
import { askerOf } from "./asker.ts";
import { isChineseLocale } from "./locale.ts";
import { printable } from "./printable.ts";

export const DEFAULT_ACCENT = "#2563eb";

/** How a question's window looks. Other ways of asking ignore it. */
export interface WindowLook {
  /** In CSS pixels, inside the frame. */
  width?: number;
  /** When absent, the window is as tall as its content. */
  height?: number;
  compact?: boolean;
  /** A CSS colour for the accepting button. */
  accentColour?: string;
  /** Whether it comes to the front and takes the keyboard. True by default. */
  raise?: boolean;
  /** The detail is a Markdown document, which the person may edit. Escape then closes instead of declining. */
  isDocument?: boolean;
}

/** An answer that is given in the person's stead after a while. */
export interface AutoAnswer {
  afterMs: number;
  choice: Answer["choice"];
}

export interface AskResult extends Answer {
  /** Whether `autoAnswer` gave it, and no person. */
  automatic: boolean;
  /** The document as the person left it, if they changed it. */
  editedDetail?: string;
}

/** What question.page.ts gets. */
export interface QuestionData {
  question: Question;
  asker: string;
  /** The detail as HTML, when it is a document. */
  documentHtml?: string;
  auto?: AutoAnswer;
  compact?: boolean;
  accent: string;
  commandKey: string;
}

export async function questionPage(
  question: Question,
  look: WindowLook,
  ctx: Context,
  auto?: AutoAnswer,
): Promise<WindowPage<string>> {
  const isChinese = isChineseLocale(ctx.env);
  const markdown = look.isDocument ? await import("./markdown.ts") : undefined;
  const render = (text: string): string | undefined => markdown?.renderMarkdown(printable(text));
  const data: QuestionData = {
    question,
    asker: askerOf(ctx, isChinese),
    documentHtml: render(question.detail ?? ""),
    auto,
    compact: look.compact,
    accent: look.accentColour ?? DEFAULT_ACCENT,
    commandKey: IS_MACOS ? "⌘" : "Ctrl",
  };
  return {
    name: "question",
    title: `${question.title} — ${data.asker}`,
    isChinese,
    data,
    answerQuery: render,
    width: look.width ?? (question.detail ? 600 : 500),
    height: look.height,
    raise: look.raise ?? true,
  };
}
