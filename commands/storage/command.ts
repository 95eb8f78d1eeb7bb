import { ToolError } from "#base/errors.ts";
import { absolutePath } from "#base/files/places.ts";
import { loadSettings, type Origin, type Settings } from "../../policy/settings.ts";
import { printableLine } from "../../tools/_engines/ask/printable.ts";
import type { Command, Values } from "../cli/command.ts";
import { print } from "../cli/output.ts";
import type { Outcome } from "./outcome.ts";

/** Each action, with the arguments that it takes. */
const ACTIONS: Record<string, string[]> = {
  show: [],
  clear: ["path", "logs", "builds", "login"],
  forget: ["path", "logs"],
};

function usageError(cause: string): ToolError {
  return new ToolError("invalid_arguments", cause, 'See "codextools storage --help".');
}

/** The actions are loaded here, so that the top --help does not load the history. */
async function act(values: Values, settings: Settings, { cwd, env }: Origin): Promise<Outcome> {
  const action = values.action as string ?? "show";
  if (!Object.hasOwn(ACTIONS, action)) {
    throw usageError(`Unknown action "${action}". Use show, clear or forget.`);
  }
  const stray = ACTIONS.clear.find((key) => values[key] !== undefined && !ACTIONS[action].includes(key));
  if (stray) throw usageError(`"storage ${action}" takes no ${stray === "path" ? "path" : `--${stray}`}.`);
  // A script's unset variable must not come to mean the current folder.
  if (values.path === "") throw usageError("The path is empty.");
  const path = values.path ? absolutePath(values.path as string, cwd, settings.home) : undefined;
  const [logs, builds, logins] = [!!values.logs, !!values.builds, values.login as string[] ?? []];
  if (action === "show") return (await import("./show.ts")).show(settings, env);
  if (action === "clear") {
    return await (await import("./clear.ts")).clear({ folder: path, logs, builds, logins }, settings, env);
  }
  if (!path) throw usageError('"storage forget" needs the path of a file or folder.');
  return await (await import("./forget.ts")).forgetPath(path, logs, settings);
}

const command: Command = {
  summary: "Show the disk that codextools uses, free it, or purge a file.",
  details: "clear drops the history of this project, or of the folder that you name. With only --logs, " +
    "--builds or --login, it frees those and keeps the history. forget purges every stored copy of a file or " +
    "folder from every project's history, as for a leaked key. Neither changes your files, and neither can be undone.",
  positionals: [
    {
      key: "action",
      required: false,
      choices: Object.keys(ACTIONS),
      description: "show (the default), clear or forget",
    },
    { key: "path", required: false, description: "The project to clear, or the file or folder to forget" },
  ],
  flags: [
    { key: "logs", name: "logs", description: "Remove the logs of commands' output" },
    { key: "builds", name: "builds", description: "Remove the unpacked builds that are not running" },
    {
      key: "login",
      name: "login",
      placeholder: "NAME",
      repeatable: true,
      description: "Remove a saved login",
    },
  ],
  examples: [
    "codextools storage",
    "codextools storage clear ~/old-project",
    "codextools storage clear --logs --builds",
    "codextools storage forget .env --logs",
  ],
  async run(values, origin) {
    const settings = loadSettings(origin);
    const { result, lines, code = 0 } = await act(values, settings, origin);
    // An agent may have chosen these names, and must not be able to forge a line or steer the terminal with them.
    print(settings.format === "json" ? JSON.stringify(result, null, 2) : lines.map(printableLine).join("\n"));
    return code;
  },
};

export default command;
