/// <reference lib="dom" />
import type { Step } from "../model.ts";
import type { FileView } from "./file_view.ts";
import type { HunkView } from "./hunk_view.ts";
import type { TurnView } from "./turn_view.ts";

type Direction = 1 | -1;

/** The keyboard's place in a turn: a step and, where it has them, a file, a hunk and a line. */
export class Cursor {
  step: Step;
  file?: FileView;
  hunk?: HunkView;
  line = 0;

  constructor(readonly view: TurnView, private readonly onMove: (step: Step) => void) {
    this.step = view.turn.steps[0];
  }

  async toStep(step: Step): Promise<void> {
    await this.view.whenListed;
    await this.#enter(step, this.view.files.find(({ place }) => place.step === step), 0);
  }

  /** To what was clicked, without scrolling. */
  async toElement(target: Element): Promise<void> {
    const step = this.view.turn.steps.find((each) => this.view.sectionOf(each).contains(target));
    if (!step) return;
    const file = this.view.files.find(({ root }) => root.contains(target));
    const hunks = await file?.hunks() ?? [];
    await this.#enter(step, file, Math.max(0, hunks.findIndex(({ root }) => root.contains(target))));
    const line = this.hunk?.rows.indexOf(target.closest(".row")!) ?? -1;
    if (line >= 0) this.#mark(line);
  }

  /** Returns false at either end of the turn. A step without files, such as a commit, is a stop of its own. */
  async moveByFile(direction: Direction, hunkIndex = 0): Promise<boolean> {
    const filesOf = Map.groupBy(this.view.files, ({ place }) => place.step);
    const stops = this.view.turn.steps.flatMap((step) =>
      (filesOf.get(step) ?? [undefined]).map((file) => ({ step, file }))
    );
    const at = stops.findIndex(({ step, file }) => step === this.step && (!this.file || file === this.file));
    const next = stops[at + direction];
    if (next) await this.#enter(next.step, next.file, hunkIndex);
    return next !== undefined;
  }

  async moveByHunk(direction: Direction): Promise<boolean> {
    const hunks = await this.file?.hunks() ?? [];
    const next = hunks.indexOf(this.hunk!) + direction;
    if (!hunks[next]) return await this.moveByFile(direction, direction === 1 ? 0 : -1);
    await this.#enter(this.step, this.file, next);
    return true;
  }

  async moveByLine(direction: Direction): Promise<void> {
    if (this.hunk?.rows[this.line + direction]) return this.#mark(this.line + direction);
    if (await this.moveByHunk(direction) && this.hunk) {
      this.#mark(direction === 1 ? 0 : this.hunk.rows.length - 1);
    }
  }

  /** Scrolls no more than it takes to show the line, and its hunk too where that fits the screen. */
  reveal(): void {
    const block = this.hunk?.root ?? this.file?.root ?? this.view.sectionOf(this.step);
    if (block.offsetHeight < innerHeight / 2) block.scrollIntoView({ block: "nearest" });
    this.hunk?.rows[this.line]?.scrollIntoView({ block: "nearest" });
  }

  async #enter(step: Step, file: FileView | undefined, hunkIndex: number): Promise<void> {
    const hunk = (await file?.hunks())?.at(hunkIndex);
    Object.assign(this, { step, file, hunk });
    const signs = hunk?.hunk.lines.map(({ sign }) => sign) ?? [];
    this.#mark(Math.max(0, signs.indexOf(signs.includes("+") ? "+" : "-")));
    this.onMove(step);
  }

  #mark(line: number): void {
    this.line = line;
    for (const marked of this.view.root.querySelectorAll(".current")) marked.classList.remove("current");
    const block = this.hunk?.root ?? this.file?.root ?? this.view.sectionOf(this.step);
    for (const shown of [block, this.hunk?.rows[line]]) shown?.classList.add("current");
  }
}
