// As much of three model APIs as a client needs to make tool calls. Each says which path it `serves`, streams
// the `events` of one turn, and finds the `tools` and the `results` in a request.
// A call is `{ tool, args }` for a tool of ours, `{ own, args }` for the client's, or `{ script }` in code mode.
// Codex's own edit is `{ patch }`.

const LAST_WORDS = "Finished.";

/** One tool's result as the model gets it. */
function resultOf(content, isPicture) {
  const parts = [content].flat();
  const texts = parts.map((part) => typeof part === "string" ? part : part.text).filter(Boolean);
  return { text: texts.join("\n"), pictures: parts.filter(isPicture).length };
}

/** What a hook of ours tells the model may come as a message of its own. It is added to the result before it. */
function withAsides(items) {
  const results = [];
  for (const item of items) {
    if (item.pictures !== undefined) results.push(item);
    else if (results.length > 0 && /codextools: /.test(item)) results.at(-1).text += `\n${item}`;
  }
  return results;
}

function responsesItem({ tool, own, args, script, patch }, call_id) {
  if (patch) return { type: "custom_tool_call", call_id, name: "apply_patch", input: patch };
  if (script) return { type: "custom_tool_call", call_id, name: "exec", input: script };
  const named = own ? { name: own } : { namespace: "mcp__CodexTools", name: tool };
  return { type: "function_call", call_id, ...named, arguments: JSON.stringify(args) };
}

const openAi = {
  serves: (path) => path.endsWith("/responses"),
  events(call, id) {
    const content = [{ type: "output_text", text: LAST_WORDS }];
    const item = call ? responsesItem(call, `call_${id}`) : { type: "message", role: "assistant", content };
    const usage = { input_tokens: 10, output_tokens: 10, total_tokens: 20 };
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id, usage } },
    ];
  },
  tools: ({ tools = [], input }) => [...tools, ...input.flatMap((item) => item.tools ?? [])],
  results: ({ input }) =>
    // Codex puts such a message before the result.
    withAsides(
      input.toReversed().flatMap(({ type, output, role, content }) =>
        type?.endsWith("call_output")
          ? resultOf(output, ({ type }) => type === "input_image")
          : role === "developer" && content
          ? resultOf(content, () => false).text
          : []
      ),
    ).reverse(),
};

const anthropic = {
  serves: (path) => path.endsWith("/messages"),
  events(call, id) {
    const name = call?.own ?? `mcp__CodexTools__${call?.tool}`;
    const [content_block, delta] = call
      ? [
        { type: "tool_use", id: `toolu_${id}`, name, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(call.args) },
      ]
      : [{ type: "text", text: "" }, { type: "text_delta", text: LAST_WORDS }];
    const usage = { input_tokens: 10, output_tokens: 10 };
    const message = {
      id: `msg_${id}`,
      type: "message",
      role: "assistant",
      model: "mock",
      content: [],
      usage,
    };
    return [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
  tools: ({ tools = [] }) => tools,
  results: ({ messages }) =>
    withAsides(
      messages.flatMap(({ content }) => content).flatMap((part) =>
        part.type === "tool_result"
          ? resultOf(part.content, ({ type }) => type === "image")
          : part.text ?? part
      ),
    ),
};

const google = {
  serves: (path) => path.endsWith(":streamGenerateContent"),
  events(call) {
    const name = call?.own ?? `mcp_CodexTools_${call?.tool}`;
    const parts = [call ? { functionCall: { name, args: call.args } } : { text: LAST_WORDS }];
    return [{ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }] }];
  },
  tools: ({ tools = [] }) => tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations),
  results: ({ contents }) =>
    contents.filter(({ parts }) => parts.some((part) => part.functionResponse)).map(({ parts }) => {
      const { response, parts: inner = [] } = parts.find((part) => part.functionResponse).functionResponse;
      return resultOf([response.output ?? response.error, ...inner, ...parts], (part) => part.inlineData);
    }),
};

export const MODEL_APIS = [openAi, anthropic, google];
