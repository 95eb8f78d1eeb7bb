/// <reference lib="dom" />
import { element } from "../../../../_engines/chromium/in_page/element.ts";
import type { PageWindow } from "../../../../_engines/chromium/in_page/window.ts";
import type { ReviewData, ReviewQuery } from "../in_window.ts";
import type { LineComment, LineCounts, Verdict } from "../model.ts";
import { Rejections, type Standing } from "../rejections.ts";
import { CHINESE, ENGLISH, type Words } from "../words.ts";

/** Something that the person can reject, and keep again. */
export interface Choice {
  scope: keyof Words["reject"];
  isUndone: boolean;
  standing(): Standing;
  set(isRejected: boolean): void;
}

/** What the parts of the page share: the person's choices so far, and the controls that show them. */
export class Session {
  readonly words: Words;
  readonly rejections: Rejections = new Rejections();
  /** By their place, so that a comment is still there after a look at another turn. */
  readonly comments: Map<string, LineComment> = new Map();
  #painters: [HTMLElement, () => void][] = [];

  constructor(private readonly page: PageWindow<ReviewData, Verdict | undefined>) {
    this.words = page.isChinese ? CHINESE : ENGLISH;
  }

  get verdict(): Verdict {
    return { rejected: this.rejections.parts, comments: [...this.comments.values()] };
  }

  query<Result>(query: ReviewQuery): Promise<Result> {
    return this.page.query(query);
  }

  /** Calls `paint` now, and after each choice for as long as the element is in the page. */
  follow(shown: HTMLElement, paint: () => void): void {
    paint();
    this.#painters.push([shown, paint]);
  }

  repaint(): void {
    this.#painters = this.#painters.filter(([shown]) => shown.isConnected);
    for (const [, paint] of this.#painters) paint();
  }

  toggle(choice: Choice): void {
    choice.set(choice.standing() !== "rejected");
    this.repaint();
  }

  /** A label with the choice's standing, and its button. The standing also goes to `block`, for the style sheet. */
  controls(choice: Choice, block: HTMLElement): HTMLElement {
    const { words } = this;
    const label = element("span", { className: "standing" }, choice.isUndone && words.undone);
    if (choice.isUndone) {
      block.dataset.standing = "undone";
      return element("span", { className: "controls" }, label);
    }
    const button = element("button", {
      className: `reject-${choice.scope}`,
      onclick: () => this.toggle(choice),
    });
    this.follow(block, () => {
      const standing = choice.standing();
      if (block.dataset.standing === standing) return;
      block.dataset.standing = standing;
      label.textContent = words.standing[standing];
      button.textContent = words[standing === "rejected" ? "keep" : "reject"][choice.scope];
    });
    return element("span", { className: "controls" }, label, button);
  }

  /** In the person's own time zone, and without the date if that is today. */
  timeOf(iso: string): string {
    const time = new Date(iso);
    const isToday = time.toDateString() === new Date().toDateString();
    const date = isToday ? {} : { month: "short", day: "numeric" } as const;
    return time.toLocaleString(document.documentElement.lang, {
      ...date,
      hour: "numeric",
      minute: "2-digit",
    });
  }
}

export function countsView(counts: LineCounts | undefined): HTMLElement {
  const { added = 0, removed = 0 } = counts ?? {};
  return element(
    "span",
    { className: "counts" },
    added > 0 && element("ins", {}, `+${added}`),
    removed > 0 && element("del", {}, `−${removed}`),
  );
}
