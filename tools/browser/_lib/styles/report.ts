// An element's box and values, and for each property the rule that won and those that lost.
import type { Frame, Locator } from "playwright-core";
import { ToolError } from "#base/errors.ts";
import type { Point, Size } from "#base/values/geometry.ts";
import { shorten } from "#base/text/strings.ts";
import type { PageStep } from "../page/step.ts";
import { contest, type Declaration, rankDeclarations } from "./cascade.ts";
import { describeElement, type ElementFacts } from "./element_facts.ts";
import { StyleInspector } from "./style_inspector.ts";

export const MAX_LOSERS = 8;

/** Shown when no property is asked for. */
const USUAL = ("display position z-index overflow box-sizing visibility opacity color background-color " +
  "font-family font-size font-weight line-height").split(" ");

export interface RuleFacts {
  /** As it was written, such as `margin: 0 !important`. */
  declaration: string;
  rule: string;
  location: string | null;
  inherited_from?: string;
  /** The browser did not understand it. */
  invalid?: true;
}

export interface Cascade {
  /** The property that was asked for. */
  property: string;
  /** Its longhands that these rules decide, when they do not decide all of them. */
  longhands?: string[];
  winner: RuleFacts | null;
  overridden: RuleFacts[];
  more_overridden: number;
  /** An animation or a transition overrides the winner now. */
  animated: boolean;
}

export interface StyleReport extends Pick<ElementFacts, "margin" | "border" | "padding" | "computed"> {
  element: string;
  /** In the viewport. Null if the element is not rendered. */
  box: Point & Size | null;
  cascades: Cascade[];
}

/** `backgroundColor` is taken for `background-color`. */
function cssName(given: string): string {
  const name = given.trim();
  return name.startsWith("--") ? name : name.replace(/(?<=[a-z])[A-Z]/g, "-$&").toLowerCase();
}

export async function reportStyles(
  step: PageStep,
  { element, frame }: { element: Locator; frame: Frame },
  properties: string[],
): Promise<StyleReport> {
  const asked = [...new Set(properties.map(cssName))];
  const inspector = asked.length > 0 ? await StyleInspector.open(step, frame) : undefined;
  try {
    const ranked = inspector ? rankDeclarations(await inspector.matchedStyles(element)) : [];
    const declared = [...new Set(ranked.map(({ name }) => name))];
    const [facts, box] = await Promise.all([
      element.evaluate(describeElement, { asked: inspector ? asked : USUAL, declared }, step.limits),
      element.boundingBox(step.limits),
    ]);
    const unknown = asked.find((name) => facts.longhands[name].length === 0);
    if (unknown !== undefined) {
      throw new ToolError("invalid_arguments", `The browser knows no CSS property "${unknown}".`);
    }
    const cascades = await Promise.all(asked.map((name) => cascadesOf(name, ranked, facts, inspector!)));
    const { names: [name], margin, border, padding } = facts;
    const computed = Object.fromEntries(
      Object.entries(facts.computed).map(([name, value]) => [name, shorten(value, 300)]),
    );
    return { element: shorten(name, 200), box, margin, border, padding, computed, cascades: cascades.flat() };
  } finally {
    inspector?.close();
  }
}

/** One for a longhand. A shorthand has one for each set of its longhands that the same rules compete for. */
function cascadesOf(
  property: string,
  ranked: Declaration[],
  { longhands, animated, names }: ElementFacts,
  inspector: StyleInspector,
): Promise<Cascade[]> {
  const settersOf = (longhand: string): Declaration[] =>
    ranked.filter(({ name }) =>
      longhands[name].includes(longhand) || (name === "all" && longhand[1] !== "-")
    );
  const contests = longhands[property].map((longhand) => ({
    longhand,
    ...contest(longhand, settersOf(longhand)),
  }));
  const groups = Map.groupBy(
    contests,
    ({ winner, losers }) => [winner, ...losers].map((each) => ranked.indexOf(each!)).join(),
  );
  const factsOf = async (declaration: Declaration): Promise<RuleFacts> => {
    const { name, value, isImportant, isValid, rule, depth } = declaration;
    return {
      declaration: `${name}: ${shorten(value, 120)}${isImportant ? " !important" : ""}`,
      rule: shorten(rule, 160),
      location: await inspector.placeOf(declaration),
      ...depth > 0 && { inherited_from: shorten(names[depth] ?? "an ancestor", 80) },
      ...!isValid && { invalid: true },
    };
  };
  return Promise.all([...groups.values()].map(async (group) => {
    const [{ winner, losers }] = group;
    return {
      property,
      ...groups.size > 1 && { longhands: group.map(({ longhand }) => longhand) },
      winner: winner ? await factsOf(winner) : null,
      overridden: await Promise.all(losers.slice(0, MAX_LOSERS).map(factsOf)),
      more_overridden: Math.max(0, losers.length - MAX_LOSERS),
      animated: group.some(({ longhand }) => animated.includes(longhand)),
    };
  }));
}

function renderRule({ declaration, rule, location, inherited_from }: RuleFacts): string {
  const inherited = inherited_from ? `, inherited from ${inherited_from}` : "";
  return `${declaration} in ${rule}${location ? ` (${location})` : ""}${inherited}`;
}

function renderCascade({ longhands, winner, overridden, more_overridden, animated }: Cascade): string[] {
  const lines = [
    animated && "an animation or transition sets it now",
    winner ? `won: ${renderRule(winner)}` : "no rule sets it",
    ...overridden.map((rule) => `${rule.invalid ? "invalid" : "lost"}: ${renderRule(rule)}`),
    more_overridden > 0 && `${more_overridden} more lost`,
  ].filter(Boolean).map((line) => `${longhands ? "    " : "  "}${line}`);
  return longhands ? [`  ${shorten(longhands.join(", "), 120)}`, ...lines] : lines;
}

export function renderStyles(
  { element, box, margin, border, padding, computed, cascades }: StyleReport,
): string {
  const [x, y, width, height] = [box?.x, box?.y, box?.width, box?.height].map((px = 0) =>
    Number(px.toFixed(1))
  );
  const place = box ? `${width}x${height} at ${x},${y}` : "not rendered";
  return [
    `${element}: ${place}; margin ${margin}; border ${border}; padding ${padding}`,
    ...Object.entries(computed).flatMap(([name, value]) => [
      `${name}: ${value || "(no single value)"}`,
      ...cascades.filter(({ property }) => property === name).flatMap(renderCascade),
    ]),
  ].join("\n");
}
