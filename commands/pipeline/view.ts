import { spellAdvice } from "#base/advice.ts";
import type { Entrance } from "../../policy/settings.ts";
import type { Style, View } from "../../tools/tool.ts";

const COLOURS: Record<Style, string> = {
  path: "35",
  number: "32",
  match: "1;31",
  added: "32",
  removed: "31",
  faint: "2",
  strong: "1",
};

/** A line break in a name would read as two names, and an escape would drive the terminal. */
function onOneLine(name: string): string {
  return /[^ -~\xa0-\uffff]/.test(name) ? JSON.stringify(name) : name;
}

export function createView(entrance: Entrance, showPath: (path: string) => string, colour: boolean): View {
  return {
    entrance,
    path: (path) => onOneLine(showPath(path)),
    args: (args) => spellAdvice([{ args }], entrance),
    tool: (tool) => spellAdvice([{ tool }], entrance),
    paint: (style, text) => colour ? `\x1b[${COLOURS[style]}m${text}\x1b[0m` : text,
    advice: (advice) => spellAdvice(advice, entrance),
  };
}
