/// <reference lib="dom" />
import { element } from "../../../../_engines/chromium/in_page/element.ts";
import { awaitAttention, isComposing } from "../../../../_engines/chromium/in_page/keyboard.ts";
import { openPage } from "../../../../_engines/chromium/in_page/window.ts";
import type { ReviewData } from "../in_window.ts";
import type { Step, Turn, Verdict } from "../model.ts";
import { describeVerdict } from "../words.ts";
import { Cursor } from "./cursor.ts";
import { Session } from "./session.ts";
import { Sidebar } from "./sidebar.ts";
import { TurnView } from "./turn_view.ts";

openPage<ReviewData, Verdict | undefined>((page) => {
  const { turns, asker, message, commandKey } = page.data;
  const session = new Session(page);
  const { words } = session;
  const main = element("main", { tabIndex: -1 });
  const obstacle = element("div", { className: "obstacle", role: "alert", hidden: true });
  const summary = element("b");
  const hint = element("small", { className: "hint", role: "status" });
  const apply = element("button", { className: "answer primary", onclick: () => inOrder(finish) });
  const close = element("button", { className: "answer", onclick: () => page.finish(undefined) });
  const sidebar = new Sidebar(turns, session, (turn, step) => inOrder(() => open(turn, step)));
  let cursor: Cursor;

  /** A key may have to wait for a diff, and the next key must then act on where that one led. */
  let last: Promise<unknown> = Promise.resolve();
  function inOrder(act: () => unknown): void {
    last = last.then(act).catch((error) => showObstacle(error.message));
  }

  async function open(turn: Turn | undefined, step: Step | undefined = turn?.steps[0]): Promise<void> {
    if (!turn || !step) return;
    if (cursor?.view.turn !== turn) {
      cursor = new Cursor(new TurnView(turn, main, session), (reached) => sidebar.showCurrent(reached));
      main.replaceChildren(cursor.view.root);
    }
    await cursor.toStep(step);
    if (step === turn.steps[0]) main.scrollTop = 0;
    else cursor.view.sectionOf(step).scrollIntoView();
  }

  /** What cannot be taken back is found while the window is still open, so that no choice is lost. */
  async function finish(): Promise<void> {
    const { verdict } = session;
    const reason = await session.query<string | undefined>({ rejected: verdict.rejected });
    if (reason) showObstacle(reason);
    else page.finish(verdict);
  }

  function showObstacle(reason: string): void {
    obstacle.replaceChildren(element("b", {}, words.obstacle), element("pre", {}, reason));
    obstacle.hidden = false;
  }

  const hasChoices = (): boolean => session.rejections.parts.length + session.comments.size > 0;
  let isWarned = false;
  function showKeys(): void {
    isWarned = false;
    hint.textContent = `${words.keys}  ·  ${commandKey}+Enter ${words.apply.toLowerCase()}`;
    hint.classList.remove("urgent");
  }
  function escape(): void {
    if (isWarned || !hasChoices()) return page.finish(undefined);
    isWarned = true;
    hint.textContent = words.discard;
    hint.classList.add("urgent");
  }

  const comment = (): void => cursor.hunk?.commentField(cursor.line).focus();
  const moving = (move: () => Promise<unknown>) => () => move().then(() => cursor.reveal());
  const keys: Record<string, () => unknown> = {
    j: moving(() => cursor.moveByHunk(1)),
    k: moving(() => cursor.moveByHunk(-1)),
    n: moving(() => cursor.moveByFile(1)),
    p: moving(() => cursor.moveByFile(-1)),
    ArrowDown: moving(() => cursor.moveByLine(1)),
    ArrowUp: moving(() => cursor.moveByLine(-1)),
    "]": () => open(turns[turns.indexOf(cursor.view.turn) + 1]),
    "[": () => open(turns[turns.indexOf(cursor.view.turn) - 1]),
    x: () => session.toggle((cursor.hunk ?? cursor.file)?.choice ?? cursor.view.choiceOf(cursor.step)),
    f: () => cursor.file && session.toggle(cursor.file.choice),
    s: () => session.toggle(cursor.view.choiceOf(cursor.step)),
    t: () => session.toggle(cursor.view.choice),
    c: comment,
    Escape: escape,
  };

  function actionFor({ key, ctrlKey, metaKey, altKey, target }: KeyboardEvent): (() => unknown) | undefined {
    // AltGr, with which many layouts type the brackets, counts as Ctrl and Alt together.
    if ((ctrlKey && !altKey) || metaKey) return key === "Enter" ? finish : undefined;
    if (target instanceof HTMLTextAreaElement) return key === "Escape" ? () => main.focus() : undefined;
    return keys[key];
  }

  awaitAttention(hint, page).then(() => {
    showKeys();
    main.focus();
    addEventListener("keydown", (event) => {
      if (isWarned && event.key !== "Escape") showKeys();
      const action = isComposing(event) ? undefined : actionFor(event);
      if (!action) return;
      event.preventDefault();
      if (!(event.repeat && event.key === "Escape")) inOrder(action);
    });
  });
  main.addEventListener("click", ({ target }) => {
    if (!(target instanceof Element) || target.closest(".comment")) return;
    inOrder(() => cursor.toElement(target).then(() => target.matches(".gutter") && comment()));
  });
  session.follow(summary, () => {
    summary.textContent = describeVerdict(session.verdict, words);
    apply.textContent = hasChoices() ? words.apply : words.keepAll;
    close.textContent = hasChoices() ? words.abandon : words.close;
    obstacle.hidden = true;
  });

  const title = element(
    "header",
    {},
    element("small", {}, element("bdi", {}, asker)),
    element("h1", {}, words.title),
    message && element("p", { dir: "auto" }, message),
  );
  document.body.append(
    element("aside", {}, title, sidebar.root),
    main,
    obstacle,
    element("footer", {}, element("div", {}, summary, hint), close, apply),
  );
  inOrder(() => open(turns[0]));
});
