import * as z from "zod";
import { counted } from "#base/text/strings.ts";
import { defineTool } from "../tool.ts";

const step = z.looseObject({
  title: z.string().optional(),
  status: z.string().default("pending"),
  note: z.string().default(""),
});

export default defineTool({
  name: "debug_trace",
  level: "L1",
  description: "Number debugging steps as a checklist. Runs and stores nothing.",
  input: z.object({
    session_id: z.string().optional(),
    steps: z.array(z.union([z.string(), step])).default([]),
  }),
  examples: [{ steps: [{ title: "reproduce", status: "done", note: "fails on empty input" }, "bisect"] }],
  run({ session_id, steps }) {
    const now = Date.now() / 1000;
    return {
      session_id: session_id || `trace-${Math.floor(now)}`,
      created_at: now,
      step_count: steps.length,
      steps: steps.map((given, at) => {
        const { title, status, note } = typeof given === "string"
          ? { title: given, status: "pending", note: undefined }
          : given;
        return { index: at + 1, title: title || `step-${at + 1}`, status, note };
      }),
    };
  },
  cli: { positionals: ["steps"] },
  render: ({ session_id, step_count, steps }) =>
    [
      `${session_id}: ${counted(step_count, "step")}`,
      ...steps.map(({ index, title, status, note }) =>
        `${index}. [${status}] ${title}${note ? `: ${note}` : ""}`
      ),
    ].join("\n"),
});
