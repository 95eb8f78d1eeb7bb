// The hook that `install --hooks` set in 1.1.0. Clients run it until `install` replaces it.
import { selfCommand } from "#base/system/installation.ts";
import { within } from "#base/async/waiting.ts";
import type { Origin } from "../policy/settings.ts";
import { startDetached } from "../tools/_engines/process/mod.ts";
import type { Command } from "./cli/command.ts";
import { hookScope } from "./hook/scope.ts";
import { callTool } from "./pipeline/call.ts";

/** How long a prompt may be kept waiting. */
const DEADLINE_MS = 3000;

const command: Command = {
  summary: 'Take the checkpoint "prompt" for a client\'s hook. It prints nothing and always exits with 0.',
  hidden: true,
  positionals: [{ key: "client", required: true, description: "The client that runs the hook" }],
  flags: [{ key: "patient", name: "patient", description: "Take as long as the checkpoint needs" }],
  examples: [],
  async run({ client, patient }, origin) {
    // A client may report an error if its message, which holds the whole prompt, is left unread.
    Deno.stdin.readable.pipeTo(new WritableStream()).catch(() => {});
    const ended = takeCheckpoint(String(client), origin).catch(() => {}).then(() => true);
    if (!await (patient ? ended : within(DEADLINE_MS, ended))) {
      // A late checkpoint is better than none, with which its name would mean an earlier prompt's.
      const command = [...selfCommand(), ...Deno.args, "--patient"];
      await startDetached({ command, cwd: origin.cwd }).catch(() => {});
    }
    return Deno.exit(0);
  },
};

async function takeCheckpoint(client: string, origin: Origin): Promise<void> {
  const caller = { signal: new AbortController().signal, progress() {}, colour: false };
  await callTool("fs_checkpoint", { name: "prompt" }, hookScope(client, origin), caller);
}

export default command;
