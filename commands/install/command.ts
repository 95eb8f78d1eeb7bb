import type { Command } from "../cli/command.ts";

const command: Command = {
  summary: "Register the server and its hooks with a client, for this project or for the user.",
  details: "It replaces an entry for the Python original, and keeps every other setting and comment. " +
    "Settings given here, such as --tools or --deny, become the server's flags.",
  positionals: [{
    key: "client",
    required: true,
    choices: ["codex", "claude", "cursor", "gemini", "vscode"],
    description: "codex, claude, cursor, gemini or vscode",
  }],
  flags: [
    { key: "user", name: "user", description: "Use the user's file, which holds for every project" },
    {
      key: "unattended",
      name: "unattended",
      description: "For CI: let the client make every call without asking for approval",
    },
    {
      key: "hooks",
      name: "hooks",
      negatable: true,
      description: "Record and guard the client's own shell and edits. It is on unless you pass --no-hooks",
    },
    { key: "print", name: "print", description: "Print the entry and change nothing" },
    {
      key: "uninstall",
      name: "uninstall",
      description: "Remove the entry, its hooks and approvals, and the rules block",
    },
    {
      key: "command",
      name: "command",
      placeholder: "PROGRAM",
      description: "Register this program instead of this copy's full path, for a file that a team shares",
    },
    {
      key: "format",
      name: "format",
      placeholder: "FORMAT",
      choices: ["text", "json"],
      description: "The form of the server's replies",
    },
  ],
  examples: [
    "codextools install codex",
    "codextools install claude --no-hooks",
    "codextools install codex --unattended",
    "codextools install claude --user --tools fs,proc",
    "codextools install vscode --command codextools --print",
    "codextools install cursor --uninstall",
  ],
  run: async (values, origin) => (await import("./install.ts")).install(values, origin),
};

export default command;
