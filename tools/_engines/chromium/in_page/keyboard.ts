/// <reference lib="dom" />
// A new window takes the keyboard from whatever the person was typing in, and any key could be part of that: Enter
// in a shell, Escape in an editor, Ctrl+Enter in a chat. A pause proves nothing, as people pause in mid-line. So
// keys count only after the person has done what takes a look at this window: a click in it, or the number it shows.
import type { PageWindow } from "./window.ts";

/** Not 0 to 3, with which people answer their agent's own menus. */
const DIGITS = "456789";
/** The number counts only after this long without a key, so never in the middle of other typing. */
const QUIET_MS = 600;

/**
 * Drops every key, the browser's shortcuts included, until the person has turned to the window, and resolves then.
 * `notice` tells them how. Focus no field before that, because an input method's keys cannot be dropped.
 */
export function awaitAttention(
  notice: HTMLElement,
  { isChinese }: Pick<PageWindow<unknown, unknown>, "isChinese">,
): Promise<void> {
  const digit = (): string => DIGITS[Math.floor(Math.random() * DIGITS.length)];
  const number = digit() + digit();
  notice.textContent = isChinese
    ? `点击此窗口，或键入 ${number}，即可使用键盘`
    : `To use the keyboard, click this window or type ${number}`;

  const { promise, resolve } = Promise.withResolvers<void>();
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  const turn = (): void => {
    listening.abort();
    notice.classList.remove("urgent");
    resolve();
  };
  /** The keys since the last pause, while they may still become the number. */
  let typed: string | undefined;
  let lastKeyAt = performance.now();
  addEventListener("keydown", (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
    if (event.key === "Shift") return;
    // By its place, as some layouts and input methods put other characters on the digits' keys.
    const key = /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1] ?? event.key;
    if (typed === undefined && event.timeStamp - lastKeyAt >= QUIET_MS) typed = "";
    lastKeyAt = event.timeStamp;
    typed = typed !== undefined && !event.repeat && number.startsWith(typed + key) ? typed + key : undefined;
    if (typed === number) turn();
    else if (typed === undefined) notice.classList.add("urgent");
  }, options);
  addEventListener("pointerdown", () => document.body.inert || turn(), options);
  return promise;
}

/** While an input method composes, Enter and Escape are its own. Some report that only by the code 229. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === 229;
}
