import { serve } from "../../support/machine.js";
import { MODEL_APIS } from "./model_apis.js";

/**
 * A model on loopback that makes `calls`, one a turn, and then ends the conversation. A call may be a function
 * of the results so far. `seen` keeps what the model was sent: `opening` is its whole first request as text,
 * `tools` are those on offer in it, and `results` has a `{ text, pictures }` for each call.
 */
export function startModel(box, calls) {
  const seen = { opening: undefined, tools: [], results: [] };
  const url = serve(box, async (request) => {
    const { pathname } = new URL(request.url);
    const text = await request.text();
    if (/count_?tokens$/i.test(pathname)) {
      const tokens = Math.ceil(text.length / 4);
      return Response.json({ input_tokens: tokens, totalTokens: tokens });
    }
    const api = MODEL_APIS.find((each) => request.method === "POST" && each.serves(pathname));
    if (!api) return Response.json({}, { status: 404 });
    const body = JSON.parse(text);
    const tools = api.tools(body);
    // A request with no tools is an aside of the client's, such as one for the conversation's title.
    if (tools.length === 0) return stream(api, undefined);
    if (seen.opening === undefined) Object.assign(seen, { opening: text, tools });
    seen.results = api.results(body);
    const call = calls[seen.results.length];
    return stream(api, typeof call === "function" ? call(seen.results) : call);
  });
  return { url, seen };
}

function stream(api, call) {
  const lines = api.events(call, crypto.randomUUID().slice(0, 8)).map((event) =>
    `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`
  );
  return new Response(lines.join(""), { headers: { "content-type": "text/event-stream" } });
}
