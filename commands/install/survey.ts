import { isMissing, toToolError } from "#base/errors.ts";
import { slashed } from "#base/files/location.ts";
import type { Environment } from "#base/files/places.ts";
import { isTable, type Table } from "#base/values/table.ts";
import { clientFile, CLIENTS, type ClientScope } from "./clients.ts";
import { isPythonOriginal, ourNames, parseConfig } from "./registration.ts";

const SCOPES: ClientScope[] = ["project", "user"];

/** An entry for this server or for the Python original, or a file that cannot be read. */
export interface Registration {
  client: string;
  file: string;
  scope: ClientScope;
  entry?: Table;
  problem?: string;
  /** The command that renews or removes it. */
  cure: string;
}

/** What one client has registered for this user and this project. */
export function registrationsOf(name: string, workspace: string, env: Environment): Registration[] {
  const client = CLIENTS[name];
  // By file, as in the home folder both scopes may name the same one.
  const scopes = new Map(SCOPES.map((scope) => [clientFile(client, scope, workspace, env), scope]));
  return [...scopes].flatMap(([file, scope]): Registration[] => {
    const install = `codextools install ${name}${scope === "user" ? " --user" : ""}`;
    const found = (servers: Table, cure: (server: string) => string): Registration[] =>
      ourNames(servers).map((server) => ({
        client: name,
        file,
        scope,
        entry: isTable(servers[server]) ? servers[server] : undefined,
        problem: isPythonOriginal(server, servers[server])
          ? `${file} still starts the Python server as "${server}".`
          : undefined,
        cure: cure(server),
      }));
    try {
      const { servers, values } = parseConfig(client, file, Deno.readFileSync(file));
      const local = name === "claude" ? claudeLocalServers(values, workspace) : {};
      return [
        ...found(servers, () => install),
        ...found(local, (server) => `claude mcp remove ${server} --scope local`),
      ];
    } catch (error) {
      if (isMissing(error)) return [];
      return [{ client: name, file, scope, problem: toToolError(error).message, cure: install }];
    }
  });
}

/** `claude mcp add` files a server under the project's path by default, and that entry beats all others. */
function claudeLocalServers({ projects }: Table, workspace: string): Table {
  const project = isTable(projects) && (projects[workspace] ?? projects[slashed(workspace)]);
  return isTable(project) && isTable(project.mcpServers) ? project.mcpServers : {};
}
