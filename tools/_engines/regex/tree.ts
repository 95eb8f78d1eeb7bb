/** A parsed Python regex. It is plain data, so that it can go to a worker. */
export type RegexNode =
  /** One character, or an anchor of no width, already spelled for the target engine. */
  | { kind: "leaf"; source: string; width: 0 | 1; folds: boolean }
  | { kind: "sequence"; parts: RegexNode[] }
  | { kind: "choice"; parts: RegexNode[] }
  /** `opening` is `(?:`, or that with a change of the flag `i`. */
  | { kind: "group"; opening: string; body: RegexNode }
  | { kind: "capture"; number: number; body: RegexNode }
  | { kind: "atomic"; body: RegexNode }
  | { kind: "look"; behind: boolean; negated: boolean; body: RegexNode }
  | { kind: "repeat"; least: number; most: number; lazy: boolean; body: RegexNode }
  | { kind: "reference"; number: number; folds: false | "ascii" | "unicode" };

export function childrenOf(node: RegexNode): RegexNode[] {
  return "parts" in node ? node.parts : "body" in node ? [node.body] : [];
}

export function holds(node: RegexNode, test: (node: RegexNode) => boolean): boolean {
  return test(node) || childrenOf(node).some((child) => holds(child, test));
}

/** The fewest and the most characters that it can match. */
export function widthOf(node: RegexNode): [least: number, most: number] {
  switch (node.kind) {
    case "leaf":
      return [node.width, node.width];
    case "look":
      return [0, 0];
    case "reference":
      return [0, Infinity];
    case "sequence":
      return node.parts.map(widthOf).reduce(([a, b], [c, d]) => [a + c, b + d], [0, 0]);
    case "choice":
      return node.parts.map(widthOf).reduce(([a, b], [c, d]) => [Math.min(a, c), Math.max(b, d)]);
    case "repeat": {
      const [least, most] = widthOf(node.body);
      return [least * node.least, most && node.most && most * node.most];
    }
    default:
      return widthOf(node.body);
  }
}
