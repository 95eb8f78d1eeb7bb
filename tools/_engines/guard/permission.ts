// Puts what cannot be undone to the person, or refuses it when nobody answers.
import { ToolError } from "#base/errors.ts";
import { maskSecrets } from "#base/secrets.ts";
import { shorten } from "#base/text/strings.ts";
import type { Context, Question } from "../../tool.ts";
import { askPerson, isChineseLocale } from "../ask/mod.ts";
import type { Obstacle } from "./obstacles.ts";
import type { RemoteHarm } from "./remote.ts";

export type Concern = Obstacle | RemoteHarm;

/** A client runs the command once its hook has timed out, so the question must end well before that. */
const ANSWER_MINUTES = 5;
const MAX_CONCERNS_SHOWN = 5;

const ENGLISH = {
  title: "This cannot be undone",
  prompt: "Let it go ahead?",
  acceptLabel: "Go ahead",
  declineLabel: "Stop it",
  delete: "It deletes",
  overwrite: "It overwrites",
  move: "It moves",
  maybe: "It changes",
  home: ", which is or holds the home folder.",
  above: ", a folder above the workspace.",
  state: ", where codextools keeps the history.",
  denied: ", which is denied to codextools and so is never recorded.",
  too_large: ", which is too large to record.",
  unrecorded: ", and the agent has asked that no record be kept.",
  commits: "It overwrites commits on the remote, without --force-with-lease.",
  database: "It erases data in a database.",
  deployment: "It destroys what is deployed or stored on a server.",
};

const CHINESE: typeof ENGLISH = {
  title: "此操作无法撤销",
  prompt: "是否继续？",
  acceptLabel: "继续",
  declineLabel: "阻止",
  delete: "它会删除",
  overwrite: "它会覆盖",
  move: "它会移动",
  maybe: "它会更改",
  home: "，即主目录或包含主目录的文件夹。",
  above: "，这是工作区的上级文件夹。",
  state: "，codextools 的历史记录保存在这里。",
  denied: "，codextools 被禁止访问它，因此无法记录。",
  too_large: "，它太大，无法记录。",
  unrecorded: "，而智能体要求不保留记录。",
  commits: "它会覆盖远程仓库中的提交，且未使用 --force-with-lease。",
  database: "它会清除数据库中的数据。",
  deployment: "它会销毁服务器上部署或存储的内容。",
};

function describe(concerns: Concern[], words: typeof ENGLISH, { view }: Context): string {
  const sentences = concerns.map((concern) =>
    "path" in concern
      ? `${words[concern.effect]} ${view.path(concern.path).replace(/^\.$/, concern.path)}${
        words[concern.kind]
      }`
      : words[concern.kind]
  );
  return [...new Set(sentences)].slice(0, MAX_CONCERNS_SHOWN).join(" ");
}

/** Returns if the person allows the command, or the edit when there is no command. Otherwise it throws a refusal. */
export async function requirePermission(
  concerns: Concern[],
  command: string | undefined,
  ctx: Context,
): Promise<void> {
  const words = isChineseLocale(ctx.env) ? CHINESE : ENGLISH;
  const question: Question = {
    title: words.title,
    prompt: `${describe(concerns, words, ctx)}\n${words.prompt}`,
    detail: command && shorten(maskSecrets(command, ctx.env), 4000),
    acceptLabel: words.acceptLabel,
    declineLabel: words.declineLabel,
  };
  const choice = await askPerson(question, { ...ctx, warn() {} }, {
    signal: AbortSignal.timeout(ANSWER_MINUTES * 60_000),
  }).then(({ choice }) => choice, (error) => error.code === "unavailable" ? "nobody" : "failed");
  const isOnlyUnrecorded = concerns.every(({ kind }) => kind === "unrecorded");
  // With nobody to ask the caller is a script, which means its arguments.
  if (choice === "accept" || (choice === "nobody" && isOnlyUnrecorded)) return;
  const cause = `codextools stopped this, as it could not be undone. ${describe(concerns, ENGLISH, ctx)}`;
  if (choice === "decline") {
    throw new ToolError(
      "refused",
      cause,
      "The user said no. Do not try another way; ask what they want instead.",
    );
  }
  if (isOnlyUnrecorded) {
    throw new ToolError(
      "refused",
      cause,
      "Nobody answered, so nothing was done. Call again, and keep the record.",
    );
  }
  const rule = concerns.find((concern) => "rule" in concern)?.rule;
  const restart = ctx.settings.entrance === "mcp" ? " and restart the client" : "";
  const setting = command === undefined
    ? "They can make the change themselves."
    : `They can run it themselves, or add ${
      rule ? `"${rule}"` : "it"
    } to their setting allow_commands${restart}.`;
  throw new ToolError("refused", cause, `Nobody answered, so nothing was run. Tell the user. ${setting}`);
}
