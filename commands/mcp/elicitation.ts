import type { Answer, Question } from "../../tools/tool.ts";
import { ElicitResultSchema, type Server } from "./sdk.ts";

/** A person may take long; the call's own cancel is what ends the wait. */
const A_DAY_MS = 24 * 60 * 60 * 1000;

/** Puts a question to the person through the client. */
export async function askThroughClient(
  server: Server,
  question: Question,
  signal: AbortSignal,
): Promise<Answer> {
  const { title, prompt, detail, input, acceptLabel, declineLabel } = question;
  const message = [title, prompt, detail, `Accept: ${acceptLabel}. Decline: ${declineLabel}.`].filter(Boolean)
    .join("\n\n");
  const requestedSchema = {
    type: "object",
    properties: input ? { input: { type: "string", title, default: input.initial } } : {},
    required: input?.required ? ["input"] : [],
  };
  const request = {
    method: "elicitation/create",
    params: { message: message.toWellFormed(), requestedSchema },
  };
  const { action, content } = await server.request(request, ElicitResultSchema, {
    signal,
    timeout: A_DAY_MS,
  });
  return {
    choice: action === "cancel" ? "closed" : action,
    input: String(content?.input ?? input?.initial ?? ""),
  };
}
