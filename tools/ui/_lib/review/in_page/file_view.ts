/// <reference lib="dom" />
import { element } from "../../../../_engines/chromium/in_page/element.ts";
import type { FileDiff } from "../model.ts";
import type { FilePlace } from "../rejections.ts";
import { describeNote } from "../words.ts";
import { HunkView } from "./hunk_view.ts";
import { type Choice, countsView, type Session } from "./session.ts";

/** One file of a step. Its diff is fetched when it comes near the screen, or the keyboard reaches it. */
export class FileView {
  readonly root: HTMLElement = element("section", { className: "file", ariaBusy: "true" });
  readonly choice: Choice;
  readonly #title: HTMLElement;
  #hunks: Promise<HunkView[]> | undefined;

  constructor(readonly place: FilePlace, private readonly session: Session) {
    const { file: { name, oldName, status, isUndone }, step } = place;
    const { rejections, words } = session;
    this.choice = {
      scope: "file",
      isUndone: isUndone || step.isUndone,
      standing: () => rejections.ofFile(place),
      set: (isRejected) => rejections.setFile(place, isRejected),
    };
    this.#title = element("h4", {}, oldName && `${oldName} → `, name);
    const badge = words.status[status] &&
      element("span", { className: `badge ${status}` }, words.status[status]);
    this.root.append(element("header", {}, this.#title, badge, session.controls(this.choice, this.root)));
  }

  hunks(): Promise<HunkView[]> {
    return this.#hunks ??= this.#load();
  }

  async #load(): Promise<HunkView[]> {
    const { session, place } = this;
    try {
      const diff = await session.query<FileDiff>({ step: place.step.id, path: place.file.path });
      const hunks = diff.hunks.map((hunk) => new HunkView(hunk, place, diff, session));
      this.#title.after(countsView(diff));
      for (const note of diff.notes) this.#note(describeNote(note, session.words));
      for (const { root } of hunks) this.root.append(root);
      return hunks;
    } catch (error) {
      this.#note((error as Error).message);
      return [];
    } finally {
      this.root.ariaBusy = null;
    }
  }

  #note(text: string): void {
    this.root.append(element("p", { className: "note" }, text));
  }
}
