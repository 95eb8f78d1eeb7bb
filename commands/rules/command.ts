import { ToolError } from "#base/errors.ts";
import { RULES_TOOL } from "../../policy/rules_block.ts";
import { transact } from "../../tools/_engines/transaction/mod.ts";
import type { Command } from "../cli/command.ts";
import { print, printError } from "../cli/output.ts";
import { createContext, openScope } from "../pipeline/call.ts";
import { chooseRulesFile, rulesReaderFor } from "./choose_file.ts";
import { planRemoval } from "./remove.ts";
import { checkRules, syncRules } from "./sync.ts";

const ACTIONS = ["sync", "check", "remove"];
const WORDS = {
  current: ["the rules block is current", "the rules block is current"],
  newer: ["the rules block is of a newer codextools", "the rules block is of a newer codextools, and stays"],
  missing: ["there is no rules block", "added the rules block"],
  outdated: ["the rules block is outdated", "updated the rules block"],
};

const command: Command = {
  summary: "Update, check or remove the codextools block in the workspace's rules file.",
  details: "check changes nothing, and exits with 1 when the block is missing or outdated.",
  positionals: [{ key: "action", required: true, choices: ACTIONS, description: "sync, check or remove" }],
  flags: [{
    key: "client",
    name: "client",
    placeholder: "NAME",
    description: "Use the file that this client loads: codex, claude or gemini (default: AGENTS.md)",
  }],
  examples: ["codextools rules sync", "codextools rules check --client claude"],
  async run({ action, client }, origin) {
    if (!ACTIONS.includes(action as string)) {
      throw new ToolError(
        "invalid_arguments",
        "rules needs sync, check or remove.",
        "Example: codextools rules sync",
      );
    }
    const caller = { signal: new AbortController().signal, progress() {}, colour: false };
    const { ctx, warnings } = createContext(RULES_TOOL, openScope(origin), caller);
    const reader = typeof client === "string" ? rulesReaderFor([client]) : rulesReaderFor([], origin.env);
    const file = await chooseRulesFile(reader, ctx.settings.workspace, origin.env);
    if (action === "remove") {
      const { value: removed, change_id } = await transact(ctx, {}, (plan) => planRemoval(file.path, plan));
      print(
        ctx.settings.format === "json"
          ? JSON.stringify({ path: file.path, removed, change_id }, null, 2)
          : `${ctx.view.path(file.path)}: ${removed ? "removed the rules block" : WORDS.missing[0]}`,
      );
      return 0;
    }
    const syncs = action === "sync";
    const status = await (syncs ? syncRules : checkRules)(file, ctx);
    if (file.obstacle) ctx.warn(`${file.obstacle.cause} ${file.obstacle.cure}`);
    if (file.hidingFile) {
      const name = ctx.view.path(file.hidingFile);
      ctx.warn(
        `${name} ${
          syncs ? "was removed, as it held" : "holds"
        } nothing but our block, which hides your rules.`,
      );
    }
    for (const warning of warnings) printError(warning);
    print(
      ctx.settings.format === "json"
        ? JSON.stringify(status, null, 2)
        : `${ctx.view.path(status.path)}: ${WORDS[status.state][Number(syncs)]}`,
    );
    const isRight = !file.hidingFile && (status.state === "current" || status.state === "newer");
    return syncs || isRight ? 0 : 1;
  },
};

export default command;
