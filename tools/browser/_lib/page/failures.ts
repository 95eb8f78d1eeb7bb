// Turns Playwright's errors, which end in a log of its attempts, into a cause and a next step.
import stripAnsi from "strip-ansi";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { shorten } from "#base/text/strings.ts";

function linesOf(error: unknown): string[] {
  return stripAnsi(error instanceof Error ? error.message : String(error)).split("\n");
}

/** The error's own words, without the name of Playwright's method. */
export function firstLine(error: unknown): string {
  return shorten(linesOf(error)[0].replace(/^\w+\.[\w$]+: (Error: )?/, "").trim(), 500);
}

export function isTimeout(error: unknown): boolean {
  return error instanceof Error && error.name === "TimeoutError";
}

/** Whether a click that was cut short had got as far as the mouse button in its last attempt. */
export function wasClickSent(error: unknown): boolean {
  const stage = linesOf(error).findLast((line) => /- (performing|retrying) click action$/.test(line));
  return stage?.includes("performing") ?? false;
}

/** Why a browser did not start: its own last words if it had any. */
export function launchComplaint(error: unknown): string {
  const lines = linesOf(error);
  const said = lines.flatMap((line) => line.match(/\[err\] (?:\[[^\]]*\] )?(.+)/)?.[1] ?? []);
  const advice = lines.flatMap((line) => line.match(/^║ (.+?)\s*║$/)?.[1] ?? []).slice(0, 1);
  const words = [...new Set([...advice, ...said.slice(-3)])].join(" ");
  return shorten(words || firstLine(error), 600);
}

/** What Playwright logs while it waits for an element, and what that means to the caller. */
const OBSTACLES: [RegExp, (found: string) => string, string][] = [
  [
    /- (<.*) intercepts pointer events/,
    (cover) =>
      `is covered by ${shorten(cover.replace(/ subtree$/, "").replace("> from <", "> inside <"), 300)}`,
    "Close or wait out what covers it.",
  ],
  [
    /element is not visible/,
    () => "is not visible",
    "Reveal it first, or add `>> visible=true` to the selector.",
  ],
  [/element is not enabled/, () => "is disabled", "Do what enables it first."],
  [/element is not editable/, () => "is read-only", "Choose another field."],
  [/element is not stable/, () => "keeps moving", "Wait for its animation to end."],
  [/element is outside of the viewport/, () => "cannot be scrolled into view", "Reveal it first."],
];

/** The error for an element that was found, or looked for, but could not be acted on in time. */
export function elementTimeout(error: unknown, selector: string, ms: number): ToolError {
  const lines = linesOf(error);
  if (lines.some((line) => line.includes("locator resolved to <option"))) {
    const next = advice`Name its <select> in ${{
      tool: "browser_fill_form",
    }}, with this option as the value.`;
    return new ToolError(
      "failed",
      `${selector} is an option that cannot be reached (waited ${ms} ms).`,
      next,
    );
  }
  for (const line of lines.toReversed()) {
    for (const [pattern, describe, next] of OBSTACLES) {
      const match = line.match(pattern);
      if (match) return new ToolError("failed", `${selector} ${describe(match[1])} (waited ${ms} ms).`, next);
    }
  }
  if (lines.some((line) => line.includes("locator resolved to"))) {
    return new ToolError("timeout", `The action on ${selector} did not finish within ${ms} ms.`);
  }
  const next = advice`${{ tool: "browser_snapshot" }} shows the page, with refs that also reach into frames.`;
  return new ToolError("no_match", `No element matches ${selector} (waited ${ms} ms).`, next);
}

/** Any other error of Playwright's. */
export function playwrightFailure(error: unknown): ToolError {
  const cause = firstLine(error);
  if (
    /while parsing (css )?selector|Unknown engine|not a valid (selector|XPath)|Malformed selector/.test(cause)
  ) {
    return new ToolError("invalid_arguments", cause, "Use a ref such as e12, CSS, text=Words or xpath=...");
  }
  if (cause.startsWith("Unknown key")) {
    return new ToolError(
      "invalid_arguments",
      cause,
      "Keys are named like Enter, ArrowDown, a or ControlOrMeta+a.",
    );
  }
  return new ToolError(isTimeout(error) ? "timeout" : "failed", cause);
}
