import { withEffects } from "../../../browser/_lib/page/effects.ts";
import { counted, shorten } from "#base/text/strings.ts";
import type { View } from "../../../tool.ts";
import type { ExecutedAction } from "./batch.ts";
import type { Action } from "./schema.ts";

const SUMMARIZED_ACTIONS = 8;

/** A batch in a line, for the person who is asked. */
export function summarizeActions(actions: Action[]): string {
  const named = actions.slice(0, SUMMARIZED_ACTIONS).map(({ type, text, keys, x, y }) =>
    [type, keys?.join("+"), text && JSON.stringify(shorten(text, 60)), x !== undefined && `${x},${y}`].filter(
      Boolean,
    )
      .join(" ")
  );
  return named.join("; ") + (actions.length > named.length ? `; +${actions.length - named.length}` : "");
}

export function renderAction(action: ExecutedAction, view: View): string {
  const {
    type,
    x,
    y,
    button,
    keys,
    target_text,
    match_count = 0,
    typed_chars,
    duration_ms,
    scroll_x,
    scroll_y,
  } = action;
  const words = [
    type,
    button !== "left" && button,
    keys?.join("+"),
    target_text && JSON.stringify(shorten(target_text, 80)),
    typed_chars !== undefined && counted(typed_chars, "character"),
    duration_ms !== undefined && `${duration_ms} ms`,
    scroll_x !== undefined && `by ${scroll_x},${scroll_y}`,
    x !== undefined && `${type === "drag" ? "to" : "at"} ${x},${y}`,
    match_count > 1 && `(one of ${match_count} matches)`,
  ];
  return withEffects(words.filter(Boolean).join(" "), action.effects, view);
}
