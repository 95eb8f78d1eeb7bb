import * as z from "zod";
import { pathField } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { consentFields, fullPage, sessionId } from "./_lib/fields.ts";
import { renderScreenshot, takeScreenshot } from "./_lib/pictures.ts";
import { requireSession } from "./_lib/sessions.ts";

export default defineTool({
  name: "computer_use_screenshot",
  level: "L4",
  description: "See a session's screen or page.",
  details: "Over MCP the picture is an image block, and the reply gives the factor if it had to be scaled " +
    "down. The CLI saves it, in the scratch folder unless `path` is given. JSON has the full-size PNG.",
  input: z.object({
    session_id: sessionId,
    full_page: fullPage,
    path: pathField("write", "Save the PNG here instead").optional(),
    ...consentFields,
  }).refine(({ path }) => !path || /\.png$/i.test(path), "path must end in .png."),
  examples: [{ session_id: "desk", path: "screen.png" }],
  stateful: true,
  run: (args, ctx) => takeScreenshot(requireSession(args.session_id, ctx), args, ctx),
  cli: { positionals: ["session_id", "path"] },
  render: renderScreenshot,
});
