import * as z from "zod";
import { rare } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { printableLine } from "../_engines/ask/printable.ts";

const CELLS = 20;

export default defineTool({
  name: "ui_progress",
  level: "L1",
  description: "Format a task's progress as a bar. It stores nothing.",
  details: "`current` is capped at `total`, and `percent` is rounded down.",
  input: z.object({
    task_id: z.string().min(1),
    phase: rare(z.string().default("running")),
    message: z.string().default(""),
    current: z.number().int().min(0).default(0),
    total: z.number().int().min(1).default(100),
  }),
  examples: [{ task_id: "build", current: 3, total: 8, message: "Linking" }],
  run({ task_id, phase, message, current: given, total }) {
    const current = Math.min(given, total);
    return {
      type: "progress",
      task_id,
      phase,
      message,
      current,
      total,
      percent: Math.floor(current * 100 / total),
    };
  },
  cli: { positionals: ["task_id", "current", "total"] },
  render({ task_id, phase, message, current, total, percent }, view) {
    const filled = Math.floor(CELLS * percent / 100);
    // ASCII, because Chinese terminals draw block characters at either width. The bar leads, so bars line up.
    const bar = `[${view.paint("added", "#".repeat(filled))}${
      view.paint("faint", "-".repeat(CELLS - filled))
    }]`;
    const state = printableLine([phase, message].filter(Boolean).join(": "));
    const task = view.paint("strong", printableLine(task_id));
    return `${bar} ${String(percent).padStart(3)}% ${task} ${current}/${total} ${state}`.trimEnd();
  },
});
