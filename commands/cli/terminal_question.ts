import type { Answer, Question } from "../../tools/tool.ts";
import { printError, writeAll } from "./output.ts";

/** Puts a question on the terminal. */
export async function askOnTerminal(question: Question, _signal: AbortSignal): Promise<Answer> {
  printError([question.title, question.prompt, question.detail].filter(Boolean).join("\n"));
  writeAll("stderr", `y = ${question.acceptLabel}, n = ${question.declineLabel}: `);
  const line = new Uint8Array(1024);
  const length = await Deno.stdin.read(line);
  if (length === null) return { choice: "closed", input: "" };
  return { choice: /^y/i.test(new TextDecoder().decode(line)) ? "accept" : "decline", input: "" };
}
