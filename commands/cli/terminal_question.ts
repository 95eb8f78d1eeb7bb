import process from "node:process";
import { createInterface, type Interface, type Key } from "node:readline";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { sleep } from "#base/async/waiting.ts";
import type { Answer } from "../../tools/tool.ts";
import { isChineseLocale, type MenuQuestion } from "../../tools/_engines/ask/mod.ts";
import { printable, printableLine } from "../../tools/_engines/ask/printable.ts";
import { flush, printError } from "./output.ts";

const CTRL_C = 3;
/** The prompt appears once no key has come for this long. */
const QUIET_MS = 150;
const KEYS_PER_ROW = 4;

const ENGLISH = { close: "close", required: "An answer is required.", choose: "Please type y or n." };
const CHINESE = { close: "关闭", required: "此项必须填写。", choose: "请输入 y 或 n。" };

/** Puts a question on the terminal, on stderr. Rejects when the signal fires. */
export async function askOnTerminal(question: MenuQuestion, signal: AbortSignal): Promise<Answer> {
  signal.throwIfAborted();
  const words = isChineseLocale(Deno.env.toObject()) ? CHINESE : ENGLISH;
  const { title, prompt, detail, input, acceptLabel, declineLabel, menu } = question;
  const labels = menu?.keys ??
    (input ? { Enter: acceptLabel, Esc: declineLabel } : { y: acceptLabel, n: declineLabel });
  const keys = Object.entries({ ...labels, "Ctrl+D": words.close }).map(([key, label]) =>
    `[${key}] ${label}`
  );
  if (menu) printError(menu.screen);
  const keyRows = keys.length > KEYS_PER_ROW
    ? [keys.slice(0, KEYS_PER_ROW), keys.slice(KEYS_PER_ROW)]
    : [keys];
  const legend = keyRows.map((row) => row.join("   ")).join("\n");
  printError(printable([title, prompt, detail?.trimEnd(), legend].filter(Boolean).join("\n\n")));
  await flush();
  await dropKeysTypedAhead(signal);

  const terminal = createInterface({ input: process.stdin, output: process.stderr, prompt: "> " });
  const { promise, resolve, reject } = Promise.withResolvers<Answer>();
  const initial = input?.initial ?? "";
  // A default that cannot be edited on one line comes back whole as long as nobody touches it.
  const shown = printableLine(initial);
  const answer = (choice: Answer["choice"], typed: string): void =>
    resolve({ choice, input: input && typed !== shown ? typed : initial });
  const onKey = (_: unknown, key: Key): void => {
    if (key.name === "escape" && !menu) answer("decline", terminal.line);
  };
  const onAbort = (): void => reject(signal.reason);
  let atLineStart = false;

  terminal.on("line", (line) => {
    const choice = readChoice(line, question);
    atLineStart = choice !== undefined;
    if (choice) return menu ? resolve({ choice, input: folded(line) }) : answer(choice, line);
    printError(input ? words.required : menu ? legend : words.choose);
    terminal.prompt();
  });
  terminal.on("close", () => answer("closed", shown));
  terminal.on("SIGINT", () => interrupt(terminal));
  process.stdin.on("keypress", onKey);
  signal.addEventListener("abort", onAbort);
  terminal.prompt();
  terminal.write(shown);
  try {
    return await promise;
  } finally {
    signal.removeEventListener("abort", onAbort);
    process.stdin.off("keypress", onKey);
    terminal.close();
    if (!atLineStart) printError("\n");
  }
}

/** What was typed before the question was on the screen was meant for the shell, and must not answer. */
async function dropKeysTypedAhead(signal: AbortSignal): Promise<void> {
  let isTyping = true;
  const drop = (keys: Uint8Array): void => {
    isTyping = true;
    if (keys.includes(CTRL_C) && !IS_WINDOWS) Deno.kill(Deno.pid, "SIGINT");
  };
  process.stdin.setRawMode(true).on("data", drop).resume();
  try {
    while (isTyping) {
      isTyping = false;
      await sleep(QUIET_MS, signal);
    }
  } catch (error) {
    process.stdin.setRawMode(false);
    throw error;
  } finally {
    process.stdin.off("data", drop);
  }
}

/** A bare Enter is no choice, so that nothing is approved by a stray key. */
function readChoice(line: string, question: MenuQuestion): Answer["choice"] | undefined {
  const { input, menu, acceptLabel, declineLabel } = question;
  if (input) return input.required && !line.trim() ? undefined : "accept";
  if (menu) return Object.hasOwn(menu.keys, folded(line)) ? "accept" : undefined;
  const isOneOf = (...words: string[]): boolean => words.map(folded).includes(folded(line));
  if (isOneOf("n", "no", "否", declineLabel)) return "decline";
  return isOneOf("y", "yes", "是", acceptLabel) ? "accept" : undefined;
}

/** A Chinese input method may give a letter in its full-width form. */
function folded(text: string): string {
  return text.normalize("NFKC").trim().toLowerCase();
}

/** While a line is being edited, the terminal delivers Ctrl+C as a key, so we raise the signal ourselves. */
function interrupt(terminal: Interface): void {
  if (IS_WINDOWS) terminal.close();
  else Deno.kill(Deno.pid, "SIGINT");
}
