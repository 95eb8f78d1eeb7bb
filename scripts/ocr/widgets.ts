import type { Words } from "./vocabulary.ts";

export interface Theme {
  page: string;
  panel: string;
  border: string;
  text: string;
  grey: string;
  link: string;
  /** Pairs of a button's colour and its text's. */
  fills: [string, string][];
}

const ICONS = [
  '<circle cx="7" cy="7" r="5"/><path d="M11 11l4 4"/>',
  '<path d="M2 8l6-6 6 6v6H2z"/>',
  '<path d="M2 4h12M2 8h12M2 12h12"/>',
  '<rect x="2" y="3" width="12" height="10" rx="1"/><path d="M2 4l6 5 6-5"/>',
  '<circle cx="8" cy="5" r="3"/><path d="M2 15c0-7 12-7 12 0"/>',
  '<path d="M8 2v9M4 7l4 4 4-4M2 14h12"/>',
];

/** Makes the parts of one page. Every label is an element with `data-kind`, at a size from 12 to 16 px. */
export class Widgets {
  #unused: string[] = [];

  constructor(private seed: number, readonly theme: Theme, private readonly words: Words) {}

  /** A whole number from `least` to `most`. */
  between(least: number, most: number): number {
    this.seed = (Math.imul(this.seed, 1664525) + 1013904223) >>> 0;
    return least + Math.floor(this.seed / 2 ** 32 * (most - least + 1));
  }

  pick<Item>(items: Item[]): Item {
    return items[this.between(0, items.length - 1)];
  }

  repeat(count: number, make: () => string): string {
    return Array.from({ length: count }, make).join("");
  }

  #label(kind: string, style: string, before = ""): string {
    if (this.#unused.length === 0) this.#unused = [...this.words.labels];
    const [text] = this.#unused.splice(this.between(0, this.#unused.length - 1), 1);
    const font = `font-size:${this.between(12, 16)}px;font-weight:${this.pick([400, 400, 400, 700])}`;
    const layout = "display:inline-flex;align-items:center;gap:6px;white-space:nowrap";
    return `<span data-kind="${kind}" style="${layout};${font};${style}">${before}${text}</span>`;
  }

  #shape(): string {
    const padding = `${this.between(3, 9)}px ${this.between(8, 18)}px`;
    return `padding:${padding};border-radius:${this.pick([0, 3, 6, 8, 99])}px`;
  }

  text = (): string => this.#label("text", "");

  grey = (): string => this.#label("grey text", `color:${this.theme.grey}`);

  link = (): string =>
    this.#label("link", `color:${this.theme.link};text-decoration:${this.pick(["underline", "none"])}`);

  filled = (): string => {
    const [fill, ink] = this.pick(this.theme.fills);
    const finish = this.pick([
      "",
      "",
      "box-shadow:0 1px 3px #0006",
      "background-image:linear-gradient(#fff3,#0002)",
    ]);
    return this.#label("coloured button", `${this.#shape()};background:${fill};color:${ink};${finish}`);
  };

  outlined = (): string => {
    const { link, text, grey, border } = this.theme;
    const [line, ink] = this.pick([[link, link], [grey, text], [border, text]]);
    return this.#label(
      "outlined button",
      `${this.#shape()};border:${this.pick([1, 1, 2])}px solid ${line};color:${ink}`,
    );
  };

  badge = (): string => {
    const [fill, ink] = this.pick(this.theme.fills);
    return this.#label(
      "badge",
      `padding:1px 7px;border-radius:${this.pick([3, 99])}px;background:${fill};color:${ink}`,
    );
  };

  field = (): string => {
    const { grey, page } = this.theme;
    return this.#label(
      "placeholder",
      `min-width:170px;padding:5px 8px;border:1px solid ${grey};background:${page};color:${grey}`,
    );
  };

  choice = (): string => {
    const input = `<input type="${this.pick(["checkbox", "radio"])}" ${
      this.pick(["checked", ""])
    } style="margin:0">`;
    return this.#label("checkbox or radio", "", input);
  };

  iconed = (): string =>
    this.#label(
      "beside an icon",
      "",
      `<svg width="16" height="16" fill="none" stroke="currentColor" stroke-width="1.5">${
        this.pick(ICONS)
      }</svg>`,
    );

  button = (): string => this.pick([this.filled, this.filled, this.outlined])();

  sentence = (): string => {
    const style = `white-space:nowrap;color:${this.theme.link};text-decoration:${
      this.pick(["underline", "none"])
    }`;
    const html = this.pick(this.words.phrases).replace(
      /\[(.*)\]/,
      `<a data-kind="link in a sentence" style="${style}">$1</a>`,
    );
    return `<div style="font-size:${this.between(12, 16)}px;line-height:1.45">${html}</div>`;
  };

  /** A round picture, as beside a name. */
  avatar = (): string =>
    `<span style="flex:none;width:36px;height:36px;border-radius:50%;background:linear-gradient(${
      this.pick(this.theme.fills)[0]
    },${this.theme.grey})"></span>`;

  row(content: string, style = ""): string {
    return `<div style="display:flex;flex-wrap:wrap;align-items:center;gap:${
      this.between(12, 24)
    }px;${style}">${content}</div>`;
  }

  column(content: string, style = ""): string {
    return `<div style="display:flex;flex-direction:column;align-items:start;gap:${
      this.between(6, 16)
    }px;${style}">${content}</div>`;
  }

  panel(content: string, style = ""): string {
    const { panel, border } = this.theme;
    return this.column(
      content,
      `padding:16px;background:${panel};border:1px solid ${border};border-radius:${
        this.pick([0, 8])
      }px;${style}`,
    );
  }

  table(rows: number, cells: (() => string)[], lines: string): string {
    const cell = (make: () => string): string =>
      `<td style="padding:5px 10px;${lines}:1px solid ${this.theme.border}">${make()}</td>`;
    return `<table style="border-collapse:collapse;width:100%">${
      this.repeat(rows, () => `<tr>${cells.map(cell).join("")}</tr>`)
    }</table>`;
  }
}
