import { exitCodeFor, type ToolError } from "../../policy/_base/errors.ts";
import type { Settings } from "../../policy/settings.ts";
import { byteLength } from "../../policy/_base/text.ts";
import type { Picture, Tool, View } from "../../tools/tool.ts";
import { fitJson, fitText } from "./budget.ts";

/** The outcome of a call, ready for any entrance. */
export interface Reply {
  failed: boolean;
  text: string;
  /** Remarks beside the text. A JSON reply has them inside instead. */
  notes: string[];
  pictures: Picture[];
  exitCode: number;
}

export type ReplyForm = Pick<Settings, "entrance" | "format" | "maxOutput">;

function jsonReply(value: object, { entrance, maxOutput }: ReplyForm): string {
  return fitJson(value, maxOutput, entrance === "cli" ? 2 : 0);
}

export function successReply(
  tool: Tool,
  result: object,
  extras: { warnings: string[]; pictures: Picture[] },
  view: View,
  form: ReplyForm,
): Reply {
  const { warnings, pictures } = extras;
  const common = { failed: false, pictures, exitCode: tool.cli?.exitCode?.(result) ?? 0 };
  if (form.format === "json") {
    return {
      ...common,
      text: jsonReply(warnings.length ? { ...result, warnings } : result, form),
      notes: [],
    };
  }
  const remarks = [...tool.notes?.(result, view) ?? [], ...warnings.map((warning) => `Warning: ${warning}`)];
  const notes = remarks.length ? [fitText(remarks.join("\n"), form.maxOutput / 2).toWellFormed()] : [];
  const room = form.maxOutput - (notes.length ? byteLength(notes[0]) + 1 : 0);
  return { ...common, text: fitText(tool.render(result, view), room).toWellFormed(), notes };
}

export function failureReply(error: ToolError, form: ReplyForm): Reply {
  const { code, message, next } = error;
  const text = form.format === "json"
    ? jsonReply({ error: { code, message, next } }, form)
    : fitText(`Error (${code}): ${message}${next ? `\n${next}` : ""}`, form.maxOutput).toWellFormed();
  return { failed: true, text, notes: [], pictures: [], exitCode: exitCodeFor(error) };
}
