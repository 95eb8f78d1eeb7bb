import type { Command } from "../cli/command.ts";

const command: Command = {
  summary: "Serve every tool over MCP on stdin and stdout.",
  examples: ["codextools mcp", "codextools mcp --workspace ~/project --tools fs,proc --deny '.env*'"],
  run: async (_, origin) => (await import("./server.ts")).serve({ ...origin, entrance: "mcp" }),
};

export default command;
