// A field, such as a page reference or a link, is a row of runs: a start, its code, a separator, what it shows,
// and an end. Fields nest, and may run over many paragraphs.
import { bracketed } from "../markdown.ts";
import { child, childrenNamed, isOn, valueOf, type XmlElement } from "../office/xml.ts";

/** The address in a field's code, if the field is a link that leads out of the document. */
export function linkIn(code: string): string | undefined {
  const [, quoted, bare] = code.match(/^\s*HYPERLINK\s+(?:"([^"]+)"|([^\s"\\]+))/i) ?? [];
  const [address, anchor] = [quoted ?? bare, code.match(/\\l\s+"([^"]+)"/)?.[1]];
  return address && anchor ? `${address}#${anchor}` : address;
}

/** Fields that always show something in Word. A SEQ with \h only counts. */
const NEVER_BLANK = /^\s*(PAGE|NUMPAGES|SECTIONPAGES|PAGEREF|SEQ(?!.*\\h)|TOC|DATE|TIME)\b/i;

/** What stands for a field that has no saved value, as in a document that a script wrote. */
export function missingValue(code: string): string {
  return NEVER_BLANK.test(code) ? bracketed("not calculated", code.trim()) : "";
}

/** The fields that are open at some point of a text. */
export class OpenFields {
  readonly #open: { code: string; isShowing: boolean; hasValue?: boolean }[] = [];

  /** Text in a field's code is not shown, even if it is what an inner field gave. */
  get isInCode(): boolean {
    return this.#open.some(({ isShowing }) => !isShowing);
  }

  get link(): string | undefined {
    return this.#open.map(({ code }) => linkIn(code)).findLast(Boolean);
  }

  addCode(text: string): void {
    const field = this.#open.at(-1);
    if (field) field.code += text;
  }

  /** Notes that text was shown, which is the value of every open field. */
  addValue(): void {
    for (const field of this.#open) field.hasValue = true;
  }

  /** A field that a faulty program never ended must not hide the rest of the document. */
  endParagraph(): void {
    for (const field of this.#open) field.isShowing = true;
  }

  /** Takes a start, a separator or an end. At the end of a field that showed nothing, it returns what stands for it. */
  pass({ attributes: { fldCharType } }: XmlElement): string {
    if (fldCharType === "end") {
      const field = this.#open.pop();
      return field && !field.hasValue && !this.isInCode ? missingValue(field.code) : "";
    }
    if (fldCharType === "begin") this.#open.push({ code: "", isShowing: false });
    else if (this.#open.length > 0) this.#open.at(-1)!.isShowing = true;
    return "";
  }
}

/** What a form's check box or list shows. Their state is kept in the field's start, and not as text. */
export function formValue(start: XmlElement): string {
  const [box, list] = [child(start, "ffData", "checkBox"), child(start, "ffData", "ddList")];
  if (box) return isOn(child(box, "checked") ?? child(box, "default")) ? "[x]" : "[ ]";
  const chosen = Number(valueOf(list, "result") ?? valueOf(list, "default") ?? 0);
  return childrenNamed(list, "listEntry")[chosen]?.attributes.val ?? "";
}
