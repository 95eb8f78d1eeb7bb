import { ToolError } from "../../policy/errors.ts";
import type { Answer, Context, Question } from "../tool.ts";

/** Asks a person, and throws `unavailable` at once when there is nobody to ask. */
export function askPerson(question: Question, ctx: Context): Promise<Answer> {
  if (!ctx.ask) throw new ToolError("unavailable", "There is no way to ask a person here.");
  return ctx.ask(question, ctx.signal);
}
