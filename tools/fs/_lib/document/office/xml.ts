// Reads the XML of Office files. Names lose their prefix, as programs choose prefixes freely.
import { Parser } from "saxen";

export interface XmlElement {
  name: string;
  attributes: Record<string, string>;
  children: XmlElement[];
  /** The text that stands directly in it. */
  text: string;
}

/** Takes each element of its name as soon as that is complete, so that a large part is never held whole. */
export type ElementReaders = Record<string, (element: XmlElement) => void>;

/** saxen declares no types. An error in the XML is thrown. */
interface SaxParser {
  on(event: string, listener: (text: string, readAttributes: () => Record<string, string>) => void): void;
  write(text: string): void;
  end(): void;
}

const ENTITIES: Record<string, string> = { amp: "&", apos: "'", gt: ">", lt: "<", quot: '"' };

/** saxen's own decoder breaks the characters above U+FFFF, such as emoji. */
function decoded(text: string): string {
  if (!text.includes("&")) return text;
  return text.replace(
    /&(?:#(x?[\da-fA-F]+)|(\w+));/g,
    (whole, code, name) => code ? String.fromCodePoint(Number(`0${code}`)) : ENTITIES[name] ?? whole,
  );
}

const localName = (name: string): string => name.slice(name.indexOf(":") + 1);

/** The root element, without the elements that `readers` took. Throws if the XML is malformed. */
export function parseXml(chunks: Iterable<Uint8Array>, readers: ElementReaders = {}): XmlElement {
  const top: XmlElement = { name: "", attributes: {}, children: [], text: "" };
  const open = [top];
  const parser = new Parser() as unknown as SaxParser;
  parser.on("openTag", (name, readAttributes) => {
    const [stored, attributes] = [readAttributes(), {} as Record<string, string>];
    for (const key in stored) {
      if (!key.startsWith("xmlns")) attributes[localName(key)] = decoded(stored[key]);
    }
    open.push({ name: localName(name), attributes, children: [], text: "" });
  });
  parser.on("text", (text) => open[open.length - 1].text += decoded(text));
  parser.on("cdata", (text) => open[open.length - 1].text += text);
  parser.on("closeTag", () => {
    const element = open.pop()!;
    if (Object.hasOwn(readers, element.name)) readers[element.name](element);
    else open[open.length - 1].children.push(element);
  });
  const decoder = new TextDecoder();
  for (const chunk of chunks) parser.write(decoder.decode(chunk, { stream: true }));
  parser.end();
  return top.children[0];
}

/** The element that this path of names leads to. */
export function child(element: XmlElement | undefined, ...path: string[]): XmlElement | undefined {
  return path.reduce((at, name) => at?.children.find((each) => each.name === name), element);
}

export function childrenNamed(element: XmlElement | undefined, name: string): XmlElement[] {
  return element?.children.filter((each) => each.name === name) ?? [];
}

/** The outermost elements of these names, at any depth. */
export function descendants(element: XmlElement | undefined, ...names: string[]): XmlElement[] {
  if (!element) return [];
  return shownChildren(element).flatMap((each) =>
    names.includes(each.name) ? each : descendants(each, ...names)
  );
}

/** The children, with each choice between a new and an old form of the same content settled for the new. */
export function shownChildren({ children }: XmlElement): XmlElement[] {
  return children.flatMap((each) => {
    if (each.name !== "AlternateContent") return each;
    return each.children[0] ? shownChildren(each.children[0]) : [];
  });
}

/** The `val` attribute, in which most properties keep their value. */
export function valueOf(element: XmlElement | undefined, ...path: string[]): string | undefined {
  return child(element, ...path)?.attributes.val;
}

export const isTrue = (value: string | undefined): boolean =>
  value === "1" || value === "true" || value === "on";

/** A property such as `<strike/>` is on unless its value says otherwise. Undefined if it is absent. */
export function isOn(property: XmlElement | undefined): boolean | undefined {
  return property && isTrue(property.attributes.val ?? "1");
}
