import type { Source, Span } from "./source.ts";
import type { CodeSymbol } from "./symbols.ts";

/** The decorators and comments of a source. Some grammars put decorators inside a definition, and some before it. */
export class Leads {
  readonly #byStart = new Map<number, Span>();
  readonly #byEnd = new Map<number, Span>();
  readonly #comments: Set<Span>;

  constructor(private readonly source: Source, decorators: Span[], comments: Span[]) {
    this.#comments = new Set(comments);
    // A decorator may end in a comment, and is then the one that counts.
    for (const span of [...comments, ...decorators]) {
      this.#byStart.set(span.start, span);
      this.#byEnd.set(span.end, span);
    }
  }

  widen(symbol: CodeSymbol): void {
    const { text } = this.source;
    let head = symbol.start;
    for (let lead; (lead = this.#byStart.get(head));) {
      for (head = lead.end; /\s/.test(text[head] ?? "");) head++;
    }
    symbol.headStart = head;
    for (let lead = this.#before(symbol.start); lead; lead = this.#before(lead.start)) {
      if (!this.#comments.has(lead)) symbol.start = lead.start;
    }
    symbol.docStart = this.commentStart(symbol.start);
  }

  /** Where the comment above an offset starts, or the offset itself if there is none. */
  commentStart(offset: number): number {
    for (let lead; (lead = this.#before(offset)) && this.#documents(lead, offset);) {
      offset = lead.start;
      if (this.source.text.startsWith("/**", offset)) break;
    }
    return offset;
  }

  #before(offset: number): Span | undefined {
    while (offset > 0 && /\s/.test(this.source.text[offset - 1])) offset--;
    return this.#byEnd.get(offset);
  }

  /** Whether a comment starts its line, touches what follows, and is not about the whole file. */
  #documents(comment: Span, next: number): boolean {
    const { source } = this;
    return source.lineAt(next) - source.lineAt(comment.end) <= 1 &&
      source.startOfLine(comment.start) + source.indentAt(comment.start).length === comment.start &&
      !/^(#!|\/[/*]!|#.*coding[:=]|\/\/\/\s*<reference)|SPDX-|Copyright\b/.test(source.slice(comment));
  }
}
