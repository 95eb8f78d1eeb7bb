import { replySize, takeBytes } from "#base/text/strings.ts";
import type { Settings } from "../policy/settings.ts";

/** What separates one item from the next: a line break, or a comma and indentation. */
const SEPARATOR_BYTES = 2;

/**
 * The room in one reply. A tool gets a page from `ctx.page()` and fills it; what did not fit belongs on the next.
 * Text is measured as it will stand in the reply's format, and any other value as its JSON.
 */
export class Page {
  #isEmpty = true;

  /** `room` is the bytes that are left. It is Infinity where replies have no limit. */
  constructor(public room: number, private readonly form: Pick<Settings, "format" | "entrance">) {}

  get isBounded(): boolean {
    return this.room < Infinity;
  }

  costOf(value: unknown): number {
    if (typeof value === "string") return replySize(value, this.form.format);
    const isIndented = this.form.format === "json" && this.form.entrance === "cli";
    return replySize(JSON.stringify(value, null, isIndented ? 4 : 0) ?? "");
  }

  /** Sets room aside for what must be in the reply anyway. A quarter of the room always stays. */
  reserve(value: unknown): this {
    if (this.isBounded) this.room = Math.max(this.room / 4, this.room - this.costOf(value));
    return this;
  }

  /** Puts an item on the page, unless it does not fit. The first always does, so that paging moves on. */
  add(item: unknown, extraBytes = 0): boolean {
    if (!this.isBounded) return true;
    const cost = this.costOf(item) + SEPARATOR_BYTES + extraBytes;
    if (cost > this.room && !this.#isEmpty) return false;
    this.room -= cost;
    this.#isEmpty = false;
    return true;
  }

  /** The leading items that fit. `shown` gives an item as it will stand in the reply. */
  take<Item>(items: Item[], shown: (item: Item) => unknown = (item) => item): Item[] {
    const end = this.isBounded ? items.findIndex((item) => !this.add(shown(item))) : -1;
    return end < 0 ? items : items.slice(0, end);
  }

  /** The longest start of the text that fits. */
  takeText(text: string): string {
    const start = takeBytes(text, this.room, this.form.format);
    if (this.isBounded) this.room -= this.costOf(start);
    this.#isEmpty &&= start === "";
    return start;
  }
}
