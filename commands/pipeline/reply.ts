import { spellAdvice } from "#base/advice.ts";
import { exitCodeFor, type ToolError } from "#base/errors.ts";
import type { Settings } from "../../policy/settings.ts";
import { replySize } from "#base/text/strings.ts";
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

const labelWarning = (warning: string): string => `Warning: ${warning}`;

function textReply(text: string, remarks: string[], { maxOutput }: ReplyForm): Pick<Reply, "text" | "notes"> {
  const notes = remarks.length ? [fitText(remarks.join("\n"), maxOutput / 2).toWellFormed()] : [];
  const room = maxOutput - (notes.length ? replySize(`\n${notes[0]}`) : 0);
  return { text: fitText(text, room).toWellFormed(), notes };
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
  const remarks = [...tool.notes?.(result, view) ?? [], ...warnings.map(labelWarning)];
  return { ...common, ...textReply(tool.render(result, view), remarks, form) };
}

/** A warning may explain the failure, as that the workspace has changed explains a missing file. */
export function failureReply(error: ToolError, form: ReplyForm, warnings: string[] = []): Reply {
  const { code, message, cause } = error;
  const next = spellAdvice(error.next, form.entrance) || undefined;
  if (cause instanceof Error && Deno.env.get("CODEXTOOLS_DEBUG") === "1") {
    warnings = [...warnings, `${cause.stack}`];
  }
  const body = form.format === "json"
    ? {
      text: jsonReply({ error: { code, message, next }, ...warnings.length > 0 && { warnings } }, form),
      notes: [],
    }
    : textReply(`Error (${code}): ${message}${next ? `\n${next}` : ""}`, warnings.map(labelWarning), form);
  return { failed: true, ...body, pictures: [], exitCode: exitCodeFor(error) };
}
