// Small builders for ast-grep's rule objects.
import type { Rule } from "./scan.ts";

/** A node of any of these kinds, which are separated by spaces. */
export function kinds(list: string): Rule {
  return { kind: list.split(" ").join(", ") };
}

export function all(...rules: Rule[]): Rule {
  return { all: rules };
}

export function any(...rules: Rule[]): Rule {
  return { any: rules };
}

/** Its parent is of one of these kinds, and fits `more`. */
export function childOf(list: string, more: Rule = {}): Rule {
  return { inside: { ...kinds(list), ...more } };
}

/** Its child in this field is of one of these kinds. */
export function fieldIs(field: string, list: string): Rule {
  return { has: { field, ...kinds(list) } };
}
