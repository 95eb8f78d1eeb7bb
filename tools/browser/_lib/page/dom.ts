/// <reference lib="dom" />
// Code that runs in a page is typed against the DOM, and is sent there as text, so it can use nothing from its
// module. TypeScript can only add the DOM's names to a whole program. So a file declares each global of the page
// that it uses, as in `declare const document: Document`, and a test fails on any use without a declaration.
import type { ElementHandle, Locator } from "playwright-core";

/** One element, for as long as it stays in its page. */
export type Handle = ElementHandle<HTMLElement>;

/** An element to act on. A locator is looked up anew for each use. */
export type Target = Locator | Handle;

export function isLocator(target: Target): target is Locator {
  return "elementHandle" in target;
}
