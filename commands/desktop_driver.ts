import type { Command } from "./cli/command.ts";
import { print } from "./cli/output.ts";

const command: Command = {
  summary: "Capture the screen and send input for a desktop session.",
  hidden: true,
  examples: [],
  async run(_values, { env }) {
    const { serveDesktop } = await import("../tools/computer/_lib/driver/serve.ts");
    await serveDesktop(Deno.stdin.readable, print, env);
    return 0;
  },
};

export default command;
