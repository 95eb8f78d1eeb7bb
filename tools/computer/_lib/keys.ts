import { IS_MACOS } from "#base/system/platform.ts";
import { ToolError } from "#base/errors.ts";
import { didYouMean } from "#base/text/suggest.ts";
import { countChars } from "#base/text/strings.ts";

/** One key in each spelling that we need. The table's own names are Playwright's. */
interface NamedKey {
  robot: string;
  x11: string;
  aliases?: string[];
}

export const NAMED_KEYS: Record<string, NamedKey> = {
  Control: { robot: "control", x11: "Control_L", aliases: ["ctrl"] },
  Shift: { robot: "shift", x11: "Shift_L" },
  Alt: { robot: "alt", x11: "Alt_L", aliases: ["option"] },
  Meta: { robot: "command", x11: "Super_L", aliases: ["cmd", "super", "win", "windows"] },
  Enter: { robot: "enter", x11: "Return" },
  Tab: { robot: "tab", x11: "Tab" },
  Space: { robot: "space", x11: "space", aliases: ["spacebar"] },
  Escape: { robot: "escape", x11: "Escape", aliases: ["esc"] },
  Backspace: { robot: "backspace", x11: "BackSpace" },
  Delete: { robot: "delete", x11: "Delete", aliases: ["del"] },
  Insert: { robot: "insert", x11: "Insert", aliases: ["ins"] },
  Home: { robot: "home", x11: "Home" },
  End: { robot: "end", x11: "End" },
  PageUp: { robot: "pageup", x11: "Prior", aliases: ["pgup"] },
  PageDown: { robot: "pagedown", x11: "Next", aliases: ["pgdn"] },
  ArrowUp: { robot: "up", x11: "Up" },
  ArrowDown: { robot: "down", x11: "Down" },
  ArrowLeft: { robot: "left", x11: "Left" },
  ArrowRight: { robot: "right", x11: "Right" },
  CapsLock: { robot: "capslock", x11: "Caps_Lock" },
  NumLock: { robot: "numpad_lock", x11: "Num_Lock" },
  PrintScreen: { robot: "printscreen", x11: "Print", aliases: ["prtsc"] },
  ContextMenu: { robot: "menu", x11: "Menu", aliases: ["apps"] },
  ...Object.fromEntries(
    Array.from(
      { length: 24 },
      (_, index) => [`F${index + 1}`, { robot: `f${index + 1}`, x11: `F${index + 1}` }],
    ),
  ),
};

export const MODIFIERS: readonly string[] = ["Control", "Shift", "Alt", "Meta"];

const plain = (name: string): string => name.toLowerCase().replace(/[-_ ]/g, "");

const KEYS_BY_SPELLING = new Map<string, string>([
  ...Object.entries(NAMED_KEYS).flatMap(([name, { robot, x11, aliases = [] }]) =>
    [name, robot, x11, ...aliases].map((spelling) => [plain(spelling), name] as const)
  ),
  ["controlormeta", IS_MACOS ? "Meta" : "Control"],
  ["plus", "+"],
  ["minus", "-"],
]);

function readKey(given: string): string {
  if (/^[!-~]$/.test(given)) return given;
  const key = given === " "
    ? "Space"
    : /^(?:Key([A-Z])|Digit(\d))$/.exec(given)?.slice(1).join("").toLowerCase() ??
      KEYS_BY_SPELLING.get(plain(given));
  if (key) return key;
  const names = Object.keys(NAMED_KEYS);
  throw new ToolError(
    "invalid_arguments",
    `There is no key named ${JSON.stringify(given)}.`,
    countChars(given) === 1
      ? "Send text with a type action."
      : `${didYouMean(plain(given), [...KEYS_BY_SPELLING.keys()])}Use one ASCII character, F1 to F24, or ${
        names.slice(0, -24).join(", ")
      }.`,
  );
}

/** The keys of a chord in the order of pressing, modifiers first. Takes `["CTRL", "A"]` and `["Control+a"]`. */
export function readChord(given: string[]): string[] {
  const keys = [...new Set(given.flatMap((each) => each.split(/(?<=[^+])\+(?=.)/)).map(readKey))];
  const modifiers = keys.filter((key) => MODIFIERS.includes(key));
  const others = keys.filter((key) => !MODIFIERS.includes(key));
  // Shortcuts are written with capitals, and Ctrl+A does not mean Ctrl+Shift+A.
  return [
    ...modifiers,
    ...others.map((key) => modifiers.length && key.length === 1 ? key.toLowerCase() : key),
  ];
}

/** The key that stands for a character of typed text, where one does. */
export const KEYS_IN_TEXT: Record<string, string | undefined> = { "\n": "Enter", "\t": "Tab" };
