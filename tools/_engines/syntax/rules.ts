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

/**
 * ast-grep prints each node that `inside` or `has` has found, which for an outermost variable would be the whole
 * file. What is found under `not` is forgotten.
 */
function unprinted(rule: Rule): Rule {
  return { not: { not: rule } };
}

/** Its parent is of one of these kinds, and fits `more`, which captures nothing. */
export function childOf(list: string, more: Rule = {}): Rule {
  return unprinted({ inside: { ...kinds(list), ...more } });
}

/** Its child in this field is of one of these kinds. */
export function fieldIs(field: string, list: string): Rule {
  return unprinted({ has: { field, ...kinds(list) } });
}

export function hasChild(rule: Rule): Rule {
  return unprinted({ has: rule });
}
