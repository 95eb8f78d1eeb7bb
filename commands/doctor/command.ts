import type { Command } from "../cli/command.ts";

const command: Command = {
  summary: "Show what works on this machine, and the cure for what does not.",
  details: "It exits with 1 if a check fails. A warning means that only some tools are affected, " +
    "as on a server with no display. It opens no window, captures nothing and plays no sound.",
  examples: ["codextools doctor", "codextools doctor --workspace ~/project --json"],
  run: async (_, origin) => (await import("./doctor.ts")).doctor(origin),
};

export default command;
