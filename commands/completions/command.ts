import { ToolError } from "#base/errors.ts";
import type { Command } from "../cli/command.ts";
import { print } from "../cli/output.ts";
import { SCRIPTS, WORDS_VARIABLE } from "./scripts.ts";

const SHELLS = Object.keys(SCRIPTS);

const command: Command = {
  summary: "Print the script that completes commands, flags and values in a shell.",
  details: "The script asks codextools at each Tab, so it stays right after an upgrade.",
  positionals: [{ key: "shell", required: true, choices: SHELLS, description: SHELLS.join(", ") }],
  examples: [
    "codextools completions bash >> ~/.bashrc",
    "codextools completions zsh >> ~/.zshrc",
    "codextools completions fish > ~/.config/fish/completions/codextools.fish",
    "codextools completions powershell | Add-Content $PROFILE",
  ],
  async run(values, origin) {
    const shell = String(values.shell).toLowerCase();
    if (!SHELLS.includes(shell)) {
      const cause = values.shell ? `Unknown shell "${values.shell}".` : "Name a shell.";
      throw new ToolError("invalid_arguments", cause, `The shells are ${SHELLS.join(", ")}.`);
    }
    const typed = origin.env[WORDS_VARIABLE];
    if (typed === undefined) {
      print(SCRIPTS[shell]);
      return 0;
    }
    const { candidates } = await import("./candidates.ts");
    const found = await candidates(typed.split("\n").slice(1), origin);
    print(found.map(({ word, description }) => description ? `${word}\t${description}` : word).join("\n"));
    return 0;
  },
};

export default command;
