// Argument sets that several tools share. Spread them into a tool's input.
import * as z from "zod";
import { capField, rare, withRole, withStatedDefault } from "../../fields.ts";
import { USUAL_VIEWPORT } from "./session/window.ts";

/** Types of the values that a set of fields gives to `run`. */
export type ArgumentsOf<Fields extends z.ZodRawShape> = z.output<z.ZodObject<Fields>>;

export function wholeNumber(least: number, most: number = Number.MAX_SAFE_INTEGER): z.ZodNumber {
  return z.number().int().min(least).max(most);
}

/** Names an open session. */
export const sessionField = { session_id: withRole("id", z.string()).min(1).optional() };

export const DEFAULT_TIMEOUT_MS = 30_000;
export const MAX_TIMEOUT_MS = 600_000;

const timeout = wholeNumber(1, MAX_TIMEOUT_MS);

export const timeoutField = { timeout_ms: timeout.default(DEFAULT_TIMEOUT_MS) };

/** The same, for tools in which it is seldom set. */
export const rareTimeoutField = { timeout_ms: rare(timeoutField.timeout_ms) };

/** For tools that take a selector. Left out, it lets a selector that matches nothing on an idle page fail early. */
export const elementTimeoutField = {
  timeout_ms: rare(
    withStatedDefault(timeout, DEFAULT_TIMEOUT_MS).describe(
      "Unless it is given, a missing element fails sooner on an idle page",
    ),
  ),
};

export const selectorField = z.string().min(1);

const pacing = {
  human_like: z.boolean().describe("Move the mouse along a path and type key by key"),
  bring_to_front: z.boolean().describe("Raise the tab before an action"),
  pre_action_delay_ms: wholeNumber(0, 5000),
  post_action_delay_ms: wholeNumber(0, 5000),
  typing_delay_ms: wholeNumber(0, 2000),
  mouse_move_steps: wholeNumber(1, 120),
  mouse_jitter_px: wholeNumber(0, 50),
};

/** How a new session paces its actions. */
export const pacingFields = {
  fast: z.boolean().default(false).describe("No pacing"),
  human_like: rare(pacing.human_like.default(true)),
  bring_to_front: rare(pacing.bring_to_front.default(true)),
  slow_mo_ms: rare(wholeNumber(0, 10_000).default(120).describe("A pause added to each action")),
  pre_action_delay_ms: rare(pacing.pre_action_delay_ms.default(120)),
  post_action_delay_ms: rare(pacing.post_action_delay_ms.default(180)),
  typing_delay_ms: rare(pacing.typing_delay_ms.default(90)),
  mouse_move_steps: rare(pacing.mouse_move_steps.default(24)),
  mouse_jitter_px: rare(pacing.mouse_jitter_px.default(4)),
};

export type Pacing = Omit<ArgumentsOf<typeof pacingFields>, "fast">;

/** One action's departures from its session's pacing. */
export const actionFields = {
  bring_to_front: rare(pacing.bring_to_front.optional()),
  pre_action_delay_ms: rare(pacing.pre_action_delay_ms.optional()),
  post_action_delay_ms: rare(pacing.post_action_delay_ms.optional()),
};

export const pointerFields = {
  ...actionFields,
  human_like: rare(pacing.human_like.optional()),
  mouse_move_steps: rare(pacing.mouse_move_steps.optional()),
  mouse_jitter_px: rare(pacing.mouse_jitter_px.optional()),
};

export const buttonFields = {
  button: z.enum(["left", "right", "middle"]).default("left"),
  click_count: wholeNumber(1, 3).default(1),
};

export const typingFields = { ...pointerFields, typing_delay_ms: rare(pacing.typing_delay_ms.optional()) };

/** It becomes a file's name, on any system. */
export const loginField = z.string().refine(
  (name) =>
    /^[\p{L}\p{N}][\p{L}\p{N}_.@-]{0,63}$/u.test(name) && !/^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i.test(name),
  "Use up to 64 letters, digits and . _ @ -, beginning with a letter or a digit.",
).optional();

/** Which browser to launch. */
export const launchFields = {
  browser: rare(z.enum(["chromium", "firefox", "webkit"]).default("chromium")),
  headless: z.boolean().default(false),
  viewport_width: withStatedDefault(wholeNumber(1, 10_000), USUAL_VIEWPORT.width),
  viewport_height: withStatedDefault(wholeNumber(1, 10_000), USUAL_VIEWPORT.height),
  prefer_real_chrome: rare(
    z.boolean().default(true).describe("Try chrome_channel before Playwright's build"),
  ),
  chrome_channel: rare(z.string().default("chrome").describe("chrome, chrome-beta, msedge, chromium, ...")),
};

export const profileField = z.string().min(1).optional()
  .describe("Or chrome, msedge or a user data folder");

/** Which running browser, and which of its tabs, to take over. */
export const attachFields = {
  cdp_url: withRole("url", z.string()).min(1).default("http://127.0.0.1:9222"),
  profile: rare(profileField),
  context_index: rare(wholeNumber(0, 9999).default(0)),
  page_index: wholeNumber(0).optional(),
  url_contains: z.string().optional(),
  title_contains: z.string().optional(),
  create_page_if_missing: rare(z.boolean().default(true).describe("Open a tab if the browser has none")),
};

/** Which frame of the tab. A ref from a snapshot knows its own frame. */
export const frameFields = {
  frame_index: wholeNumber(0).optional(),
  frame_name: rare(z.string().optional().describe("The frame's exact name")),
  frame_url_contains: rare(z.string().optional()),
};

export type FrameChoice = ArgumentsOf<typeof frameFields>;

/** The caps on a JSON snapshot's `html` and `text`, with their defaults over MCP. */
export function snapshotCapFields(
  htmlChars: number,
  textChars: number,
): Record<"max_html_chars" | "max_text_chars", z.ZodOptional<z.ZodNumber>> {
  return {
    max_html_chars: rare(capField(htmlChars, 0, "Cuts `html` in a JSON reply")),
    max_text_chars: rare(capField(textChars, 0, "Cuts `text` in a JSON reply")),
  };
}

/** Keeps a whole set of fields out of `tools/list`. */
export function allRare<Fields extends Record<string, z.ZodType>>(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, rare(field)])) as Fields;
}
