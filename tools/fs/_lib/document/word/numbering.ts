// Word stores no numbers for lists and headings, only the rules by which it counts them.
import { child, childrenNamed, descendants, isOn, valueOf, type XmlElement } from "../office/xml.ts";
import { numeral } from "./numerals.ts";
import { inherited, type Styles } from "./styles.ts";

const LEVELS = [0, 1, 2, 3, 4, 5, 6, 7, 8];

const CHECK_BOXES: Record<string, string> = { "☐": "- [ ]", "☑": "- [x]", "☒": "- [x]" };

interface List {
  levels: (XmlElement | undefined)[];
  /** The last number at each level. Lists with one definition count on together. */
  counts: (number | undefined)[];
  /** By level: the number at which this list starts again, until its first item there. */
  restarts: (string | undefined)[];
}

export class Numbering {
  readonly #lists = new Map<string, List>();

  constructor(root: XmlElement | undefined, styles: Styles) {
    const byId = (name: string, key: string): Map<string | undefined, XmlElement> =>
      new Map(childrenNamed(root, name).map((each) => [each.attributes[key], each]));
    const [lists, definitions] = [byId("num", "numId"), byId("abstractNum", "abstractNumId")];
    const ownDefinition = (list?: XmlElement): XmlElement | undefined =>
      definitions.get(valueOf(list, "abstractNumId"));
    const counts = new Map<XmlElement | undefined, List["counts"]>();
    for (const [id, list] of lists) {
      // A definition may only name a list style, whose own list has the levels.
      const [style] = styles.chain(valueOf(ownDefinition(list), "numStyleLink"));
      const definition = ownDefinition(lists.get(valueOf(style, "pPr", "numPr", "numId")) ?? list);
      if (!counts.has(definition)) counts.set(definition, []);
      const at = (parent: XmlElement | undefined, name: string, level: number): XmlElement | undefined =>
        childrenNamed(parent, name).find(({ attributes }) => Number(attributes.ilvl) === level);
      const overrides = LEVELS.map((level) => at(list, "lvlOverride", level));
      this.#lists.set(id!, {
        levels: LEVELS.map((level) => child(overrides[level], "lvl") ?? at(definition, "lvl", level)),
        counts: counts.get(definition)!,
        restarts: overrides.map((override) => valueOf(override, "startOverride")),
      });
    }
  }

  /** Counts a paragraph, given as `Styles.sourcesOf` gives it. A bullet's label is "-". */
  next(sources: XmlElement[]): { label: string; level: number } | undefined {
    const list = this.#lists.get(inherited(sources, "pPr", "numPr", "numId")?.attributes.val ?? "");
    if (!list) return undefined;
    const { levels, counts, restarts } = list;
    const styleIds = sources.flatMap(({ attributes }) => attributes.styleId ?? []);
    const byStyle = styleIds.map((id) => levels.findIndex((each) => valueOf(each, "pStyle") === id));
    const level = Number(
      inherited(sources, "pPr", "numPr", "ilvl")?.attributes.val ?? byStyle.find((each) => each >= 0) ?? 0,
    );
    const rule = levels[level];
    if (!rule) return undefined;

    const startOf = (at: number): number => Number(restarts[at] ?? valueOf(levels[at], "start") ?? 0);
    counts[level] = counts[level] === undefined || restarts[level] ? startOf(level) : counts[level] + 1;
    restarts[level] = undefined;
    for (const other of LEVELS) {
      if (other < level) counts[other] ??= startOf(other);
      // A level starts again after any higher one, unless it names the lowest that makes it do so.
      else if (other > level && level < Number(valueOf(levels[other], "lvlRestart") ?? other)) {
        counts[other] = undefined;
      }
    }

    const formatOf = (at: number): string | undefined => descendants(levels[at], "numFmt")[0]?.attributes.val;
    const pattern = valueOf(rule, "lvlText") ?? "";
    if (formatOf(level) === "bullet") {
      return { label: pattern.trim() && (CHECK_BOXES[pattern] ?? "-"), level };
    }
    const inDigits = isOn(child(rule, "isLgl"));
    const label = pattern.replace(
      /%([1-9])/g,
      (_, place) =>
        numeral(counts[place - 1] ?? startOf(place - 1), inDigits ? "decimal" : formatOf(place - 1)),
    );
    return { label: label.trim(), level };
  }
}
