// What xterm sends for each key.
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { countChars, shorten } from "#base/text/strings.ts";

const ESCAPE = "\x1b";

const table = <Value>(entries: Record<string, Value>): Map<string, Value> => new Map(Object.entries(entries));

/** The bit of each modifier in xterm's codes. */
const [SHIFT, ALT, CONTROL] = [1, 2, 4];
const MODIFIERS = table({
  shift: SHIFT,
  alt: ALT,
  option: ALT,
  meta: ALT,
  control: CONTROL,
  ctrl: CONTROL,
  controlormeta: CONTROL,
});

const CHARACTER_KEYS = table({
  enter: "\r",
  return: "\r",
  tab: "\t",
  escape: ESCAPE,
  esc: ESCAPE,
  backspace: "\x7f",
  space: " ",
});
const CURSOR_KEYS = table({ up: "A", down: "B", right: "C", left: "D", end: "F", home: "H" });
const FIRST_FUNCTION_KEYS = table({ f1: "P", f2: "Q", f3: "R", f4: "S" });
const NUMBERED_KEYS = table({
  ...{ insert: 2, delete: 3, pageup: 5, pagedown: 6 },
  ...{ f5: 15, f6: 17, f7: 18, f8: 19, f9: 20, f10: 21, f11: 23, f12: 24 },
});

/** The input that a key or chord such as `Control+c` makes. Throws for one that a terminal cannot send. */
export function inputOfKey(chord: string, usesApplicationKeys: boolean): string {
  const held = chord.split(/\+(?!$)/);
  const key = held.pop()!;
  const bits = held.map((name) => MODIFIERS.get(name.toLowerCase()) ?? unknownKey(chord))
    .reduce((all, bit) => all | bit, 0);
  const name = key.toLowerCase().replace(/^arrow(?=.)/, "");
  const letter = CURSOR_KEYS.get(name) ?? FIRST_FUNCTION_KEYS.get(name);
  if (letter && bits) return `${ESCAPE}[1;${bits + 1}${letter}`;
  if (letter) return ESCAPE + (usesApplicationKeys || FIRST_FUNCTION_KEYS.has(name) ? "O" : "[") + letter;
  if (NUMBERED_KEYS.has(name)) return `${ESCAPE}[${NUMBERED_KEYS.get(name)}${bits ? `;${bits + 1}` : ""}~`;
  if (name === "tab" && bits === SHIFT) return `${ESCAPE}[Z`;
  let character = CHARACTER_KEYS.get(name) ?? (countChars(key) === 1 ? key : unknownKey(chord));
  if (bits & SHIFT) character = character.toUpperCase();
  if (bits & CONTROL) {
    if (!/^[ @-_a-z]$/.test(character)) unknownKey(chord);
    character = String.fromCharCode(character.charCodeAt(0) & 0x1f);
  }
  return bits & ALT ? ESCAPE + character : character;
}

function unknownKey(chord: string): never {
  throw new ToolError(
    "invalid_arguments",
    `A terminal has no key "${shorten(chord, 40)}", so nothing was sent.`,
    advice`Give one key for each item, such as y, Enter, ArrowDown, F2 or Control+c. Words go in ${{
      args: { text: "..." },
    }}.`,
  );
}
