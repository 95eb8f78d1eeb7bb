import { IS_MACOS } from "#base/system/platform.ts";
import { MODIFIERS, NAMED_KEYS } from "../keys.ts";
import type { Keyboard } from "./protocol.ts";
import type { Robot } from "./robot.ts";

/** The characters that need Shift on a US layout, and the keys that they are on. */
const SHIFTED = '~!@#$%^&*()_+{}|:"<>?';
const UNSHIFTED = "`1234567890-=[]\\;',./";

/** Windows and macOS take characters as Unicode events, whatever the layout. */
export class RobotKeyboard implements Keyboard {
  #modifiers = new Set<string>();
  #typeWhole = IS_MACOS ? macTyper() : undefined;

  constructor(private readonly robot: Robot) {}

  setKey(key: string, down: boolean): void {
    const direction = down ? "down" : "up";
    if (MODIFIERS.includes(key)) {
      const { robot: name } = NAMED_KEYS[key];
      this.#modifiers[down ? "add" : "delete"](name);
      return this.robot.keyToggle(name, direction);
    }
    const base = key.length > 1 ? key : UNSHIFTED[SHIFTED.indexOf(key)] ?? key.toLowerCase();
    // On macOS a key event carries its own modifiers, whichever keys are down.
    const carried = IS_MACOS ? [...this.#modifiers] : [];
    this.robot.keyToggle(
      NAMED_KEYS[key]?.robot ?? base,
      direction,
      base === key ? carried : [...carried, "shift"],
    );
  }

  typeCharacter(character: string): void {
    const units = Uint16Array.from(character.split(""), (unit) => unit.charCodeAt(0));
    if (this.#typeWhole) this.#typeWhole(units);
    else for (const unit of units) this.robot.unicodeTap(unit);
  }
}

const SESSION_EVENT_TAP = 1;

/** macOS wants both halves of an emoji in one event, and robotjs sends only 16 bits. */
function macTyper(): (units: Uint16Array<ArrayBuffer>) => void {
  const quartz = Deno.dlopen("/System/Library/Frameworks/ApplicationServices.framework/ApplicationServices", {
    CGEventCreateKeyboardEvent: { parameters: ["pointer", "u16", "bool"], result: "pointer" },
    CGEventKeyboardSetUnicodeString: { parameters: ["pointer", "usize", "buffer"], result: "void" },
    CGEventSetFlags: { parameters: ["pointer", "u64"], result: "void" },
    CGEventPost: { parameters: ["u32", "pointer"], result: "void" },
  }).symbols;
  const { CFRelease } = Deno.dlopen("/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation", {
    CFRelease: { parameters: ["pointer"], result: "void" },
  }).symbols;
  return (units) => {
    for (const down of [true, false]) {
      const event = quartz.CGEventCreateKeyboardEvent(null, 0, down);
      quartz.CGEventSetFlags(event, 0n);
      quartz.CGEventKeyboardSetUnicodeString(event, BigInt(units.length), units);
      quartz.CGEventPost(SESSION_EVENT_TAP, event);
      CFRelease(event);
    }
  };
}
