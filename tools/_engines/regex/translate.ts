import { ToolError } from "#base/errors.ts";
import type { RegexDialect } from "./classes.ts";
import { type ParsedRegex, Parser } from "./parser.ts";
import { childrenOf, type RegexNode } from "./tree.ts";

export interface Translation extends ParsedRegex {
  source: string;
}

/**
 * Rewrites a Python regex for another engine, so that it means the same there. Group N is named `${prefix}N`.
 * For ripgrep the subject is one line; for JavaScript, with the `u` flag, it is any text with LF endings.
 */
export function translate(pattern: string, flags: string, dialect: RegexDialect, prefix = "g"): Translation {
  if (!/^[imsxau\s,|]*$/i.test(flags)) {
    throw new ToolError(
      "invalid_arguments",
      `Unknown regex flag in "${flags}".`,
      "The flags are i, m, s, x and a.",
    );
  }
  const parsed = new Parser(pattern, flags.toLowerCase(), dialect).run();
  return { ...parsed, source: spell(parsed.tree, dialect, prefix) };
}

export function spell(tree: RegexNode, dialect: RegexDialect, prefix = "g"): string {
  let atomicCount = 0;
  const spellNode = (node: RegexNode): string => {
    const inner = childrenOf(node).map(spellNode).join(node.kind === "choice" ? "|" : "");
    switch (node.kind) {
      case "leaf":
        return node.source;
      case "sequence":
      case "choice":
        return inner;
      case "group":
        return `${node.opening}${inner})`;
      case "capture":
        return `(?<${prefix}${node.number}>${inner})`;
      case "look":
        return `(?:(?${node.behind ? "<" : ""}${node.negated ? "!" : "="}${inner}))`;
      case "repeat":
        return `${inner}{${node.least},${node.most === Infinity ? "" : node.most}}${node.lazy ? "?" : ""}`;
      case "reference":
        return `(?${node.folds === "ascii" ? "i" : ""}:\\k<${prefix}${node.number}>)`;
      case "atomic": {
        const name = `atomic${++atomicCount}`;
        return dialect === "js" ? `(?:(?=(?<${name}>${inner}))\\k<${name}>)` : `(?>${inner})`;
      }
    }
  };
  return spellNode(tree);
}
