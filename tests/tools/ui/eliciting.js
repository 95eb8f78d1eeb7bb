import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

/** Connects a client that has elicitation. `person.answer(params, extra)` answers, and `person.asked` keeps the questions. */
export async function withElicitation(box, flags, options = {}) {
  const person = { asked: [], answer: () => ({ action: "accept", content: {} }) };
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
