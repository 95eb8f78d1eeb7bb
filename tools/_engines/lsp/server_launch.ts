// Starts a server's process.
import { join } from "node:path";
import { makePrivateFolder } from "#base/files/private_folder.ts";
import type { Context } from "../../tool.ts";
import { childEnvironment } from "../process/mod.ts";
import { ServerConnection, type ServerListener } from "./connection.ts";
import type { ServerProfile } from "./profiles.ts";
import type { ServedProject } from "./project.ts";

/** In a strict sandbox the home folder is read-only, and gopls loads no package without a cache that it can write. */
function cacheVariables({ settings }: Context): Record<string, string> {
  const hasOwnCache = settings.sandbox === "off" ||
    (settings.sandbox === "auto" && !settings.clientSandbox?.limits);
  return hasOwnCache ? {} : { XDG_CACHE_HOME: join(settings.scratchDir, "cache") };
}

export async function launchServer(
  { root, command }: ServedProject,
  { name, requiredFlags = [], dataFolderFlag }: ServerProfile,
  listener: ServerListener,
  ctx: Context,
): Promise<ServerConnection> {
  const words = [...command, ...requiredFlags.filter((flag) => !command.includes(flag))];
  let dataFolder: string | undefined;
  if (dataFolderFlag && !command.includes(dataFolderFlag)) {
    makePrivateFolder(ctx.settings.scratchDir);
    dataFolder = Deno.makeTempDirSync({ dir: ctx.settings.scratchDir, prefix: `${name}-` });
    words.push(dataFolderFlag, dataFolder);
  }
  const env = childEnvironment(ctx.env, root, cacheVariables(ctx));
  const connection = await ServerConnection.start(
    name,
    { command: words, cwd: root, env, sandbox: ctx },
    listener,
  );
  // What cannot be removed stays in the system's temporary folder.
  if (dataFolder) {
    connection.exited.then(() => Deno.removeSync(dataFolder, { recursive: true })).catch(() => {});
  }
  return connection;
}
