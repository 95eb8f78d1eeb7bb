import { isWithin, realLocation } from "#base/files/location.ts";
import type { Origin } from "../../policy/settings.ts";
import { repositoryOf } from "../../tools/_engines/git/mod.ts";
import { openScope, type Scope } from "../pipeline/call.ts";

const PROJECT_VARIABLES: Record<string, string> = {
  claude: "CLAUDE_PROJECT_DIR",
  cursor: "CURSOR_PROJECT_DIR",
  gemini: "GEMINI_PROJECT_DIR",
};

/** For a hook that runs as a command: the settings and the workspace that the client's server has. */
export function hookScope(client: string, origin: Origin): Scope {
  const project = origin.env[PROJECT_VARIABLES[client]];
  const clientRoots = project ? [worktreeEntered(origin.cwd, project) ?? project] : [];
  const env = { ...origin.env, CLAUDE_PROJECT_DIR: undefined };
  return openScope({ ...origin, env, entrance: "mcp", clientRoots });
}

/** After Claude Code enters a git worktree, hooks run in it, but its variable still names the project. */
function worktreeEntered(folder: string, project: string): string | undefined {
  const repository = repositoryOf(realLocation(folder));
  const isWorktree = repository && /[\\/]worktrees[\\/][^\\/]+$/.test(repository.gitFolder);
  return isWorktree && !isWithin(realLocation(project), repository.top) ? repository.top : undefined;
}
