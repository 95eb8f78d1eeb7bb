import * as z from "zod";
import { defineTool } from "../tool.ts";
import { sessionField } from "./_lib/fields.ts";
import { read } from "./_lib/page/step.ts";
import { frameFacts, frameLine } from "./_lib/page/targets.ts";
import { requireSession } from "./_lib/sessions.ts";

export default defineTool({
  name: "browser_frame_list",
  level: "L4",
  description: "List the tab's frames.",
  details: "Tools with `frame_index` also take `frame_name` or `frame_url_contains`.",
  input: z.object(sessionField),
  examples: [{}],
  hints: { readOnly: true, destructive: false },
  stateful: "existing",
  async run({ session_id }, ctx) {
    const session = requireSession(session_id);
    const frames = await read(
      session,
      { timeout_ms: session.timeoutMs },
      ctx,
      ({ tab, page }) => Promise.all(page.frames().map((frame) => frameFacts(tab, frame))),
    );
    return { session_id: session.id, count: frames.length, frames };
  },
  render: ({ frames }) =>
    frames.map((frame) => frameLine(frame) + (frame.frame_title && ` ${JSON.stringify(frame.frame_title)}`))
      .join("\n"),
});
