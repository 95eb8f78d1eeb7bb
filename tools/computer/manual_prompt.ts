import * as z from "zod";
import { rare } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { askToAct } from "../_engines/ask/mod.ts";

export default defineTool({
  name: "computer_use_manual_prompt",
  level: "L4",
  description: "Ask the user to do a step by hand, such as a login or a CAPTCHA, and wait.",
  details: "It needs no session and grants no consent. The CLI exits with 1 unless the step was completed.",
  input: z.object({
    prompt: z.string().min(1),
    require_input: z.boolean().default(false).describe("They must type something, such as a code"),
    title: rare(z.string().optional()),
    default: rare(z.string().default("").describe("The field's first text")),
  }),
  examples: [{ prompt: "Please log in to the bank's site, then press Done." }],
  hints: { readOnly: true, destructive: false, openWorld: false },
  run: askToAct,
  cli: { positionals: ["prompt"], exitCode: ({ completed }) => completed ? 0 : 1 },
  render({ completed, submitted, input }) {
    if (!submitted) return "The question was closed without an answer.";
    return `The user ${completed ? "has done it" : "cancelled"}${input ? `, and wrote:\n${input}` : "."}`;
  },
});
