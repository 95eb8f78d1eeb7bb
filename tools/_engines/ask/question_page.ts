import { IS_MACOS } from "#base/system/platform.ts";
import type { Answer, Question } from "../../tool.ts";
import { QUESTION_STYLE } from "./question_style.ts";
import type { WindowPage } from "../chromium/show_page.ts";

export const DEFAULT_ACCENT = "#2563eb";

/** How a question's window looks. Other ways of asking ignore it. */
export interface WindowLook {
  /** In CSS pixels, inside the frame. */
  width?: number;
  /** When absent, the window is as tall as its content. */
  height?: number;
  compact?: boolean;
  /** A CSS colour for the accepting button. */
  accentColour?: string;
  /** Whether it comes to the front and takes the keyboard. True by default. */
  raise?: boolean;
}

/** An answer that is given in the person's stead after a while. */
export interface AutoAnswer {
  afterMs: number;
  choice: Answer["choice"];
}

const BODY = `
  <header><h1 id="title" dir="auto"></h1><p id="prompt" dir="auto"></p></header>
  <div id="detail" tabindex="0"></div>
  <textarea id="input" rows="1" dir="auto" spellcheck="false" aria-labelledby="prompt"></textarea>
  <footer><small id="hint"></small><button id="decline"></button><button id="accept"></button></footer>`;

const SCRIPT = `
  const [title, prompt, detail, input, hint, decline, accept] =
    ["title", "prompt", "detail", "input", "hint", "decline", "accept"].map((id) => document.getElementById(id));
  const { question, auto } = data;
  document.documentElement.lang = data.language;
  document.body.className = data.compact ? "compact" : "";
  document.body.style.setProperty("--chosen", data.accent);
  title.textContent = question.title;
  prompt.textContent = question.prompt;
  accept.textContent = question.acceptLabel;
  decline.textContent = question.declineLabel;
  hint.textContent = data.hint;
  prompt.hidden = !question.prompt;
  detail.hidden = !question.detail;
  detail.textContent = question.detail ?? "";
  input.hidden = !question.input;
  const initial = question.input?.initial ?? "";
  input.value = initial;
  // A text area turns CRLF into LF, and a default that nobody touched should come back as it was given.
  const untouched = input.value;

  const answer = (choice, automatic = false) =>
    finish({ choice, automatic, input: input.value === untouched ? initial : input.value });
  const refresh = () => accept.disabled = Boolean(question.input?.required) && input.value.trim() === "";
  refresh();
  input.addEventListener("input", refresh);
  accept.addEventListener("click", () => answer("accept"));
  decline.addEventListener("click", () => answer("decline"));

  addEventListener("keydown", (event) => {
    // While an input method composes, Enter and Escape are its own. Some report that only by the code 229.
    if (event.isComposing || event.keyCode === 229) return;
    const command = event.ctrlKey || event.metaKey;
    if (event.key === "F5" || (command && event.key === "r")) event.preventDefault();
    const accepts = event.key === "Enter" && (command || (event.target === input && !event.shiftKey));
    if (!accepts && event.key !== "Escape") return;
    event.preventDefault();
    // A key still held from the window that had the keyboard before is no answer.
    if (!event.repeat) (accepts ? accept : decline).click();
  });

  whenShown.then(() => {
    // Never a button: a space typed as the window appears would press it.
    (question.input ? input : detail).focus();
    input.select();
    let fieldHeight = input.offsetHeight;
    input.addEventListener("input", () => {
      if (input.offsetHeight !== fieldHeight) grow(input.offsetHeight - fieldHeight);
      fieldHeight = input.offsetHeight;
    });
    if (!auto) return;
    const deadline = Date.now() + auto.afterMs;
    const count = () => hint.textContent = data.countdown.replace("#", Math.ceil((deadline - Date.now()) / 1000));
    count();
    setInterval(count, 250);
    setTimeout(() => answer(auto.choice, true), auto.afterMs);
  });`;

/** Enter accepts where there is a field to type in. Elsewhere it takes Ctrl+Enter, which nobody hits by chance. */
export function questionPage(
  question: Question,
  look: WindowLook,
  chinese: boolean,
  auto?: AutoAnswer,
): WindowPage {
  const command = IS_MACOS ? "⌘" : "Ctrl";
  const acceptKey = question.input ? "Enter" : `${command}+Enter`;
  return {
    title: question.title,
    style: QUESTION_STYLE,
    body: BODY,
    script: SCRIPT,
    data: {
      question,
      auto,
      compact: look.compact,
      accent: look.accentColour ?? DEFAULT_ACCENT,
      language: chinese ? "zh-CN" : "en",
      hint: `${acceptKey}: ${question.acceptLabel}  ·  Esc: ${question.declineLabel}`,
      countdown: chinese ? "# 秒后自动关闭" : "Closes by itself in # s",
    },
    width: look.width ?? (question.detail ? 600 : 500),
    height: look.height,
    raise: look.raise ?? true,
  };
}
