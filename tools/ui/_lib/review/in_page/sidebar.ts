/// <reference lib="dom" />
import { element } from "../../../../_engines/chromium/in_page/element.ts";
import type { Step, Turn } from "../model.ts";
import { countsView, type Session } from "./session.ts";

/** The list of turns, each with its steps. */
export class Sidebar {
  readonly root: HTMLElement = element("nav");
  readonly #buttons = new Map<Step, HTMLElement>();
  #current: HTMLElement | undefined;

  constructor(turns: Turn[], session: Session, open: (turn: Turn, step: Step) => void) {
    const { rejections, words } = session;
    for (const turn of turns) {
      const [first] = turn.steps;
      const heading = element(
        "button",
        { className: "turn-entry", onclick: () => open(turn, first) },
        element("b", { dir: "auto" }, turn.prompt ?? words.noPrompt),
        element(
          "small",
          {},
          [session.timeOf(first.time), first.who, words.steps(turn.steps.length)].filter(Boolean).join(" · "),
        ),
      );
      session.follow(heading, () => heading.dataset.standing = rejections.ofTurn(turn));
      const steps = turn.steps.map((step) => {
        const entry = element(
          "button",
          { className: "step-entry", title: step.title, onclick: () => open(turn, step) },
          element("span", { dir: "auto" }, step.title),
          countsView(step.lineCounts),
        );
        session.follow(
          entry,
          () => entry.dataset.standing = step.isUndone ? "undone" : rejections.ofStep(step),
        );
        this.#buttons.set(step, entry);
        return entry;
      });
      this.root.append(element("section", {}, heading, ...steps));
    }
  }

  showCurrent(step: Step): void {
    if (this.#current) this.#current.ariaCurrent = null;
    this.#current = this.#buttons.get(step)!;
    this.#current.ariaCurrent = "step";
    this.#current.scrollIntoView({ block: "nearest" });
  }
}
