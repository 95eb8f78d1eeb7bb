import * as z from "zod";
import { rare } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { consentFields, fullPage, includeScreenshot, ocrFields, sessionId } from "./_lib/fields.ts";
import { readSession, renderTranscript, transcribe, transcriptNotes } from "./_lib/reading.ts";
import { requireSession } from "./_lib/sessions.ts";

export default defineTool({
  name: "computer_use_ocr",
  level: "L4",
  description: "Read the English and Chinese text on a session's screen or page, with its positions.",
  details: "Positions are pixels of the whole screenshot, also when `region` is given.",
  input: z.object({
    session_id: sessionId,
    full_page: rare(fullPage),
    ...ocrFields,
    include_screenshot: includeScreenshot,
    ...consentFields,
  }),
  examples: [{ session_id: "desk" }, { session_id: "desk", region: { x: 0, y: 0, width: 600, height: 200 } }],
  hints: { readOnly: true, destructive: false },
  stateful: true,
  run: async (args, ctx) =>
    transcribe(await readSession(requireSession(args.session_id, ctx), args, ctx), ctx),
  cli: { positionals: ["session_id"] },
  render: renderTranscript,
  notes: transcriptNotes,
});
