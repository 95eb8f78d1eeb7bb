import * as z from "zod";
import { ToolError } from "#base/errors.ts";
import { rare } from "../../../fields.ts";
import { matchFields, ocrFields } from "../fields.ts";
import { MODIFIERS, readChord } from "../keys.ts";

export const MAX_TYPED_CHARACTERS = 100_000;
const FURTHEST_SCROLL = 100_000;

const distance = z.number().min(-FURTHEST_SCROLL).max(FURTHEST_SCROLL);

export const actionSchema = z.object({
  type: z.enum([
    "click",
    "double_click",
    "move",
    "drag",
    "scroll",
    "keypress",
    "type",
    "wait",
    "screenshot",
    "click_text",
    "double_click_text",
    "move_text",
  ]),
  x: z.number().optional(),
  y: z.number().optional(),
  button: z.enum(["left", "right", "middle", "wheel", "back", "forward"]).default("left"),
  path: z.array(z.object({ x: z.number(), y: z.number() })).min(2).optional().describe("For drag"),
  scroll_x: distance.default(0),
  scroll_y: distance.default(0).describe("Pixels; positive is down"),
  keys: z.array(z.string()).optional().describe(
    'A chord such as ["ctrl","a"], or modifiers held for the mouse',
  ),
  text: z.string().max(MAX_TYPED_CHARACTERS).optional().describe("To type, or for *_text to find by OCR"),
  duration_ms: z.number().int().min(0).max(600_000).optional().describe("For wait"),
  offset_x: rare(z.number().default(0).describe("From the found text's centre")),
  offset_y: rare(z.number().default(0)),
  ...matchFields,
  ...ocrFields,
  region: rare(ocrFields.region),
  scrollX: rare(distance.optional()),
  scrollY: rare(distance.optional()),
  interval_ms: rare(
    z.number().int().min(0).max(10_000).default(12).describe("Pause between typed characters"),
  ),
  interval_seconds: rare(z.number().min(0).max(10).optional()),
  full_page: rare(z.boolean().optional().describe("The call's full_page if absent")),
});

export type Action = z.output<typeof actionSchema>;

function lack(action: Action): string | undefined {
  const { type, x, y, text } = action;
  const navigates = action.button === "back" || action.button === "forward";
  if ((x === undefined) !== (y === undefined)) return "needs both x and y";
  if (navigates && type !== "click") return `cannot use the ${action.button} button, which is only for click`;
  if (["click", "double_click", "move"].includes(type) && x === undefined && !navigates) {
    return "needs x and y";
  }
  if (type === "drag" && !action.path) return "needs a path of at least two points";
  if (type === "keypress" && !action.keys?.length) return "needs keys";
  if (type.endsWith("_text") && !text?.trim()) return "needs the text to find";
  if (type === "type" && text === undefined) return "needs text";
  if (type === "type" && /[^\P{Cc}\t\r\n]|\p{Cs}/u.test(text!)) {
    return "has a control character or half a character in its text; send keys with keypress";
  }
  const heldKeys = type === "keypress" ? [] : action.keys ?? [];
  if (heldKeys.length > 0 && ["type", "wait", "screenshot"].includes(type)) return "takes no keys";
  if (!heldKeys.every((key) => MODIFIERS.includes(key))) return `can hold only ${MODIFIERS.join(", ")}`;
}

/** Checks the whole batch before any of it runs, and gives each key its one name. */
export function checkActions(given: Action[]): Action[] {
  return given.map((each, index) => {
    const action = { ...each, keys: each.keys && readChord(each.keys) };
    const problem = lack(action);
    if (!problem) return action;
    throw new ToolError(
      "invalid_arguments",
      `Action ${index + 1} (${action.type}) ${problem}.`,
      "Nothing was done.",
    );
  });
}
