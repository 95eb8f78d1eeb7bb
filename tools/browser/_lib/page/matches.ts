// Waits for a selector to match, and says what was probably meant when it does not.
import { distance } from "fastest-levenshtein";
import type { Frame } from "playwright-core";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { within } from "#base/async/waiting.ts";
import { ignore, isLoaded } from "../session/tab.ts";
import type { PageStep } from "./step.ts";

declare const document: Document;
declare const CSS: typeof globalThis.CSS;

/** A page that has loaded nothing and kept its size for so long is not about to show the element. */
export const IDLE_MS = 3000;
const POLL_MS = 50;
const ADVICE_MS = 2000;
const MAX_SUGGESTIONS = 3;
const MAX_SCANNED_ELEMENTS = 5000;

/** How many elements match, once any does. */
export async function awaitMatch(step: PageStep, frame: Frame, selector: string): Promise<number> {
  const { activity } = step.session;
  const started = performance.now();
  let [state, changed] = ["", started];
  while (true) {
    const count = await frame.locator(selector).count().catch((error) => {
      if (!/context was destroyed/.test(error.message)) throw error;
      return 0;
    });
    if (count > 0) return count;
    const now = performance.now();
    if (now - started >= step.timeoutMs) {
      throw await noMatch(step, frame, selector, `waited ${step.timeoutMs} ms`);
    }
    if (!step.isPatient) {
      const latest = `${activity.exchanges.lastId} ${await frame.evaluate(sizeOfPage).catch(ignore)}`;
      if (latest !== state || activity.isLoading) [state, changed] = [latest, performance.now()];
      if (now - changed >= IDLE_MS) {
        throw await noMatch(
          step,
          frame,
          selector,
          `the page was idle for ${IDLE_MS} ms; ${
            step.ctx.view.args({ timeout_ms: step.timeoutMs })
          } waits longer`,
        );
      }
    }
    await step.pause(POLL_MS);
  }
}

function sizeOfPage(): string {
  return `${document.getElementsByTagName("*").length} ${document.body?.textContent.length}`;
}

async function noMatch(step: PageStep, frame: Frame, selector: string, wait: string): Promise<ToolError> {
  // The advice gets time of its own, so that it cannot turn this error into a timeout.
  step.allow(ADVICE_MS);
  const briefly = <Value>(work: Promise<Value>): Promise<Value | undefined> =>
    within(ADVICE_MS, work.catch(ignore));
  const [names = [], ...counts] = await Promise.all([
    briefly(frame.evaluate(namesInPage, MAX_SCANNED_ELEMENTS)),
    ...step.page.frames().map((other) =>
      other !== frame && isLoaded(other) ? briefly(other.locator(selector).count()) : 0
    ),
  ]);
  const frame_index = counts.findIndex(Boolean);
  const near = nearest(selector, names);
  const inFrame = frame_index < 0 ? "" : advice`It matches with ${{ args: { frame_index } }}. `;
  const nearby = near.length > 0 ? `Nearest: ${near.join(", ")}. ` : "";
  return new ToolError(
    "no_match",
    `No element matches ${selector} (${wait}).`,
    advice`${inFrame}${nearby}${{
      tool: "browser_snapshot",
    }} shows the page, with refs that also reach into frames.`,
  );
}

/** A selector that works, and the name in it. */
type Named = [selector: string, name: string];

/** Runs in the page. */
function namesInPage(most: number): Named[] {
  const names = new Map<string, string>();
  for (const node of [...document.querySelectorAll("body *")].slice(0, most)) {
    if (node.localName === "form" || !node.checkVisibility()) continue;
    if (node.id) names.set(`#${CSS.escape(node.id)}`, node.id);
    for (const name of node.classList) names.set(`.${CSS.escape(name)}`, name);
    for (const key of ["name", "aria-label", "placeholder", "data-testid"]) {
      const value = node.getAttribute(key);
      if (value) names.set(`[${key}=${JSON.stringify(value)}]`, value);
    }
    const text = node.childElementCount === 0 || node.matches("a, button") ? node.textContent : "";
    const words = text.trim().replace(/\s+/g, " ");
    if (words) names.set(`text=${words}`, words);
  }
  return [...names].filter(([selector]) => selector.length <= 80);
}

function nearest(selector: string, names: Named[]): string[] {
  // The most telling part of a selector is its text, or else its last name.
  const [, text] = selector.match(/^text=["']?(.+?)["']?$/) ?? selector.match(/["']([^"']+)["'][^"']*$/) ??
    [];
  const wanted = (text ?? selector.match(/[\p{L}\d_-]+/gu)?.at(-1) ?? "").toLowerCase().slice(0, 100);
  const unlikeness = (name: string): number => {
    const share = distance(wanted, name) / Math.max(wanted.length, name.length);
    const overlaps = Math.min(wanted.length, name.length) >= 3 &&
      (name.includes(wanted) || wanted.includes(name));
    return overlaps ? share / 2 : share;
  };
  return names.map(([found, name]) => ({ found, score: unlikeness(name.toLowerCase()) }))
    .filter(({ score }) => score <= 0.5).sort((a, b) => a.score - b.score)
    .slice(0, MAX_SUGGESTIONS).map(({ found }) => found);
}
