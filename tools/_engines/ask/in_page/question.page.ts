/// <reference lib="dom" />
import { element } from "../../chromium/in_page/element.ts";
import { awaitAttention, isComposing } from "../../chromium/in_page/keyboard.ts";
import { openPage } from "../../chromium/in_page/window.ts";
import { printable } from "../printable.ts";
import type { AskResult, QuestionData } from "../question_page.ts";
import { DocumentPane } from "./document_pane.ts";
import { CHINESE, ENGLISH } from "./words.ts";

openPage<QuestionData, AskResult>((page) => {
  const { question, asker, documentHtml, auto, compact, accent, commandKey } = page.data;
  const words = page.isChinese ? CHINESE : ENGLISH;
  const initial = question.input?.initial ?? "";

  const pane = documentHtml === undefined
    ? undefined
    : new DocumentPane(question.detail ?? "", documentHtml, page.query, words);
  const detail = !pane && question.detail
    ? element("div", { className: "detail", tabIndex: 0 }, printable(question.detail))
    : undefined;
  const field = question.input &&
    element("textarea", { className: "field", rows: 1, dir: "auto", spellcheck: false, value: initial });
  // A text area turns CRLF into LF, and a default that nobody touched should come back as it was given.
  const untouched = field?.value;

  const answer = (choice: AskResult["choice"], automatic = false): void =>
    page.finish({
      choice,
      automatic,
      input: field && field.value !== untouched ? field.value : initial,
      editedDetail: pane?.editedText,
    });
  const button = (className: string, label: string, choice: AskResult["choice"]): HTMLButtonElement =>
    element("button", { className, onclick: () => answer(choice) }, label);
  const accept = button("answer primary", question.acceptLabel, "accept");
  const countdown = element("span");
  const hint = element("small", { className: "hint", role: "status" });

  document.body.classList.toggle("compact", compact === true);
  document.body.style.setProperty("--chosen", accent);
  document.body.append(...[
    element(
      "header",
      {},
      element("small", { className: "asker" }, element("bdi", {}, asker), countdown),
      element("h1", { dir: "auto" }, question.title),
      question.prompt && element("p", { id: "prompt", dir: "auto" }, question.prompt),
    ),
    pane?.root ?? detail,
    field,
    element("footer", {}, button("answer", question.declineLabel, "decline"), accept),
    hint,
  ].filter((part) => part !== undefined));
  field?.setAttribute("aria-labelledby", "prompt");

  const showKeys = (): void => {
    const accepting = `${field ? "Enter" : `${commandKey}+Enter`}: ${question.acceptLabel}`;
    const others = pane
      ? [`${commandKey}+E: ${words.edit}`, `Esc: ${words.close}`]
      : [`Esc: ${question.declineLabel}`];
    hint.textContent = [accepting, ...others].join("  ·  ");
    hint.classList.remove("urgent");
  };
  const requireText = (): void => {
    const required = question.input?.required ? field!.value : pane?.editedText;
    accept.disabled = required?.trim() === "";
  };
  requireText();
  addEventListener("input", requireText);

  let isWarned = false;
  function escape(): void {
    if (!pane) return answer("decline");
    if (pane.isEditing) return void pane.show(false);
    if (pane.editedText === undefined || isWarned) return answer("closed");
    isWarned = true;
    hint.textContent = words.discard;
    hint.classList.add("urgent");
  }

  /** Enter accepts where there is a field to type in. Elsewhere it takes Ctrl+Enter. */
  function actionFor({ key, ctrlKey, metaKey, shiftKey, target }: KeyboardEvent): (() => void) | undefined {
    const withCommand = ctrlKey || metaKey;
    if (key === "Escape") return escape;
    if (key === "Enter" && (withCommand || (target === field && !shiftKey))) return () => accept.click();
    if (key === "e" && withCommand && pane) return () => pane.show(!pane.isEditing);
  }

  awaitAttention(hint, page).then(() => {
    showKeys();
    // After the click that turned to the window has moved the focus. Never a button, which a space would press.
    setTimeout(() => {
      if (document.activeElement !== document.body) return;
      (field ?? pane ?? detail)?.focus();
      field?.select();
    });
    addEventListener("keydown", (event) => {
      if (isWarned && event.key !== "Escape") {
        isWarned = false;
        showKeys();
      }
      const action = isComposing(event) ? undefined : actionFor(event);
      if (!action) return;
      event.preventDefault();
      if (!event.repeat) action();
    });
  });

  page.whenReady.then(() => {
    let fieldHeight = field?.offsetHeight ?? 0;
    field?.addEventListener("input", () => {
      if (field.offsetHeight !== fieldHeight) page.grow(field.offsetHeight - fieldHeight);
      fieldHeight = field.offsetHeight;
    });
    if (!auto) return;
    const deadline = Date.now() + auto.afterMs;
    setInterval(
      () => countdown.textContent = words.countdown(Math.ceil((deadline - Date.now()) / 1000)),
      250,
    );
    setTimeout(() => answer(auto.choice, true), auto.afterMs);
  });
});
