import type { Table } from "#base/values/table.ts";

/**
 * A kind of config file. The libraries' own writers reformat neighbouring lines, unify line endings and
 * drop comments, so they only parse here, and edits are splices at the positions that they report.
 */
export interface ConfigFormat {
  name: string;
  /** Throws the cause, with its line, when the text is malformed. */
  parse(text: string): Table;
  /** Sets the value at a path, creating the tables above it. Undefined removes it. */
  set(text: string, path: string[], value: unknown): string;
}

/** `{ a: { b: value } }` for the path a, b. */
export function nested(path: string[], value: unknown): unknown {
  return path.reduceRight((inner, key) => ({ [key]: inner }), value);
}

export function splice(text: string, start: number, end: number, replacement = ""): string {
  return text.slice(0, start) + replacement + text.slice(end);
}

export function lineEnding(text: string): string {
  return text.match(/\r?\n/)?.[0] ?? "\n";
}

/** Where the white space that ends at `offset` begins. */
export function spaceBefore(text: string, offset: number): number {
  return text.slice(0, offset).trimEnd().length;
}
