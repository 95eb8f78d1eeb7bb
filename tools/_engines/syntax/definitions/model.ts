import { kinds } from "../rules.ts";
import type { Rule } from "../scan.ts";

export type SymbolKind =
  | "namespace"
  | "class"
  | "interface"
  | "struct"
  | "enum"
  | "trait"
  | "impl"
  | "object"
  | "type"
  | "function"
  | "method"
  | "constructor"
  | "macro"
  | "property"
  | "field"
  | "constant"
  | "variable"
  | "test"
  | "heading";

/**
 * One form of definition. Its rule may capture:
 * - `$NAME`, unless the match is itself the name;
 * - `$WHOLE`, the definition, unless that is the match;
 * - `$OWNER`, the type of a method that is written outside of it.
 */
export type Form = [kind: SymbolKind, rule: Rule, namePrefix?: string];

/** How a grammar defines things. */
export interface Definitions {
  /** Where several find one name, the first counts. */
  forms: Form[];
  /** The kinds of node that add keywords before one definition, such as `export`. */
  wrappers?: string;
  /** The kinds of node that the grammar puts after a definition, although they are part of it. */
  trailers?: string;
  /** The kinds of node that only give one signature of the function that follows them. */
  signatures?: string;
  /** Declarations that define several things in one pair of brackets. */
  groups?: Rule;
  /** The kinds of decorators, annotations and attributes. */
  decorators?: string;
  comments?: string;
}

export const NAME: Rule = { pattern: "$NAME" };
export const WHOLE: Rule = { pattern: "$WHOLE" };

/** Its parent is of one of these kinds, fits `more`, and is the whole definition. */
export function partOf(list: string, more: Rule = {}): Rule {
  return { inside: { ...kinds(list), ...more, ...WHOLE } };
}

/** A node of one of these kinds whose name is in this field. */
export function named(list: string, field = "name"): Rule {
  return { ...kinds(list), has: { field, ...NAME } };
}

/** A node that has no name but this keyword. */
export function namedByKeyword(list: string, keyword: string): Rule {
  return { ...kinds(list), has: { regex: `^${keyword}$`, pattern: "$$NAME" } };
}
