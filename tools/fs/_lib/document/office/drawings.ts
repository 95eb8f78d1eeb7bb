// Marks for what Word and Excel draw, which Markdown cannot show. The text in a drawing is kept.
import { bracketed } from "../markdown.ts";
import type { Part } from "./package.ts";
import { child, descendants, shownChildren, type XmlElement } from "./xml.ts";

const textsIn = (element: XmlElement | undefined, name: string): string[] =>
  descendants(element, name).map(({ text }) => text);

/** The paragraphs of a drawing's text. */
function linesOf(element: XmlElement | undefined): string[] {
  return descendants(element, "p").map((line) => textsIn(line, "t").join("")).filter((line) => line.trim());
}

/**
 * A mark for each picture, chart, diagram or text box in a drawing of `part`, or else one for its shapes.
 * `wordText` reads the content of a text box in Word, which may hold all that a document may.
 */
export function drawingText(
  drawing: XmlElement,
  part: Part,
  wordText?: (box: XmlElement) => string,
): string {
  const description = (element: XmlElement): string | undefined =>
    descendants(element, "docPr", "cNvPr")[0]?.attributes.descr || element.attributes.alt;
  // A drawing stays marked when the part that holds its text is gone.
  const read = (id: string): XmlElement | undefined => {
    const linked = part.linked(id);
    return linked?.exists ? linked.read() : undefined;
  };
  const textsOf = (element: XmlElement, parent: XmlElement): string[] => {
    const { name, attributes } = element;
    switch (name) {
      case "pic":
        return [bracketed("picture", description(element) || description(drawing))];
      case "imagedata":
        return [bracketed(child(drawing, "OLEObject") ? "embedded object" : "picture", description(parent))];
      case "chart": {
        const title = child(read(attributes.id), "chart", "title");
        return [bracketed("chart", linesOf(title).join(" ") || textsIn(title, "v").join(" "))];
      }
      case "relIds":
        return [bracketed("diagram", linesOf(read(attributes.dm)).join("; "))];
      case "textpath":
        return attributes.string ? [bracketed("text box", attributes.string)] : [];
      case "txBody":
      case "txbxContent": {
        const text = name === "txBody" ? linesOf(element).join("\n") : wordText?.(element);
        return text ? [bracketed("text box", text)] : [];
      }
      default:
        return shownChildren(element).flatMap((each) => textsOf(each, element));
    }
  };
  return textsOf(drawing, drawing).join(" ") || bracketed("shape", description(drawing));
}
