import * as z from "zod";
import { ToolError } from "#base/errors.ts";
import { rare } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { printable, printableLine } from "../_engines/ask/printable.ts";
import { padToWidth, widest } from "./_lib/width.ts";

const OPTION = z.union([z.string(), z.object({ id: z.string().optional(), label: z.string().optional() })]);

export default defineTool({
  name: "ui_prompt",
  level: "L1",
  description: "Format a question with numbered options. It asks nobody; ui_dialog_input does.",
  input: z.object({
    prompt: z.string().min(1),
    options: z.array(OPTION).default([]),
    allow_free_text: rare(z.boolean().default(true)),
    default: rare(z.unknown().default(null).describe("An option's id, or any answer")),
  }),
  examples: [{ prompt: "Where should this go?", options: ["staging", "production"], default: "1" }],
  run({ prompt, options: given, allow_free_text, default: preset }) {
    const options = given.map((option, index) => {
      const { id = String(index + 1), label = id } = typeof option === "string" ? { label: option } : option;
      return { id, label };
    });
    const ids = new Set<string>();
    const repeated = options.find(({ id }) => ids.has(id) || !ids.add(id));
    if (repeated) {
      throw new ToolError(
        "invalid_arguments",
        `Two options have the id "${repeated.id}".`,
        "Give each its own.",
      );
    }
    return { type: "prompt", prompt, options, allow_free_text, default: preset };
  },
  cli: { positionals: ["prompt", "options"] },
  render({ prompt, options, allow_free_text, default: preset }, view) {
    const presetText = preset === null
      ? undefined
      : typeof preset === "string"
      ? preset
      : JSON.stringify(preset);
    const chosen = options.find(({ id }) => id === presetText) ??
      options.find(({ label }) => label === presetText);
    const marks = options.map(({ id }) => `${printableLine(id)})`);
    const width = widest(marks);
    return [
      view.paint("strong", printable(prompt)),
      ...options.map((option, index) =>
        `  ${view.paint("number", padToWidth(marks[index], width, "right"))} ${printableLine(option.label)}` +
        (option === chosen ? view.paint("faint", " (default)") : "")
      ),
      ...allow_free_text && options.length > 0 ? [view.paint("faint", "Or give your own answer.")] : [],
      ...presetText !== undefined && !chosen
        ? [view.paint("faint", `Default: ${printable(presetText)}`)]
        : [],
    ].join("\n");
  },
});
