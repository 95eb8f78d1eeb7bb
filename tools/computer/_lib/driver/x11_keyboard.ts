import { ToolError } from "#base/errors.ts";
import { sleep } from "#base/async/waiting.ts";
import { KEYS_IN_TEXT, NAMED_KEYS } from "../keys.ts";
import type { Keyboard } from "./protocol.ts";
import { cString, takeLongs, type X11 } from "./x11.ts";
import { awaitFocusedProgram } from "./x11_ping.ts";

const CORE_KEYBOARD = 0x100;
const CAPS_LOCK = 2;
/** Places in an XkbStateRec. */
const STATE = { bytes: 18, lockedGroup: 1, lockedModifiers: 9 };
const UNICODE_KEYSYMS = 0x1000000;
/** A program's toolkit or input method may follow the map on a connection that the ping does not cover. */
const SECOND_CONNECTION_MS = 30;

interface Stroke {
  keycode: number;
  shifted: boolean;
}

interface KeyboardLayout {
  strokes: Map<bigint, Stroke>;
  /** Keycodes that have no symbol. */
  spare: number[];
}

/**
 * X11 can only press keys, so characters that the layout lacks are put on spare keycodes for a moment.
 * A program learns of a new map, and looks a key up in it, whenever it gets round to either. So the map
 * changes only while that program has caught up, before and after; any sooner and characters get lost.
 */
export class X11Keyboard implements Keyboard {
  #layout: KeyboardLayout | undefined;
  #borrowed = new Map<bigint, number>();
  #locks: { group: number; capsLock: number } | undefined;

  constructor(private readonly x11: X11) {}

  async setKey(key: string, down: boolean): Promise<void> {
    const { keycode, shifted } = await this.#strokeFor(key, "");
    if (shifted && down) await this.setKey("Shift", true);
    this.x11.lib.XTestFakeKeyEvent(this.x11.display, keycode, Number(down), 0n);
    if (shifted && !down) await this.setKey("Shift", false);
    this.x11.lib.XSync(this.x11.display, 0);
  }

  async typeCharacter(character: string, following: string): Promise<void> {
    this.#locks ??= this.#swapLocks({ group: 0, capsLock: 0 });
    await this.#strokeFor(character, following);
    await this.setKey(character, true);
    await this.setKey(character, false);
  }

  async restore(): Promise<void> {
    if (this.#borrowed.size > 0) await awaitFocusedProgram(this.x11);
    this.#borrow([]);
    if (this.#locks) this.#swapLocks(this.#locks);
    this.#locks = this.#layout = undefined;
  }

  #keysym(key: string): bigint {
    if (Object.hasOwn(NAMED_KEYS, key)) return this.x11.lib.XStringToKeysym(cString(NAMED_KEYS[key].x11));
    const code = key.codePointAt(0)!;
    return BigInt(code < 0x100 ? code : UNICODE_KEYSYMS + code);
  }

  async #strokeFor(key: string, following: string): Promise<Stroke> {
    const { strokes, spare } = this.#layout ??= this.#readLayout();
    const keysym = this.#keysym(key);
    const own = strokes.get(keysym);
    if (own) return own;
    if (spare.length === 0) {
      const cause = "The keyboard layout lacks a character, and has no spare keycode to put it on.";
      throw new ToolError("unsupported", cause, "Reset the layout with setxkbmap.");
    }
    if (!this.#borrowed.has(keysym)) {
      const upcoming = [...following].filter((each) => !KEYS_IN_TEXT[each]).map((each) => this.#keysym(each));
      if (this.#borrowed.size > 0) await this.#requireAttention();
      this.#borrow([...new Set([keysym, ...upcoming])].filter((each) => !strokes.has(each)));
      await this.#requireAttention();
      await sleep(SECOND_CONNECTION_MS);
    }
    return { keycode: this.#borrowed.get(keysym)!, shifted: false };
  }

  async #requireAttention(): Promise<void> {
    if (await awaitFocusedProgram(this.x11)) return;
    const cause =
      "The program that has the keyboard does not respond, so the rest of the text was not typed.";
    throw new ToolError("timeout", cause, "Take a screenshot to see how much arrived.");
  }

  /** Puts as many of the symbols as fit on the spare keycodes, and empties those borrowed before. */
  #borrow(keysyms: bigint[]): void {
    const { lib, display } = this.x11;
    const keycodes = this.#layout?.spare.slice(0, Math.max(keysyms.length, this.#borrowed.size)) ?? [];
    this.#borrowed.clear();
    for (const [index, keycode] of keycodes.entries()) {
      const keysym = keysyms[index] ?? 0n;
      // Given one symbol alone, the server would turn a capital into its small letter.
      lib.XChangeKeyboardMapping(display, keycode, 2, BigUint64Array.of(keysym, keysym), 1);
      if (keysym) this.#borrowed.set(keysym, keycode);
    }
    lib.XSync(display, 0);
  }

  /** The first layout's plain and shifted symbols. */
  #readLayout(): KeyboardLayout {
    const { lib, display } = this.x11;
    const [first, last, width] = [0, 0, 0].map(() => new Int32Array(1));
    lib.XDisplayKeycodes(display, first, last);
    const count = last[0] - first[0] + 1;
    const list = lib.XGetKeyboardMapping(display, first[0], count, width);
    const keysyms = takeLongs(this.x11, list, count * width[0]);
    const layout: KeyboardLayout = { strokes: new Map(), spare: [] };
    // Backwards, so that the main keys win over their doubles on exotic keyboards.
    for (let index = count - 1; index >= 0; index--) {
      const keycode = first[0] + index;
      const symbols = keysyms.slice(index * width[0], (index + 1) * width[0]);
      // Keycode 8 stands for "no key" in toolkits that count from it.
      if (symbols.every((symbol) => symbol === 0n) && keycode > 8) layout.spare.push(keycode);
      layout.strokes.set(symbols[1], { keycode, shifted: true }).set(symbols[0], { keycode, shifted: false });
    }
    return layout;
  }

  /** Caps Lock or a second layout would change what the keys type. Returns the state that it replaced. */
  #swapLocks({ group, capsLock }: { group: number; capsLock: number }): { group: number; capsLock: number } {
    const { lib, display } = this.x11;
    const state = new Uint8Array(STATE.bytes);
    lib.XkbGetState(display, CORE_KEYBOARD, state);
    lib.XkbLockGroup(display, CORE_KEYBOARD, group);
    lib.XkbLockModifiers(display, CORE_KEYBOARD, CAPS_LOCK, capsLock);
    lib.XSync(display, 0);
    return { group: state[STATE.lockedGroup], capsLock: state[STATE.lockedModifiers] & CAPS_LOCK };
  }
}
