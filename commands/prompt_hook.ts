import { dirname, join } from "node:path";
import { stat } from "#base/files/entries.ts";
import { selfCommand } from "#base/system/installation.ts";
import { isWithin, realLocation } from "#base/files/location.ts";
import { within } from "#base/async/waiting.ts";
import type { Origin } from "../policy/settings.ts";
import { startDetached } from "../tools/_engines/process/spawn.ts";
import type { Command } from "./cli/command.ts";
import { callTool, openScope } from "./pipeline/call.ts";

/** How long a prompt may be kept waiting. */
const DEADLINE_MS = 3000;

const PROJECT_VARIABLES: Record<string, string> = {
  claude: "CLAUDE_PROJECT_DIR",
  cursor: "CURSOR_PROJECT_DIR",
  gemini: "GEMINI_PROJECT_DIR",
};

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

/** It uses the settings and the workspace that the client's server would. */
async function takeCheckpoint(client: string, origin: Origin): Promise<void> {
  const project = origin.env[PROJECT_VARIABLES[client]];
  const clientRoots = project
    ? [worktreeEntered(realLocation(origin.cwd), realLocation(project)) ?? project]
    : [];
  const env = { ...origin.env, CLAUDE_PROJECT_DIR: undefined };
  const scope = openScope({ ...origin, env, entrance: "mcp", clientRoots });
  const caller = { signal: new AbortController().signal, progress() {}, colour: false };
  await callTool("fs_checkpoint", { name: "prompt" }, scope, caller);
}

/** After Claude Code enters a git worktree, hooks run in it, but its variable still names the project. */
function worktreeEntered(folder: string, project: string): string | undefined {
  if (isWithin(project, folder) || dirname(folder) === folder) return undefined;
  const link = join(folder, ".git");
  const isWorktree = stat(link)?.isFile &&
    /[\\/]worktrees[\\/][^\\/]+$/.test(Deno.readTextFileSync(link).trim());
  return isWorktree ? folder : worktreeEntered(dirname(folder), project);
}

export default command;
