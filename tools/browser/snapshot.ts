import * as z from "zod";
import { defineTool } from "../tool.ts";
import {
  elementTimeoutField,
  frameFields,
  selectorField,
  sessionField,
  snapshotCapFields,
  wholeNumber,
} from "./_lib/fields.ts";
import { requireSession } from "./_lib/sessions.ts";
import { renderSnapshot, snapshotNotes, takeSnapshot } from "./_lib/snapshot/take.ts";

export default defineTool({
  name: "browser_snapshot",
  level: "L4",
  description: "Read the page and its frames as an outline with [refs].",
  details: "A ref lasts until its page is left, or its element is removed or renamed. " +
    "A JSON reply has `html` and `text` too, and what `show` chose in `content`.",
  input: z.object({
    ...sessionField,
    filter: z.string().optional().describe("Only lines with this text"),
    selector: selectorField.optional().describe("Only this element"),
    show: z.enum(["outline", "text", "html"]).default("outline"),
    offset: wholeNumber(0).default(0).describe("Lines to skip"),
    ...frameFields,
    ...snapshotCapFields(1500, 1500),
    ...elementTimeoutField,
  }),
  examples: [{}, { filter: "checkout" }, { selector: "main", show: "text" }],
  hints: { readOnly: true, destructive: false },
  stateful: true,
  run: (args, ctx) => takeSnapshot(requireSession(args.session_id), args, ctx),
  cli: { positionals: ["selector"], exitCode: ({ match_count }) => match_count === 0 ? 1 : 0 },
  render: renderSnapshot,
  notes: snapshotNotes,
});
