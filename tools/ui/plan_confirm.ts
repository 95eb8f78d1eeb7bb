import { basename } from "node:path";
import * as z from "zod";
import { toToolError } from "#base/errors.ts";
import { rare } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { askPerson, isChineseLocale } from "../_engines/ask/mod.ts";
import { PlanReview } from "./_lib/plan/review.ts";
import { RAISE_FIELDS, wantsRaising } from "./_lib/window_fields.ts";

const ENGLISH = {
  title: "Review the plan",
  prompt: "Go ahead with this plan?",
  accept: "Continue",
  decline: "Modify plan",
  edited: (file: string) => `This is the edited plan from ${file}.`,
  editable: (label: string, file: string) => `"${label}" saves it as ${file} for you to edit.`,
};
const CHINESE: typeof ENGLISH = {
  title: "请确认计划",
  prompt: "是否按此计划执行？",
  accept: "继续",
  decline: "修改计划",
  edited: (file) => `以下是 ${file} 中修改后的计划。`,
  editable: (label, file) => `选择“${label}”会将其保存为 ${file}，供您编辑。`,
};

const ACTIONS = { accept: "continue", decline: "modify", closed: "closed" } as const;

export default defineTool({
  name: "ui_plan_confirm",
  level: "L4",
  description: "Ask the user to continue with a plan or modify it, and wait. " +
    "They may edit it. Modify writes it to <workspace name>-plan.md; the next call shows and returns their version.",
  details:
    "The window renders it as Markdown. Ctrl+Enter continues, Ctrl+E edits and Escape closes. It never answers " +
    "itself, and no other tool waits for it. `plan` is the text that the user answered, and `plan_source` is " +
    "`argument`, `file`, or `window` if they edited it there. The CLI exits with 0 only on Continue.",
  input: z.object({
    plan_content: z.string().refine((text) => text.trim() !== "", "There is no plan to show."),
    title: z.string().optional(),
    prompt: z.string().optional(),
    continue_label: rare(z.string().optional().describe("Default: Continue")),
    modify_label: rare(z.string().optional().describe("Default: Modify plan")),
    width: rare(z.number().int().min(420).max(1800).default(820).describe("Of the window, in pixels")),
    height: rare(z.number().int().min(320).max(1400).default(560).describe("Of the window, in pixels")),
    ...RAISE_FIELDS,
  }),
  examples: [{ plan_content: "Rename the module, then update its imports." }],
  hints: { destructive: false, openWorld: false },
  async run(args, ctx) {
    const words = isChineseLocale(ctx.env) ? CHINESE : ENGLISH;
    const review = await PlanReview.begin(args.plan_content, ctx);
    const [acceptLabel, declineLabel] = [
      args.continue_label || words.accept,
      args.modify_label || words.decline,
    ];
    const file = basename(review.path);
    const pointer = review.showsFile ? words.edited(file) : words.editable(declineLabel, file);
    const question = {
      title: args.title || words.title,
      prompt: `${args.prompt ?? words.prompt}\n${pointer}`.trim(),
      detail: review.shown.text,
      acceptLabel,
      declineLabel,
    };
    const { choice, clientAction, editedDetail } = await askPerson(question, ctx, {
      width: args.width,
      height: args.height,
      raise: wantsRaising(args),
      isDocument: true,
    });
    const edited = choice === "closed" ? undefined : editedDetail;
    // The person's answer must reach the caller even from a workspace that cannot be written.
    const written = choice !== "decline" ? {} : await review.offerForEditing(edited).catch((error) => {
      ctx.signal.throwIfAborted();
      return { write_error: toToolError(error).message };
    });
    return {
      type: "plan_confirm",
      action: ACTIONS[choice],
      confirmed: choice === "accept",
      button_label: { accept: acceptLabel, decline: declineLabel, closed: "" }[choice],
      closed: choice === "closed",
      closed_by_client: clientAction !== undefined,
      confirmed_at: choice === "accept" ? await review.confirm(edited) : null,
      previously_confirmed_at: edited === undefined ? review.confirmedBefore : null,
      plan_path: review.path,
      plan_source: edited !== undefined ? "window" : review.showsFile ? "file" : "argument",
      backup_path: null as string | null,
      change_id: null as string | null,
      write_error: null as string | null,
      ...written,
      plan: edited ?? review.shown.text,
    };
  },
  cli: {
    positionals: ["plan_content"],
    stdin: "plan_content",
    exitCode: ({ confirmed }) => confirmed ? 0 : 1,
  },
  render({ action, plan, plan_path, plan_source, backup_path, write_error }, view) {
    const file = view.path(plan_path);
    const outcome = {
      continue: "The plan is confirmed.",
      closed: "Not confirmed: the question was closed without an answer.",
      modify: write_error
        ? `Not confirmed: the user wants changes, but the plan file could not be written. ${write_error}`
        : `Not confirmed: the user wants changes. Once they have edited ${file}, run ${
          view.tool("ui_plan_confirm")
        } again.`,
    }[action];
    return [
      outcome,
      backup_path && `Their earlier version is kept in ${view.path(backup_path)}.`,
      plan_source === "file" &&
      `The plan shown was the edited one in ${file}, which replaces plan_content:\n${plan}`,
      plan_source === "window" &&
      `The user edited the plan, and their version replaces plan_content:\n${plan}`,
    ].filter(Boolean).join("\n");
  },
});
