import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

/** Connects a client whose user answers every question, with the first choice of each required field. */
export function connectAnswering(box, action = () => "accept") {
  const firstChoice = (field) =>
    field.enum?.[0] ?? (field.oneOf ?? field.anyOf)?.[0].const ?? (field.type === "boolean" || "yes");
  const answer = ({ params: { requestedSchema: { properties, required = [] } } }) => ({
    action: action(),
    content: Object.fromEntries(required.map((key) => [key, firstChoice(properties[key])])),
  });
  return box.mcp(["--format", "json", "--ask", "client"], {
    capabilities: { elicitation: {} },
    prepare: (client) => client.setRequestHandler(ElicitRequestSchema, answer),
  });
}
