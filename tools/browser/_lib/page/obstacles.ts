// Ends the wait for an element that will not become usable, long before the timeout would.
import { advice } from "#base/advice.ts";
import { sleep } from "#base/async/waiting.ts";
import { ToolError } from "#base/errors.ts";
import { ignore } from "../session/tab.ts";
import type { Target } from "./dom.ts";
import { elementTimeout, wasClickSent } from "./failures.ts";
import { ask, type Kit } from "./kit.ts";
import { IDLE_MS } from "./matches.ts";
import type { PageStep } from "./step.ts";

/** A control is often enabled or shown a moment after an earlier field is filled. */
const MOMENT_MS = 1000;
const POLL_MS = 50;
/** A click that nothing hinders is over before the first look, and so costs none. */
const LOOK_MS = 250;

type Obstacle = "disabled" | "read-only" | "not visible";

/** Makes a function that says when something has lasted too long. Time in which the page loads does not count. */
function patience(step: PageStep, idleMs: number): () => boolean {
  const started = performance.now();
  let busyUntil = started;
  return () => {
    const now = performance.now();
    if (step.session.activity.isLoading) busyUntil = now;
    return now - busyUntil >= idleMs || now - started >= step.timeoutMs;
  };
}

/** Whether the condition came to hold before the page had been idle for so long. */
export async function eventually(
  step: PageStep,
  idleMs: number,
  holds: () => Promise<unknown>,
): Promise<boolean> {
  for (const isOver = patience(step, idleMs); !await holds(); await step.pause(POLL_MS)) {
    if (isOver()) return false;
  }
  return true;
}

/** Runs in the page. */
function obstacleOfControl(kit: Kit, control: HTMLElement, takesText: boolean): Obstacle | undefined {
  if (kit.isDisabled(control)) return "disabled";
  if (control.matches(takesText ? "[readonly], [aria-readonly=true]" : "[aria-readonly=true]:not(input)")) {
    return "read-only";
  }
  const takesKeys = (takesText || control.role === "combobox") && control.checkVisibility();
  if (!takesKeys && !kit.isShown(kit.surfaceOf(control))) return "not visible";
}

/** Throws unless the control can be worked, or soon becomes so. */
export async function requireUsable(step: PageStep, control: Target, takesText = false): Promise<void> {
  let obstacle: Obstacle | undefined;
  const isUsable = async (): Promise<boolean> =>
    !(obstacle = await ask(step, control, obstacleOfControl, takesText));
  if (await eventually(step, step.isPatient ? Infinity : MOMENT_MS, isUsable)) return;
  const next = {
    "disabled": "Do what enables it first.",
    "not visible": "Reveal it first, or add `>> visible=true` to the selector.",
    "read-only": advice`If a click on it opens a picker, work that with ${{ tool: "browser_click" }}.`,
  }[obstacle!];
  throw new ToolError("failed", `${step.selector} is ${obstacle}.`, next);
}

/** Runs in the page. A toast that covers the element is left out, as it goes away by itself. */
function obstacleToMouse(
  kit: Kit,
  node: HTMLElement,
  clicks: boolean,
): "own part" | "disabled" | "out of reach" | undefined {
  if (clicks && kit.isDisabled(node)) return "disabled";
  if (kit.surfaceOf(node) !== node) return "own part";
  const cover = kit.coverOf(node);
  if (!kit.isShown(node) || cover && !cover.closest("[role=alert], [role=status]")) return "out of reach";
}

/**
 * Does work with the mouse, and gives it up if the element stays out of reach on an idle page.
 * False means that nothing was done, as the element is a control for which another part is drawn.
 */
export async function unlessHindered(
  step: PageStep,
  element: Target,
  gesture: "click" | "hover",
  work: () => Promise<void>,
): Promise<boolean> {
  const started = performance.now();
  const stop = new AbortController();
  // Asking for the step's own limits would start its timeout afresh.
  const limits = { timeout: step.timeoutMs, signal: stop.signal };
  let obstacle: ReturnType<typeof obstacleToMouse>;
  const watch = async (): Promise<void> => {
    let isOver = (): boolean => false;
    while (obstacle !== "own part" && !(obstacle && isOver())) {
      await sleep(LOOK_MS, stop.signal);
      const latest = await ask({ limits }, element, obstacleToMouse, gesture === "click");
      const idleMs = !latest || step.isPatient ? Infinity : latest === "disabled" ? MOMENT_MS : IDLE_MS;
      if (latest !== obstacle) isOver = patience(step, idleMs);
      obstacle = latest;
    }
    stop.abort();
  };
  watch().catch(ignore);
  try {
    await step.endingOn(stop.signal, work);
  } catch (error) {
    if (!stop.signal.aborted || step.isOver) throw error;
    if (wasClickSent(error)) return true;
    if (obstacle === "own part") return false;
    const waited = Math.round(performance.now() - started);
    const explained = elementTimeout(error, step.selector!, waited);
    // Playwright knows no cause if the mouse was still on its way.
    throw explained.code === "failed"
      ? explained
      : new ToolError("failed", `${step.selector} is ${obstacle} (waited ${waited} ms).`);
  } finally {
    stop.abort();
  }
  return true;
}
