import type { Answer, Question } from "../../tools/tool.ts";
import { ElicitResultSchema, type Server } from "./sdk.ts";

/** A person may take long; the call's own cancel is what ends the wait. */
const A_DAY_MS = 24 * 60 * 60 * 1000;

/**
 * Puts a question to the person through the client. Only a choice in the form's required field is their answer:
 * with nobody there, Codex accepts by itself a form that has no fields, and declines any other.
 */
export async function askThroughClient(
  server: Server,
  question: Question,
  signal: AbortSignal,
): Promise<Answer> {
  const { title, prompt, detail, input, acceptLabel, declineLabel } = question;
  const labels = acceptLabel === declineLabel
    ? [`${acceptLabel} (1)`, `${declineLabel} (2)`]
    : [acceptLabel, declineLabel];
  const choices = labels.map((label) => label.toWellFormed());
  const requestedSchema = {
    type: "object",
    properties: {
      ...input && { input: { type: "string", title, default: input.initial } },
      // It has no default, which a client could submit unasked.
      choice: { type: "string", title: choices.join(" / "), enum: choices },
    },
    required: input?.required ? ["input", "choice"] : ["choice"],
  };
  const message = [title, prompt, detail].filter(Boolean).join("\n\n").toWellFormed();
  const { action, content } = await server.request(
    { method: "elicitation/create", params: { message, requestedSchema } },
    ElicitResultSchema,
    { signal, timeout: A_DAY_MS },
  );
  const chosen = action === "accept" ? choices.findIndex((choice) => choice === content?.choice) : -1;
  if (chosen < 0) return { choice: "closed", input: input?.initial ?? "", clientAction: action };
  return {
    choice: chosen === 0 ? "accept" : "decline",
    input: String(content?.input ?? input?.initial ?? ""),
  };
}
