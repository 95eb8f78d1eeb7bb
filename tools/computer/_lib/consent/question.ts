import type { Environment } from "#base/files/places.ts";
import type { Question } from "../../../tool.ts";
import { isChineseLocale } from "../../../_engines/ask/mod.ts";
import type { SafetyCheck } from "../fields.ts";
import type { Place } from "../surface.ts";

const ENGLISH = {
  title: "Allow an agent to take control?",
  desktop: "An agent asks to see your screen and use your mouse and keyboard.",
  browser: "An agent asks to see one browser page, and to click and type in it.",
  global: "An agent asks you to approve a task. It must ask again before it sees or controls anything.",
  lasts: "Your consent lasts until this session ends. To withdraw it sooner, run:",
  session: "Session: ",
  task: "Task, in the agent's words: ",
  summary: "Next step: ",
  check: "Safety check: ",
  allow: "Allow",
  deny: "Deny",
};

const CHINESE: typeof ENGLISH = {
  title: "允许智能体接管吗？",
  desktop: "有智能体请求查看你的屏幕，并使用你的鼠标和键盘。",
  browser: "有智能体请求查看一个浏览器页面，并在其中点击和输入。",
  global: "有智能体请你批准一项任务。它在查看或操作任何内容之前，还须再次征得你的同意。",
  lasts: "授权在本次会话结束前有效。如需提前撤销，请运行：",
  session: "会话：",
  task: "任务（智能体自述）：",
  summary: "下一步：",
  check: "安全提示：",
  allow: "允许",
  deny: "拒绝",
};

export interface Subject {
  /** Both are null for a question about no session. */
  sessionId: string | null;
  environment: Place | null;
}

/** What is granted is said in our words alone. The agent's words stand apart, in the detail. */
export function consentQuestion(
  { sessionId, environment }: Subject,
  about: { task: string; summary: string; checks: SafetyCheck[] },
  env: Environment,
): Question {
  const words = isChineseLocale(env) ? CHINESE : ENGLISH;
  const lines = [
    ...about.checks.map(({ id, code, message }) => words.check + ([message, code].find(Boolean) ?? id)),
    about.task && words.task + about.task,
    about.summary && words.summary + about.summary,
    sessionId && words.session + sessionId,
  ];
  return {
    title: words.title,
    prompt: environment
      ? `${words[environment]}\n\n${words.lasts}\ncodextools computer-use-revoke-consent`
      : words.global,
    detail: lines.filter(Boolean).join("\n") || undefined,
    acceptLabel: words.allow,
    declineLabel: words.deny,
  };
}
