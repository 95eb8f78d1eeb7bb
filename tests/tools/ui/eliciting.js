import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

/** The reply of a person who picks "accept" or "decline" in the form. For "cancel", the client closes it. */
export function choosing({ requestedSchema }, action, content = {}) {
  if (action === "cancel") return { action };
  const choice = requestedSchema.properties.choice.enum[action === "accept" ? 0 : 1];
  return { action: "accept", content: { ...content, choice } };
}

/** Connects a client that has elicitation. `person.answer(params, extra)` answers, and `person.asked` keeps the questions. */
export async function withElicitation(box, flags, options = {}) {
  const person = { asked: [], answer: (params) => choosing(params, "accept") };
  const prepare = (client) =>
    client.setRequestHandler(ElicitRequestSchema, ({ params }, extra) => {
      person.asked.push(params);
      return person.answer(params, extra);
    });
  const mcp = await box.mcp(["--tools", "ui", ...flags], {
    capabilities: { elicitation: {} },
    prepare,
    ...options,
  });
  return { mcp, person };
}
