// Finds the frame and the element that a call names.
import type { Frame, Locator, Page } from "playwright-core";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { shorten } from "#base/text/strings.ts";
import type { FrameChoice } from "../fields.ts";
import { maskUrl } from "../network/masking.ts";
import { ignore, isLoaded, type Tab } from "../session/tab.ts";
import { awaitMatch } from "./matches.ts";
import type { PageStep } from "./step.ts";

export interface FrameFacts {
  frame_index: number;
  frame_name: string;
  frame_url: string;
  frame_title: string;
  is_main_frame: boolean;
}

/** A ref as a snapshot prints it, or as callers used to other tools write it, and any selector chained to it. */
const REF = /^\s*\[?(?:aria-ref=|ref=|@)?((?:f\d+)?e\d+)\]?\s*(>>.*)?$/s;

/** How long a frame that is named but not there yet is waited for. */
const FRAME_MS = 3000;
const ANSWER_MS = 5000;
const POLL_MS = 50;
const OPERABLE =
  "a, button, input, label, summary, [role=button], [role=tab], [role=option], [role=menuitem]";

export async function frameFacts(tab: Tab, frame: Frame, knownTitle?: string): Promise<FrameFacts> {
  return {
    frame_index: tab.page.frames().indexOf(frame),
    frame_name: frame.name(),
    frame_url: maskUrl(frame.url()),
    frame_title: knownTitle ?? await tab.title(frame),
    is_main_frame: frame === tab.page.mainFrame(),
  };
}

export function frameLine({ frame_index, frame_name, frame_url }: Omit<FrameFacts, "frame_title">): string {
  return `${frame_index}: ${shorten(frame_url, 300) || "(not loaded)"}${
    frame_name ? ` name=${JSON.stringify(frame_name)}` : ""
  }`;
}

/** By index, else by exact name and part of the URL, else the main frame. */
export async function chooseFrame(step: PageStep, choice: FrameChoice): Promise<Frame> {
  const { frame_index, frame_name, frame_url_contains } = choice;
  if (frame_index === undefined && !frame_name && !frame_url_contains) return step.page.mainFrame();
  const matches = (frame: Frame, index: number): boolean =>
    frame_index !== undefined
      ? index === frame_index
      : (!frame_name || frame.name() === frame_name) && frame.url().includes(frame_url_contains ?? "");
  for (let waited = 0; waited <= Math.min(FRAME_MS, step.timeoutMs); waited += POLL_MS) {
    const frame = step.page.frames().find(matches);
    if (frame && isLoaded(frame)) {
      await step.tab.channel(frame);
      return frame;
    }
    await step.pause(POLL_MS);
  }
  if (step.page.frames().some(matches)) {
    throw new ToolError(
      "timeout",
      "That frame has not loaded.",
      "A lazy frame loads once it is scrolled to.",
    );
  }
  const frames = step.page.frames().map((frame, frame_index) =>
    frameLine({
      frame_index,
      frame_name: frame.name(),
      frame_url: maskUrl(frame.url()),
      is_main_frame: frame_index === 0,
    })
  );
  const wanted = JSON.stringify({ frame_index, frame_name, frame_url_contains });
  throw new ToolError("no_match", `No frame matches ${wanted}.`, `The frames are:\n${frames.join("\n")}`);
}

/** The ref in a selector as Playwright spells it, if the selector is a ref. */
export function refSelector(selector: string): string | undefined {
  const [, ref, chained = ""] = selector.match(REF) ?? [];
  return ref && `aria-ref=${ref} ${chained}`.trim();
}

/**
 * A ref's element in whichever frame it is, or a selector's first match. A dead ref fails at once.
 * With `prefers`, a hidden first match gives way to a visible one; for a "control", not if it is of a kind that
 * pages hide on purpose, such as a styled checkbox.
 */
export async function locate(
  step: PageStep,
  selector: string,
  choice: FrameChoice,
  prefers?: "visible" | "control",
): Promise<{ element: Locator; frame: Frame }> {
  step.selector = selector;
  const ref = refSelector(selector);
  if (!ref) {
    const frame = await chooseFrame(step, choice);
    const matches = frame.locator(selector);
    const count = await awaitMatch(step, frame, selector);
    if (frame.parentFrame()) await step.onFrame?.(frame);
    if (!prefers || count === 1) return { element: matches.first(), frame };
    return {
      element: await bestByText(step, frame, matches) ?? await visibleOne(step, frame, matches, prefers),
      frame,
    };
  }
  const frame = await frameOfRef(step.page, ref.split(" ")[0]).catch(ignore);
  if (!frame) {
    const next = advice`The page has changed. Take a new ${{ tool: "browser_snapshot" }}.`;
    throw new ToolError("no_match", `No element has the ref ${selector} now.`, next);
  }
  await step.tab.channel(frame);
  if (frame.parentFrame()) await step.onFrame?.(frame);
  return { element: step.page.locator(ref).first(), frame };
}

/** Asks an element that may be gone, without waiting for it. Playwright's `evaluateAll` would, but knows no refs. */
export async function askIfPresent<Value>(
  element: Locator,
  question: (node: HTMLElement) => Value,
): Promise<Value | undefined> {
  if (!await element.count().catch(ignore)) return undefined;
  return await element.evaluate(question, undefined, { timeout: ANSWER_MS }).catch(ignore);
}

/** `text=Delete` also matches "Delete all projects", and the heading above the button. */
async function bestByText(step: PageStep, frame: Frame, matches: Locator): Promise<Locator | undefined> {
  const [, text] = step.selector!.match(/^text=(?![/"'])((?:(?!>>).)+)$/) ?? [];
  if (!text) return undefined;
  let best = matches.visible();
  let count = await best.count();
  if (count === 0) return undefined;
  const narrowings = [
    frame.getByText(new RegExp(`^\\s*${RegExp.escape(text.trim())}\\s*$`, "i")),
    frame.locator(`:is(${OPERABLE}), :is(${OPERABLE}) *`),
    frame.getByText(text.trim(), { exact: true }),
    frame.locator(":not([aria-hidden=true], [aria-hidden=true] *)"),
  ];
  for (const narrowing of narrowings) {
    const left = count > 1 ? await best.and(narrowing).count() : 0;
    if (left > 0) [best, count] = [best.and(narrowing), left];
  }
  if (count > 1) {
    step.ctx.warn(`${step.selector} fits ${count} visible elements equally well, and the first was used.`);
  }
  return best.first();
}

async function visibleOne(
  step: PageStep,
  frame: Frame,
  matches: Locator,
  prefers: "visible" | "control",
): Promise<Locator> {
  const first = matches.first();
  if (await first.isVisible()) return first;
  const visible = await matches.visible().count();
  const hiddenOnPurpose = frame.locator("input:is([type=file], [type=checkbox], [type=radio])");
  if (visible === 0 || (prefers === "control" && await first.and(hiddenOnPurpose).count() > 0)) return first;
  if (visible > 1) {
    step.ctx.warn(
      `The first match of ${step.selector} is hidden, so the first of ${visible} visible ones was used.`,
    );
  }
  return matches.visible().first();
}

async function frameOfRef(page: Page, ref: string): Promise<Frame | null | undefined> {
  // A handle makes Playwright load its whole selector engine into the page a second time.
  if (page.frames().length === 1) return await page.locator(ref).count() > 0 ? page.mainFrame() : undefined;
  const handle = await page.$(ref);
  return await handle?.ownerFrame().finally(() => void handle.dispose().catch(ignore));
}
