import type { Frame, Locator, Page } from "playwright-core";
import { countChars, counted, takeChars } from "#base/text/strings.ts";
import type { Context, View } from "../../../tool.ts";
import { within } from "#base/async/waiting.ts";
import type { FrameChoice } from "../fields.ts";
import { maskUrl } from "../network/masking.ts";
import { isTimeout } from "../page/failures.ts";
import { type PageStep, read } from "../page/step.ts";
import { chooseFrame, type FrameFacts, frameFacts, frameLine, locate, refSelector } from "../page/targets.ts";
import type { BrowserSession } from "../session/session.ts";
import { ignore, isLoaded } from "../session/tab.ts";
import { pageLabel } from "../session/tab_choice.ts";
import { addDetails, overlayLines } from "./details.ts";
import { addHints } from "./hints.ts";
import { type AriaNode, holdsTypedText, outline, type OutlineLine } from "./outline.ts";
import { contentOfElement } from "./page_text.ts";
import { filterLines, layOut } from "./paging.ts";
import { modalPart, withDrawnToggles, withoutDecoration } from "./pruning.ts";

export interface SourceOptions extends FrameChoice {
  /** Absent means no limit, and 0 means empty. */
  max_html_chars?: number;
  max_text_chars?: number;
  timeout_ms?: number;
}

export interface SnapshotOptions extends SourceOptions {
  selector?: string;
  show?: "outline" | "text" | "html";
  filter?: string;
  offset?: number;
}

/** The original's snapshot. */
export interface PageSource extends FrameFacts {
  session_id: string;
  url: string;
  title: string;
  html: string;
  text: string;
  html_length: number;
  text_length: number;
}

export interface Snapshot extends PageSource {
  /** One page of the outline, or of whatever `show` asked for. */
  content: string;
  show: NonNullable<SnapshotOptions["show"]>;
  selector?: string;
  filter?: string;
  offset: number;
  total_lines: number;
  next_offset: number | null;
  match_count?: number;
}

/** Room for the keys and the heading around the content. */
const HEADING_ROOM = " ".repeat(400);
const UNLOADED_FRAME_MS = 750;
const BUSY_FRAME_MS = 5000;

/** The page's HTML and visible text, cut to the caps. */
export function readSource(
  session: BrowserSession,
  options: SourceOptions,
  ctx: Context,
): Promise<PageSource> {
  return read(
    session,
    options,
    ctx,
    async (step) => sourceOf(step, await chooseFrame(step, options), options),
  );
}

/** The source and one page of the outline. `html` and `text` are empty unless the reply is JSON. */
export function takeSnapshot(
  session: BrowserSession,
  options: SnapshotOptions,
  ctx: Context,
): Promise<Snapshot> {
  const { selector, show = "outline", filter, offset = 0 } = options;
  const { format } = ctx.settings;
  return read(session, options, ctx, async (step) => {
    const { frame, element } = selector
      ? await locate(step, selector, options)
      : { frame: await chooseFrame(step, options), element: undefined };
    if (selector && refSelector(selector)) await element!.waitFor({ ...step.limits, state: "attached" });
    const caps = format === "json" ? options : { max_html_chars: 0, max_text_chars: 0 };
    const [source, all] = await Promise.all([
      sourceOf(step, frame, caps, element),
      show === "outline"
        ? outlineOf(step, frame, element, Boolean(filter))
        : extract(step, frame, element, show).then((whole) =>
          whole.split(/\r?\n/).map((text) => ({ depth: 0, text }))
        ),
    ]);
    const filtered = filter ? filterLines(all, filter) : undefined;
    const page = ctx.page();
    const lines = layOut(filtered?.lines ?? all, page.room);
    const end = offset + page.reserve([source, HEADING_ROOM]).take(lines.slice(offset)).length;
    return {
      ...source,
      content: lines.slice(offset, end).join("\n"),
      show,
      selector,
      filter,
      offset,
      total_lines: lines.length,
      next_offset: end < lines.length ? end : null,
      match_count: filtered?.matches,
    };
  });
}

export function renderSnapshot(snapshot: Snapshot): string {
  const { content, match_count, total_lines, is_main_frame } = snapshot;
  const nothing = match_count === 0
    ? "(no line matches the filter)"
    : total_lines > 0
    ? `(there are only ${counted(total_lines, "line")})`
    : "(nothing is shown)";
  const frame = is_main_frame ? "" : `\nFrame ${frameLine(snapshot)}`;
  return `Page ${pageLabel(snapshot)}${frame}\n${content || nothing}`;
}

export function snapshotNotes(snapshot: Snapshot, view: View): string[] {
  const { session_id, selector, filter, show, frame_index, offset, next_offset, total_lines } = snapshot;
  if (next_offset === null) return [];
  const same = {
    session_id,
    ...selector && { selector },
    ...filter && { filter },
    ...show !== "outline" && { show },
    ...frame_index > 0 && { frame_index },
  };
  const next = `${view.tool("browser_snapshot")} ${view.args({ offset: next_offset, ...same })}`;
  const shown = `Lines ${offset + 1}-${next_offset} of ${total_lines}.`;
  return [`${shown} Continue with ${next}, or narrow it with filter or selector.`];
}

async function sourceOf(
  step: PageStep,
  frame: Frame,
  caps: SourceOptions,
  element?: Locator,
): Promise<PageSource> {
  const [html, text, facts, pageTitle] = await Promise.all([
    extract(step, frame, element, "html", caps.max_html_chars),
    extract(step, frame, element, "text", caps.max_text_chars),
    frameFacts(step.tab, frame),
    frame.parentFrame() ? step.tab.title() : undefined,
  ]);
  const title = pageTitle ?? facts.frame_title;
  const lengths = { html_length: countChars(html), text_length: countChars(text) };
  return {
    session_id: step.session.id,
    url: maskUrl(step.page.url()),
    title,
    html,
    text,
    ...lengths,
    ...facts,
  };
}

async function extract(
  step: PageStep,
  frame: Frame,
  element: Locator | undefined,
  form: "html" | "text",
  chars = Infinity,
): Promise<string> {
  if (chars === 0) return "";
  const root = element ?? frame.locator(":root");
  // Cut in the page first, generously, as a character may take two units.
  const start = await root.evaluate(contentOfElement, [form, chars * 2] as [string, number], step.limits);
  return takeChars(start, chars);
}

async function outlineOf(
  step: PageStep,
  frame: Frame,
  element: Locator | undefined,
  isSearched: boolean,
): Promise<OutlineLine[]> {
  const scope = element ??
    (frame === step.page.mainFrame() ? undefined : frame.locator("body, frameset").first());
  await inEveryFrame(step, (frame) => addHints(step.tab, frame));
  const part = scope && await treeOf(step, scope);
  // Only the refs of Playwright's latest snapshot work, so the whole page comes last. An element keeps its ref.
  const whole = await treeOf(step, step.page);
  const tree = part ?? whole;
  const [secrets] = await Promise.all([
    tree.some(holdsTypedText) ? passwordsIn(step) : undefined,
    addDetails(step.page, tree),
  ]);
  const modal = part || isSearched ? undefined : modalPart(tree);
  const lines = [
    ...await overlayLines(step.page, tree),
    ...outline(withDrawnToggles(withoutDecoration(modal ?? tree)), secrets),
  ];
  const rest = `(The page behind this modal dialog is left out. ${
    step.ctx.view.args({ selector: "body" })
  } shows it.)`;
  return modal ? [...lines, { depth: 0, text: rest }] : lines;
}

/**
 * Playwright spends its whole timeout on a frame that is lazy, stalled or busy, and then leaves that frame out.
 * So it gets a short one, and a longer one only if the page itself needs it.
 */
async function treeOf(step: PageStep, scope: Page | Locator): Promise<AriaNode[]> {
  const frames = step.page.frames();
  let timeout = frames.length === 1
    ? step.timeoutMs
    : frames.every(isLoaded)
    ? BUSY_FRAME_MS
    : UNLOADED_FRAME_MS;
  for (;; timeout *= 4) {
    try {
      const options = { ...step.limits, timeout: Math.min(timeout, step.timeoutMs), mode: "ai" } as const;
      return await scope.ariaSnapshotJSON(options) as AriaNode[];
    } catch (error) {
      if (!isTimeout(error) || timeout >= step.timeoutMs) throw error;
    }
  }
}

/** Playwright's tree has the values of password fields, which the user's browser may have filled in. */
async function passwordsIn(step: PageStep): Promise<Set<string>> {
  const values = await inEveryFrame(
    step,
    (frame): Promise<string[]> =>
      frame.locator("input[type=password]")
        .evaluateAll((fields: HTMLInputElement[]) =>
          fields.map(({ value }) => value.trim().replace(/\s+/g, " "))
        ),
  );
  return new Set(values.flatMap((each) => each ?? []));
}

/** A frame that fails gives undefined, and so does an inner one that stays busy. */
function inEveryFrame<Value>(
  { page }: PageStep,
  work: (frame: Frame) => Promise<Value>,
): Promise<(Value | undefined)[]> {
  return Promise.all(
    page.frames().filter(isLoaded).map((frame) => {
      const value = work(frame).catch(ignore);
      return frame.parentFrame() ? within(BUSY_FRAME_MS, value) : value;
    }),
  );
}
