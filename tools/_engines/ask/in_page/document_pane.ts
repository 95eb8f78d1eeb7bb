/// <reference lib="dom" />
import { element } from "../../chromium/in_page/element.ts";
import type { ENGLISH } from "./words.ts";

/** A Markdown document, shown rendered or as text to edit. */
export class DocumentPane {
  readonly root: HTMLElement;
  readonly #rendered = element("article", { tabIndex: 0, dir: "auto" });
  readonly #source = element("textarea", { hidden: true, spellcheck: false });
  readonly #tabs: HTMLButtonElement[];
  readonly #untouched: string;

  /** `render` gives HTML that is safe to insert, as `html` is. */
  constructor(
    text: string,
    html: string,
    private readonly render: (text: string) => Promise<string>,
    words: typeof ENGLISH,
  ) {
    this.#rendered.innerHTML = html;
    this.#source.value = text;
    this.#source.ariaLabel = words.edit;
    this.#source.setSelectionRange(0, 0);
    // A text area turns CRLF into LF, which is no edit.
    this.#untouched = this.#source.value;
    this.#tabs = [words.preview, words.edit].map((label, index) =>
      element("button", { ariaPressed: String(index === 0), onclick: () => this.show(index === 1) }, label)
    );
    const badge = element("small", { hidden: true }, words.edited);
    this.#source.oninput = () => badge.hidden = this.editedText === undefined;
    const tabs = element("nav", {}, ...this.#tabs, badge);
    this.root = element("section", { className: "document" }, tabs, this.#rendered, this.#source);
  }

  get isEditing(): boolean {
    return !this.#source.hidden;
  }

  get editedText(): string | undefined {
    return this.#source.value === this.#untouched ? undefined : this.#source.value;
  }

  async show(editing: boolean): Promise<void> {
    this.#source.hidden = !editing;
    this.#rendered.hidden = editing;
    this.#tabs.forEach((tab, index) => tab.ariaPressed = String(editing === (index === 1)));
    this.focus();
    if (!editing) this.#rendered.innerHTML = await this.render(this.#source.value);
  }

  focus(): void {
    (this.isEditing ? this.#source : this.#rendered).focus();
  }
}
