/// <reference lib="dom" />
import { element } from "../../../../_engines/chromium/in_page/element.ts";
import { type FileDiff, type Hunk, type Line, placeOf } from "../model.ts";
import { type FilePlace, isIndivisible } from "../rejections.ts";
import type { Choice, Session } from "./session.ts";

/** The browser lays out only the blocks near the screen, which keeps a diff of many thousand lines quick. */
const ROWS_PER_BLOCK = 100;
const ROW_CLASSES = { " ": "row", "+": "row added", "-": "row removed" };

/** One hunk: its lines, the comments on them, and the button that rejects it. */
export class HunkView {
  readonly root: HTMLElement = element("div", { className: "hunk" });
  readonly rows: HTMLElement[];
  readonly choice: Choice;

  constructor(
    readonly hunk: Hunk,
    private readonly place: FilePlace,
    diff: FileDiff,
    private readonly session: Session,
  ) {
    const { rejections, words } = session;
    this.choice = {
      scope: "hunk",
      isUndone: hunk.isUndone || place.file.isUndone || place.step.isUndone,
      standing: () => rejections.ofHunk(place, hunk.number),
      set: (isRejected) => rejections.setHunk(place, diff, hunk.number, isRejected),
    };
    if (!isIndivisible(place.file)) {
      const numbers = hunk.lines.flatMap(({ newNumber }) => newNumber ?? []);
      const range = numbers.length > 0 && words.lines(numbers[0], numbers.at(-1)!);
      this.root.append(
        element("header", {}, element("span", {}, range), session.controls(this.choice, this.root)),
      );
    }
    this.rows = hunk.lines.map(rowOf);
    for (let start = 0; start < this.rows.length; start += ROWS_PER_BLOCK) {
      const block = element("div", { className: "rows" }, ...this.rows.slice(start, start + ROWS_PER_BLOCK));
      block.style.setProperty("--rows", String(block.childElementCount));
      this.root.append(block);
    }
    if (session.comments.size === 0) return;
    this.rows.forEach((_, index) => session.comments.has(this.#keyOf(index)) && this.commentField(index));
  }

  /** The field for the comment on a line, which is added below the line if it is not there yet. */
  commentField(index: number): HTMLTextAreaElement {
    const { session, place: { step, file } } = this;
    const below = this.rows[index].nextElementSibling;
    if (below?.className === "comment") return below.firstElementChild as HTMLTextAreaElement;
    const key = this.#keyOf(index);
    const field = element("textarea", {
      value: session.comments.get(key)?.text ?? "",
      placeholder: session.words.comment,
      rows: 1,
      dir: "auto",
    });
    const box = element("div", { className: "comment" }, field);
    field.oninput = () => {
      const text = field.value.trim();
      if (text) session.comments.set(key, { ...placeOf(step.id, file.path, this.hunk.lines[index]), text });
      else session.comments.delete(key);
      session.repaint();
    };
    field.onblur = () => session.comments.has(key) || box.remove();
    this.rows[index].after(box);
    return field;
  }

  #keyOf(index: number): string {
    return JSON.stringify([this.place.step.id, this.place.file.path, this.hunk.number, index]);
  }
}

/** The style sheet draws the numbers and the sign, so that a copy of the lines holds only code. */
function rowOf({ sign, oldNumber, newNumber, pieces }: Line): HTMLElement {
  const gutter = element("span", { className: "gutter" });
  Object.assign(gutter.dataset, { old: oldNumber ?? "", new: newNumber ?? "" });
  const code = pieces.map((piece, at) => at % 2 === 1 ? element("mark", {}, piece) : piece);
  return element("div", { className: ROW_CLASSES[sign] }, gutter, element("code", {}, ...code));
}
