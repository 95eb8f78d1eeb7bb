// Orders the declarations that the browser matched to an element, as the cascade does.

/** The parts of the DevTools protocol's answer that are read here. */
interface Style {
  styleSheetId?: string;
  cssProperties: {
    name: string;
    value: string;
    important?: boolean;
    disabled?: boolean;
    parsedOk?: boolean;
    range?: { startLine: number; startColumn: number };
  }[];
  range?: object;
}

interface Rule {
  origin: string;
  style: Style;
  selectorList: { selectors: { text: string }[] };
  nestingSelectors?: string[];
  media?: { text: string }[];
  containerQueries?: { text: string }[];
  layers?: { text: string }[];
}

interface ElementStyles {
  inlineStyle?: Style;
  attributesStyle?: Style;
  /** From the weakest to the strongest, if none were `!important`. */
  matchedCSSRules?: { rule: Rule; matchingSelectors: number[] }[];
}

export interface MatchedStyles extends ElementStyles {
  /** The parent first. */
  inherited?: ElementStyles[];
}

export interface Declaration {
  name: string;
  value: string;
  isImportant: boolean;
  isValid: boolean;
  /** The selector with its conditions, or what stands for it. */
  rule: string;
  origin: "attribute" | "browser" | "sheet" | "inline";
  layer: string;
  sheetId?: string;
  /** In the sheet's text, counted from 0. */
  range?: { startLine: number; startColumn: number };
  /** 0 for the element's own, 1 for its parent's, and so on. */
  depth: number;
}

/** The protocol does not say which properties are inherited. */
const INHERITED = new RegExp(
  "^(--|(-webkit-)?(color|font|line-(height|break)|letter-spacing|word-|white-space|visibility|cursor|direction|" +
    "text-(align|indent|transform|shadow|wrap|rendering|emphasis|underline|justify|orientation|fill|stroke|size)|" +
    "list-style|border-(collapse|.*spacing)|caption-side|empty-cells|quotes|fill|stroke|paint-order|marker|" +
    "pointer-events|(caret|accent|scrollbar)-color|hyphen|tab-size|overflow-wrap|writing-mode|orphans|widows|" +
    "image-rendering|text-anchor))",
);

function declarationsOf(styles: ElementStyles, depth: number): Declaration[] {
  const from = (style: Style | undefined, rule: string, origin: Declaration["origin"], layer = "") =>
    (style?.cssProperties ?? [])
      // After what was written, the browser lists what it made of that, with no place.
      .filter(({ disabled, range }) =>
        !disabled && (range || !style!.cssProperties.some((each) => each.range))
      )
      .map(({ name, value, important = false, parsedOk = true, range }): Declaration => ({
        name: name.startsWith("--") ? name : name.toLowerCase(),
        value: value.replace(/\s*!important\s*$/i, "").replace(/\s+/g, " "),
        isImportant: important,
        isValid: parsedOk,
        ...{ rule, origin, layer, sheetId: style!.styleSheetId, range, depth },
      }));
  const rules = (styles.matchedCSSRules ?? []).flatMap(({ rule, matchingSelectors }) => {
    const selector = matchingSelectors.map((index) => rule.selectorList.selectors[index].text).join(", ");
    const layer = (rule.layers ?? []).map(({ text }) => text || "(unnamed)").join(".");
    const words = [
      layer && `@layer ${layer}`,
      ...(rule.media ?? []).map(({ text }) => `@media ${text}`),
      ...(rule.containerQueries ?? []).map(({ text }) => `@container ${text}`),
      ...(rule.nestingSelectors ?? []).toReversed().map((outer) => `${outer} {`),
      selector + " }".repeat(rule.nestingSelectors?.length ?? 0),
    ];
    return from(
      rule.style,
      words.filter(Boolean).join(" "),
      rule.origin === "user-agent" ? "browser" : "sheet",
      layer,
    );
  });
  return [
    ...rules.filter(({ origin }) => origin === "browser"),
    ...from(styles.attributesStyle, "an HTML attribute", "attribute"),
    ...rules.filter(({ origin }) => origin !== "browser"),
    ...from(styles.inlineStyle, "the style attribute", "inline"),
  ];
}

function strongestFirst(weakestFirst: Declaration[]): Declaration[] {
  const reversed = weakestFirst.toReversed();
  // Among important declarations the order of origins and of layers is the other way round.
  const rank = ({ origin, layer }: Declaration): number =>
    origin === "browser"
      ? -2
      : origin === "inline"
      ? -1
      : weakestFirst.findIndex((other) => other.origin === "sheet" && other.layer === layer);
  return [
    ...reversed.filter(({ isImportant }) => isImportant).sort((a, b) => rank(a) - rank(b)),
    ...reversed.filter(({ isImportant }) => !isImportant),
  ];
}

/** Every declaration of the element and then of each ancestor, the strongest first. */
export function rankDeclarations(matched: MatchedStyles): Declaration[] {
  return [matched, ...matched.inherited ?? []].flatMap((styles, depth) =>
    strongestFirst(declarationsOf(styles, depth))
  );
}

/** Of the ranked declarations that set this longhand, the one that counts and those that do not. */
export function contest(
  longhand: string,
  setting: Declaration[],
): { winner?: Declaration; losers: Declaration[] } {
  const rivals = setting.filter(({ depth }) => depth === 0 || INHERITED.test(longhand));
  const winner = rivals.find(({ isValid }) => isValid);
  return { winner, losers: rivals.filter((each) => each !== winner) };
}
