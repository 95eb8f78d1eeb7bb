import { ToolError } from "#base/errors.ts";
import type { Context } from "../../tool.ts";
import { askPerson } from "./ask.ts";
import { isChineseLocale } from "./locale.ts";

const ENGLISH = { title: "Your turn", accept: "Done", decline: "Cancel" };
const CHINESE = { title: "需要您手动操作", accept: "已完成", decline: "取消" };

export interface ManualStep {
  title?: string;
  prompt: string;
  default?: string;
  require_input?: boolean;
  /** False hides the text field, which beside a request to log in would invite a password. */
  takes_input?: boolean;
}

export interface ManualOutcome {
  completed: boolean;
  cancelled: boolean;
  input: string;
  button_id: "button1" | "button2" | "closed";
  button_label: string;
  submitted: boolean;
  /** The MCP client ended the question, and no person chose anything. */
  closed_by_client: boolean;
  title: string;
  prompt: string;
}

/** Asks the person to do something that an agent cannot, such as logging in, and waits until they say so. */
export async function askToAct(step: ManualStep, ctx: Context): Promise<ManualOutcome> {
  const words = isChineseLocale(ctx.env) ? CHINESE : ENGLISH;
  const { prompt, default: initial = "", require_input: required = false } = step;
  const title = step.title || words.title;
  const question = {
    title,
    prompt,
    input: step.takes_input === false ? undefined : { initial, required },
    acceptLabel: words.accept,
    declineLabel: words.decline,
  };
  const { choice, input, clientAction } = await askPerson(question, ctx);
  const completed = choice === "accept";
  // Our window will not submit a blank, but a client's form may.
  if (completed && required && input.trim() === "") {
    throw new ToolError(
      "failed",
      "The person left the required input blank.",
      "Ask again, saying what to enter.",
    );
  }
  return {
    completed,
    cancelled: !completed,
    input,
    button_id: completed ? "button1" : choice === "decline" ? "button2" : "closed",
    button_label: choice === "closed" ? "" : words[choice],
    submitted: choice !== "closed",
    closed_by_client: clientAction !== undefined,
    title,
    prompt,
  };
}
