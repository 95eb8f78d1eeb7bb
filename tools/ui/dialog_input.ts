import * as z from "zod";
import { ToolError } from "#base/errors.ts";
import { rare } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { askPerson, type AskResult, DEFAULT_ACCENT, isChineseLocale } from "../_engines/ask/mod.ts";
import { RAISE_FIELDS, wantsRaising } from "./_lib/window_fields.ts";

const ENGLISH = {
  title: "Input needed",
  prompt: "Please type your answer.",
  accept: "OK",
  decline: "Cancel",
};
const CHINESE = { title: "需要您的输入", prompt: "请在下方填写内容。", accept: "确定", decline: "取消" };

const BUTTON_IDS = { accept: "button1", decline: "button2", closed: "closed" } as const;
const CHOICES = { button1: "accept", button2: "decline", closed: "closed" } as const;

export default defineTool({
  name: "ui_dialog_input",
  level: "L4",
  description: "Ask the user to type an answer in a dialog, and wait for it.",
  details: "Keys count once the user has clicked the window or typed the number that it shows. Then " +
    "Enter is button1, Escape is button2, and Shift+Enter starts a new line. Either button sets `submitted`. " +
    "Default texts follow the user's locale. `auto_submitted` says that the timer answered and no person did. " +
    "The CLI prints only the answer, and exits with 1 unless it was given with button1.",
  input: z.object({
    title: z.string().optional(),
    prompt: z.string().optional(),
    default: z.string().default("").describe("The field's first text"),
    button1_label: z.string().optional().describe("Default: OK"),
    button2_label: z.string().optional().describe("Default: Cancel"),
    width: rare(z.number().int().min(260).max(1600).default(460).describe("Of the window, in pixels")),
    compact: rare(z.boolean().default(false).describe("Smaller text and margins")),
    accent_color: rare(z.string().default(DEFAULT_ACCENT).describe("A CSS colour for button1")),
    ...RAISE_FIELDS,
    auto_submit_after_ms: rare(
      z.number().int().min(1).max(600_000).optional()
        .describe("For tests: answer with auto_button if no person has by then"),
    ),
    auto_button: rare(z.enum(["button1", "button2", "closed"]).default("button1")),
  }),
  examples: [{ prompt: "Which name should the release have?", default: "v1.2" }],
  hints: { readOnly: true, destructive: false, openWorld: false },
  async run(args, ctx) {
    const words = isChineseLocale(ctx.env) ? CHINESE : ENGLISH;
    const question = {
      title: args.title || words.title,
      prompt: args.prompt ?? words.prompt,
      input: { initial: args.default, required: false },
      acceptLabel: args.button1_label || words.accept,
      declineLabel: args.button2_label || words.decline,
    };
    const autoAnswer = args.auto_submit_after_ms === undefined
      ? undefined
      : { afterMs: args.auto_submit_after_ms, choice: CHOICES[args.auto_button] };
    const { width, compact, accent_color, topmost } = args;
    const options = { width, compact, accentColour: accent_color, raise: wantsRaising(args), autoAnswer };
    const answer = await askPerson(question, ctx, options).catch((error): AskResult => {
      // A test that answers itself should also run where there is no display.
      if (!autoAnswer || !(error instanceof ToolError) || error.code !== "unavailable") throw error;
      ctx.warn(error.message);
      return { choice: autoAnswer.choice, input: args.default, automatic: true };
    });
    const { choice, input, automatic, clientAction } = answer;
    return {
      type: "dialog_input",
      title: question.title,
      prompt: question.prompt,
      input,
      button_id: BUTTON_IDS[choice],
      button_label: { accept: question.acceptLabel, decline: question.declineLabel, closed: "" }[choice],
      submitted: choice !== "closed",
      closed: choice === "closed",
      closed_by_client: clientAction !== undefined,
      auto_submitted: automatic,
      topmost,
      compact,
      accent_color,
    };
  },
  cli: { positionals: ["prompt"], exitCode: ({ button_id }) => button_id === "button1" ? 0 : 1 },
  render({ input, button_id, button_label, closed, closed_by_client, auto_submitted }, view) {
    if (view.entrance === "cli") return button_id === "button1" ? input : "";
    const who = auto_submitted ? "The timer" : closed_by_client ? "The client" : "The user";
    if (closed) return `${who} closed the dialog without answering.`;
    return `${who} chose "${button_label}" (${button_id})${input ? ` with:\n${input}` : " with no text."}`;
  },
  notes({ button_id, button_label, closed, auto_submitted }, view) {
    const notes = auto_submitted ? ["No person answered: auto_submit_after_ms did."] : [];
    if (view.entrance === "mcp" || button_id === "button1") return notes;
    return [closed ? "The dialog was closed." : `The answer was "${button_label}".`, ...notes];
  },
});
