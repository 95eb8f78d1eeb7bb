/// <reference lib="dom" />
import { element } from "../../../../_engines/chromium/in_page/element.ts";
import type { Step, StepContents, StepFile, Turn } from "../model.ts";
import { FileView } from "./file_view.ts";
import type { Choice, Session } from "./session.ts";

/** A command can touch a hundred thousand files, which are then shown this many at a time. */
const FILES_AT_ONCE = 1000;

/** One turn: its prompt, and each of its steps with its files. */
export class TurnView {
  readonly root: HTMLElement = element("div", { className: "turn" });
  readonly choice: Choice;
  /** Resolves when every step lists its files. */
  readonly whenListed: Promise<unknown>;
  readonly #sections = new Map<Step, HTMLElement>();
  readonly #files = new Map<Element, FileView>();
  readonly #nearScreen: IntersectionObserver;

  constructor(readonly turn: Turn, scroller: HTMLElement, private readonly session: Session) {
    const { rejections, words } = session;
    this.choice = {
      scope: "turn",
      isUndone: turn.steps.every(({ isUndone }) => isUndone),
      standing: () => rejections.ofTurn(turn),
      set: (isRejected) => rejections.setTurn(turn, isRejected),
    };
    this.#nearScreen = new IntersectionObserver(
      (seen) =>
        seen.forEach(({ target, isIntersecting }) => isIntersecting && this.#files.get(target)!.hunks()),
      { root: scroller, rootMargin: "100%" },
    );
    const prompt = element("h2", { dir: "auto" }, turn.prompt ?? words.noPrompt);
    this.root.append(element("header", {}, prompt, session.controls(this.choice, this.root)));
    this.whenListed = Promise.all(turn.steps.map((step) => this.#addStep(step)));
  }

  /** In the order of the page. */
  get files(): FileView[] {
    return [...this.root.querySelectorAll(".file")].map((root) => this.#files.get(root)!);
  }

  sectionOf(step: Step): HTMLElement {
    return this.#sections.get(step)!;
  }

  choiceOf(step: Step): Choice {
    const { rejections } = this.session;
    return {
      scope: "step",
      isUndone: step.isUndone,
      standing: () => rejections.ofStep(step),
      set: (isRejected) => rejections.setStep(step, isRejected),
    };
  }

  async #addStep(step: Step): Promise<void> {
    const { session } = this;
    const section = element("section", { className: "step" });
    const facts = [step.tool, step.who, session.timeOf(step.time), step.id].filter(Boolean).join(" · ");
    const heading = element(
      "div",
      {},
      element("h3", { dir: "auto" }, step.title),
      element("small", {}, facts),
    );
    section.append(element("header", {}, heading, session.controls(this.choiceOf(step), section)));
    if (step.command) section.append(element("pre", { className: "command" }, step.command));
    if (step.gitNotes.length > 0) {
      section.append(element("p", { className: "git" }, session.words.git(step.gitNotes)));
    }
    const caution = (text: string): void => section.append(element("p", { className: "caution" }, text));
    if (step.mayHoldOthers) caution(session.words.mayHoldOthers);
    this.#sections.set(step, section);
    this.root.append(section);
    try {
      const { files, unrecorded } = await session.query<StepContents>({ step: step.id });
      if (unrecorded) caution(session.words.unrecorded(unrecorded));
      this.#addFiles(step, files, 0);
    } catch (error) {
      caution((error as Error).message);
    }
  }

  #addFiles(step: Step, files: StepFile[], start: number): void {
    const section = this.sectionOf(step);
    const end = start + FILES_AT_ONCE;
    for (const file of files.slice(start, end)) {
      const view = new FileView({ step, files, file }, this.session);
      this.#files.set(view.root, view);
      this.#nearScreen.observe(section.appendChild(view.root));
    }
    if (end >= files.length) return;
    const more = element("button", { className: "answer" }, this.session.words.moreFiles(files.length - end));
    more.onclick = () => {
      more.remove();
      this.#addFiles(step, files, end);
    };
    section.append(more);
  }
}
