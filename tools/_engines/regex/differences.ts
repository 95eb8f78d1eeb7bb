// Where JavaScript's engine and Python's give different results for the same regex.
import { childrenOf, holds, type RegexNode, widthOf } from "./tree.ts";

/** The groups that may take no part in a match of this node. */
function optionalGroups(node: RegexNode, isOptional = false): number[] {
  const childIsOptional = isOptional || node.kind === "choice" || node.kind === "look" && node.negated ||
    node.kind === "repeat" && node.least === 0;
  const inner = childrenOf(node).flatMap((child) => optionalGroups(child, childIsOptional));
  return node.kind === "capture" && isOptional ? [node.number, ...inner] : inner;
}

const canBeEmpty = (node: RegexNode): boolean => widthOf(node)[0] === 0;

/** Whether only `PythonMatcher` is sure to give Python's result. Few regexes need it, and it is slower. */
export function differsInJavaScript(tree: RegexNode): boolean {
  // After an empty match, Python tries the other ways to match at the same place.
  const mayPreferNothing = holds(
    tree,
    (node) => node.kind === "choice" || node.kind === "repeat" && node.lazy,
  );
  if (mayPreferNothing && canBeEmpty(tree)) return true;
  const optional = optionalGroups(tree);
  return holds(tree, (node) => {
    switch (node.kind) {
      case "reference":
        // JavaScript lets a group that took no part match nothing, and folds the case of all of Unicode or none.
        return optional.includes(node.number) || node.folds !== false;
      case "repeat":
        // JavaScript rejects a round that matches nothing, and forgets the groups of earlier rounds.
        return canBeEmpty(node.body) || node.most > 1 && optionalGroups(node.body).length > 0;
      case "group":
        // V8 lets a change of the flag `i` reach past the end of its group.
        return node.opening !== "(?:";
      case "look":
        // JavaScript matches a look-behind from right to left.
        return node.behind && holds(node.body, ({ kind }) => kind === "capture" || kind === "atomic");
      default:
        return false;
    }
  });
}
