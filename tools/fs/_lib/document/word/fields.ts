// A field, such as a page reference or a link, is a row of runs: a start, its code, a separator, what it shows,
// and an end. Fields nest, and may run over many paragraphs.
import { child, childrenNamed, isOn, valueOf, type XmlElement } from "../office/xml.ts";

/** The address in a field's code, if the field is a link that leads out of the document. */
export function linkIn(code: string): string | undefined {
  const [, quoted, bare] = code.match(/^\s*HYPERLINK\s+(?:"([^"]+)"|([^\s"\\]+))/i) ?? [];
  const [address, anchor] = [quoted ?? bare, code.match(/\\l\s+"([^"]+)"/)?.[1]];
  return address && anchor ? `${address}#${anchor}` : address;
}

/** The fields that are open at some point of a text. */
export class OpenFields {
  readonly #open: { code: string; isShowing: boolean }[] = [];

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

  /** A field that a faulty program never ended must not hide the rest of the document. */
  endParagraph(): void {
    for (const field of this.#open) field.isShowing = true;
  }

  /** Takes a start, a separator or an end. */
  pass({ attributes: { fldCharType } }: XmlElement): void {
    if (fldCharType === "begin") this.#open.push({ code: "", isShowing: false });
    else if (fldCharType === "end") this.#open.pop();
    else if (this.#open.length > 0) this.#open.at(-1)!.isShowing = true;
  }
}

/** What a form's check box or list shows. Their state is kept in the field's start, and not as text. */
export function formValue(start: XmlElement): string {
  const [box, list] = [child(start, "ffData", "checkBox"), child(start, "ffData", "ddList")];
  if (box) return isOn(child(box, "checked") ?? child(box, "default")) ? "[x]" : "[ ]";
  const chosen = Number(valueOf(list, "result") ?? valueOf(list, "default") ?? 0);
  return childrenNamed(list, "listEntry")[chosen]?.attributes.val ?? "";
}
