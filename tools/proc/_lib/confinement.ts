// What is settled about the sandbox before a call's commands start.
import { join as joinWords } from "shlex";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { isOffline, sandboxFor } from "../../_engines/process/mod.ts";
import type { Context } from "../../tool.ts";
import type { LaunchArguments } from "./command_fields.ts";

let hasToldOfNoSandbox = false;

/** Says once that no sandbox can be made. Throws unless the person agrees to the commands that want to leave it. */
export async function settleConfinement(
  commands: LaunchArguments[],
  reason: string,
  ctx: Context,
): Promise<void> {
  const choice = await sandboxFor(ctx);
  if (choice.kind) {
    const leaving = commands.filter(({ unconfined }) => unconfined);
    if (leaving.length > 0) await requireConsent(leaving, reason, ctx);
  } else if (choice.obstacle && !hasToldOfNoSandbox) {
    hasToldOfNoSandbox = true;
    const { describeSandbox } = await import("../../_engines/process/sandbox/confine.ts");
    ctx.warn((await describeSandbox(ctx)).text);
  }
}

/** Whether commands run in a sandbox that has no network, not even loopback. */
export async function cutsNetwork(ctx: Context): Promise<boolean> {
  return isOffline(ctx.settings) && (await sandboxFor(ctx)).kind !== undefined;
}

async function requireConsent(commands: LaunchArguments[], reason: string, ctx: Context): Promise<void> {
  const [{ askPerson }, { isChineseLocale }] = await Promise.all([
    import("../../_engines/ask/ask.ts"),
    import("../../_engines/ask/locale.ts"),
  ]);
  const words = isChineseLocale(ctx.env)
    ? {
      title: "在沙箱之外运行？",
      prompt: `该命令将拥有你的全部权限，可以写入任何位置。理由：${reason}`,
      acceptLabel: "运行",
      declineLabel: "不运行",
    }
    : {
      title: "Run outside the sandbox?",
      prompt: `This will have all your rights, and can write anywhere. The reason given: ${reason}`,
      acceptLabel: "Run it",
      declineLabel: "Do not run it",
    };
  const detail = commands.map((command) => asScript(command, ctx)).join("\n\n");
  const refusal = (why: string, next: string): ToolError =>
    new ToolError(
      "refused",
      `Running outside the sandbox needs the user's yes, and ${why}. Nothing was run.`,
      advice`Leave out ${{ args: { unconfined: true } }}, or ${next}.`,
    );
  const { choice } = await askPerson({ ...words, detail }, ctx).catch((error) => {
    if (!(error instanceof ToolError) || error.code !== "unavailable") throw error;
    throw refusal("there is nobody to ask", "have the user run it, or add the folder it needs to allow_dir");
  });
  if (choice !== "accept") {
    throw refusal(choice === "decline" ? "they said no" : "none came", "ask the user how to go on");
  }
}

/** All that decides what the command does, as a shell would spell it. */
function asScript(
  { command, cwd, env = {}, stdin }: LaunchArguments & { stdin?: string },
  ctx: Context,
): string {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${joinWords([value])} `);
  const input = stdin === undefined ? "" : ` <<'END'\n${stdin}\nEND`;
  return `cd ${joinWords([cwd ?? ctx.paths.base])}\n${variables.join("")}${joinWords(command)}${input}`;
}
