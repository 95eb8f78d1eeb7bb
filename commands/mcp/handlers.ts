import { spellAdvice } from "#base/advice.ts";
import { offeredTools } from "../../capabilities/listing.ts";
import { toToolError } from "#base/errors.ts";
import type { Caller } from "../../tools/tool.ts";
import type { Reply } from "../pipeline/reply.ts";
import type { Connection } from "./connection.ts";
import { askThroughClient } from "./elicitation.ts";
import { reportProgress } from "./progress.ts";
import { ErrorCode, type Server } from "./sdk.ts";

type Handler = NonNullable<Server["fallbackRequestHandler"]>;
type Params = Record<string, unknown> & {
  _meta?: { progressToken?: string | number };
};

const RESOURCE_NOT_FOUND = -32002;

function protocolError(code: number, message: string): Error {
  return Object.assign(new Error(message.toWellFormed()), { code });
}

/** Answers every request but `initialize` and `ping`. The pipeline validates, so the SDK need not do it twice. */
export function requestHandler(server: Server, connection: Connection): Handler {
  const resources = () => import("../../capabilities/resources.ts");
  const offered = async () => offeredTools((await connection.workspace.locate()).scope.settings);

  async function call(params: Params, signal: AbortSignal): Promise<Reply> {
    if (typeof params.name !== "string") {
      throw protocolError(ErrorCode.InvalidParams, "tools/call needs a name.");
    }
    connection.workspace.noteCall(params._meta);
    const progressToken = params._meta?.progressToken;
    const reporter = progressToken === undefined ? undefined : reportProgress((report) => {
      if (!signal.aborted) {
        server.notification({ method: "notifications/progress", params: { progressToken, ...report } });
      }
    });
    const caller: Caller = { signal, colour: false, progress: reporter?.progress ?? (() => {}) };
    const elicitation = server.getClientCapabilities()?.elicitation;
    if (elicitation && (elicitation.form || !elicitation.url)) {
      caller.ask = (question, until) => askThroughClient(server, question, until);
    }
    try {
      return await connection.call(params.name, params.arguments, caller);
    } finally {
      reporter?.stop();
    }
  }

  async function read(uri: string): Promise<object> {
    try {
      return { uri, ...await (await resources()).readResource(uri, await offered()) };
    } catch (thrown) {
      const { message, next } = toToolError(thrown);
      throw protocolError(RESOURCE_NOT_FOUND, `${message} ${spellAdvice(next, "mcp")}`);
    }
  }

  return async ({ method, params = {} }, { signal }) => {
    switch (method) {
      case "tools/call":
        return toolResult(await call(params, signal));
      case "tools/list":
        return { tools: (await offered()).map((entry) => entry.listing) };
      case "resources/list":
        return { resources: (await resources()).RESOURCES };
      case "resources/templates/list":
        return { resourceTemplates: [(await resources()).TOOL_TEMPLATE] };
      case "resources/read":
        return { contents: [await read(String(params.uri))] };
      case "prompts/list":
        return { prompts: [] };
      default:
        throw protocolError(ErrorCode.MethodNotFound, `Method not found: ${method}`);
    }
  };
}

/** Text and image blocks only: with `structuredContent` present, clients hide both. */
function toolResult({ text, notes, pictures, failed }: Reply): Record<string, unknown> {
  const images = pictures.map(({ data, mimeType }) => ({ type: "image", data: data.toBase64(), mimeType }));
  const body = [text, ...notes].filter(Boolean).join("\n");
  return { content: [{ type: "text", text: body }, ...images], ...(failed && { isError: true }) };
}
