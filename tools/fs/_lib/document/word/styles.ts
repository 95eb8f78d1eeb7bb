import { child, childrenNamed, isTrue, valueOf, type XmlElement } from "../office/xml.ts";

/** The styles of a document. A property is set by an element itself, by its style or by a style behind that. */
export class Styles {
  readonly #styles: Map<string, XmlElement>;
  readonly #defaultId: string | undefined;

  constructor(root: XmlElement | undefined) {
    const styles = childrenNamed(root, "style");
    this.#styles = new Map(styles.map((style) => [style.attributes.styleId, style]));
    this.#defaultId = styles.find(({ attributes }) =>
      attributes.type === "paragraph" && isTrue(attributes.default)
    )
      ?.attributes.styleId;
  }

  /** The style with this id and those that it is based on, nearest first. */
  chain(id: string | undefined): XmlElement[] {
    const chain: XmlElement[] = [];
    for (let style = this.#styles.get(id!); style && !chain.includes(style);) {
      chain.push(style);
      style = this.#styles.get(valueOf(style, "basedOn")!);
    }
    return chain;
  }

  /** The paragraph and its styles: all that may set one of its properties, nearest first. */
  sourcesOf(paragraph: XmlElement): XmlElement[] {
    return [paragraph, ...this.chain(valueOf(paragraph, "pPr", "pStyle") ?? this.#defaultId)];
  }
}

/** The property at this path, from the nearest of the sources that sets it. */
export function inherited(sources: XmlElement[], ...path: string[]): XmlElement | undefined {
  return sources.values().map((source) => child(source, ...path)).find(Boolean);
}

/** From 1, or 0 for body text. Word stores the names of its own styles in English, whatever it shows. */
export function headingLevel(sources: XmlElement[]): number {
  for (const source of sources) {
    const outline = valueOf(source, "pPr", "outlineLvl");
    if (outline !== undefined) return (Number(outline) + 1) % 10;
    const named = valueOf(source, "name")?.match(/^(?:title|heading ([1-9]))$/i);
    if (named) return Number(named[1] ?? 1);
  }
  return 0;
}
