// A form's values and a reader's notes are not part of a page's content, though a viewer draws them on it.
import { bracketed } from "../markdown.ts";
import type { Inset } from "./lines.ts";
import type { Box } from "./pieces.ts";

/** What we use of an annotation from PDF.js. */
export interface Annotation {
  subtype: string;
  rect: Box;
  /** The corners of each stretch of text that it covers. */
  quadPoints?: Float32Array;
  overlaidText?: string;
  contentsObj?: { str: string };
  titleObj?: { str: string };
  textContent?: string[];
  hidden?: boolean;
  password?: boolean;
  fieldType?: string;
  fieldName?: string;
  fieldValue?: string | string[] | null;
  options?: { exportValue: string; displayValue: string }[];
  checkBox?: boolean;
  radioButton?: boolean;
  exportValue?: string;
  buttonValue?: string;
}

const NO_REMARKS = ["Widget", "Link", "Popup", "FreeText"];
/** What these draw has no text, so they are marked even without a comment. */
const DRAWN: Record<string, string> = { Stamp: "stamp", Ink: "handwriting", FileAttachment: "attached file" };

const plain = (text = ""): string => text.replace(/\r\n?/g, "\n").trim();

function valueOf(field: Annotation): string {
  const { fieldValue, options, exportValue, buttonValue } = field;
  if (field.checkBox || field.radioButton) {
    return fieldValue && fieldValue === (exportValue ?? buttonValue) ? "x" : " ";
  }
  if (field.fieldType === "Btn" || field.password) return "";
  const shown = (value: string): string =>
    options?.find((each) => each.exportValue === value)?.displayValue ?? value;
  return plain([fieldValue ?? []].flat().map(shown).join(", "));
}

/** The fields that show something, and the text that was typed onto the page. */
export function fieldsOf(annotations: Annotation[]): Inset[] {
  return annotations.flatMap((annotation) => {
    const { subtype, rect: box, hidden, fieldName = "", contentsObj, textContent } = annotation;
    if (subtype === "FreeText") {
      const text = bracketed("note", plain(contentsObj?.str || textContent?.join("\n")));
      return { text, box, inline: text };
    }
    const value = subtype === "Widget" && !hidden ? valueOf(annotation) : "";
    if (!value) return [];
    // Form designers make names such as "form[0].page[0].total[0]".
    const name = fieldName.split(".").at(-1)!.replace(/\[\d+\]$/, "");
    const isTick = annotation.checkBox || annotation.radioButton;
    const text = isTick ? `[${value}] ${name}` : bracketed(`field ${name}`.trim(), value);
    return { text, box, inline: isTick ? `[${value}]` : text };
  });
}

/** Comments, highlights and stamps, for the end of the page. */
export function remarksOf(annotations: Annotation[]): string[] {
  return annotations.flatMap(({ subtype, contentsObj, titleObj, overlaidText }) => {
    const text = plain(contentsObj?.str);
    if (NO_REMARKS.includes(subtype) || !(text || DRAWN[subtype] || subtype === "Highlight")) return [];
    const kind = DRAWN[subtype] ?? (text ? "comment" : "highlight");
    const about = [
      kind,
      titleObj?.str && `by ${titleObj.str}`,
      overlaidText && `on "${plain(overlaidText)}"`,
    ];
    return bracketed(about.filter(Boolean).join(" "), text);
  });
}

/** A reader's strike-outs, as lines through the stretches of text that they cover. */
export function strikesOf(annotations: Annotation[]): Box[] {
  return annotations.flatMap(({ subtype, quadPoints }) => {
    if (subtype !== "StrikeOut" || !quadPoints) return [];
    return Array.from({ length: quadPoints.length / 8 }, (_, at) => {
      const [left, top, right, , , bottom] = quadPoints.subarray(at * 8);
      return [left, (top + bottom) / 2, right, (top + bottom) / 2];
    });
  });
}
