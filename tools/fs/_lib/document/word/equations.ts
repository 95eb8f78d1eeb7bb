// An equation on one line, in the notation in which people type one.
import { child, childrenNamed, isOn, valueOf, type XmlElement } from "../office/xml.ts";

/** In brackets, unless it is a single number or letter. */
const grouped = (text: string): string => /^(\d+(\.\d+)?|.?)$/u.test(text) ? text : `(${text})`;

/** These are written with no closing sign, so only a space shows where they end. */
const OPEN_ENDED = new Set(["f", "sSub", "sSup", "sSubSup", "nary", "func", "limLow", "limUpp"]);

/** Keeps 2½ from reading as 21/2, and x²y as x^2y. */
function joined(elements: XmlElement[]): string {
  let [whole, previous] = ["", ""];
  for (const element of elements) {
    const text = equationText(element);
    if (!text) continue;
    const touches = /[\p{L}\p{N})]$/u.test(whole) && /^[\p{L}\p{N}(√∑∏∫]/u.test(text);
    whole += touches && (OPEN_ENDED.has(previous) || element.name === "f") ? ` ${text}` : text;
    previous = element.name;
  }
  return whole;
}

export function equationText(element: XmlElement | undefined): string {
  if (!element) return "";
  const part = (name: string): string => equationText(child(element, name));
  const each = (name: string): string[] => childrenNamed(element, name).map(equationText);
  const option = (name: string): string | undefined => valueOf(element, `${element.name}Pr`, name);
  const script = (sign: string, name: string): string => part(name) && sign + grouped(part(name));
  const scripts = (): string => script("_", "sub") + script("^", "sup");
  switch (element.name) {
    case "t":
      return element.text;
    case "del":
      return "";
    case "f":
      return grouped(part("num")) + (option("type") === "noBar" ? " choose " : "/") + grouped(part("den"));
    case "sSub":
    case "sSup":
    case "sSubSup":
      return part("e") + scripts();
    case "sPre":
      return `${scripts()} ${part("e")}`;
    case "rad": {
      const degree = isOn(child(element, "radPr", "degHide")) ? "" : part("deg");
      return `√${degree && `[${degree}]`}(${part("e")})`;
    }
    case "nary":
      return `${option("chr") ?? "∫"}${scripts()} ${part("e")}`;
    case "d":
      return (option("begChr") ?? "(") + each("e").join(option("sepChr") ?? "|") + (option("endChr") ?? ")");
    case "func":
      return `${part("fName")} ${part("e")}`;
    case "limLow":
    case "limUpp":
      return part("e") + script(element.name === "limLow" ? "_" : "^", "lim");
    case "acc":
      return grouped(part("e")) + (option("chr") ?? "\u0302");
    case "bar":
      return `bar(${part("e")})`;
    case "m":
      return `[${each("mr").join("; ")}]`;
    case "mr":
      return each("e").join(", ");
    case "eqArr":
      return each("e").join("; ");
    case "oMathPara":
      return each("oMath").join("; ");
    default:
      return joined(element.children);
  }
}
