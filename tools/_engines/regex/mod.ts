// Runs a caller's regex with Python's meaning, under a deadline.
export { classBody } from "./classes.ts";
export { escapeRegex, Finder } from "./finder.ts";
export { translate } from "./translate.ts";
