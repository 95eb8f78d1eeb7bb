/**
 * Anything that lives in a page. The DOM's own typings would be global, and clash with Deno's everywhere else.
 * A function that runs in a page is sent there as text, so it can use nothing from its module.
 */
// deno-lint-ignore no-explicit-any
export type Dom = any;
