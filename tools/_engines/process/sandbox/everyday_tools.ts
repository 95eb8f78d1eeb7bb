// Three everyday tools that trip over bubblewrap itself, and what each needs to work as it does outside.
import { basename, dirname, join, resolve } from "node:path";
import { configHome, type Environment } from "#base/files/places.ts";
import { makePrivateFolder } from "#base/files/private_folder.ts";
import { globMatcher } from "../../../../policy/globs.ts";
import type { Settings } from "../../../../policy/settings.ts";
import { textOrNothing } from "../../git/mod.ts";
import type { Launch, SandboxScope } from "../launch.ts";
import { entriesOf, realPath } from "./denied.ts";

const SSH_FOLDER = "/etc/ssh";

/** Defaults under the command's own variables. */
export function everydayVariables(launch: Launch, scope: SandboxScope): Environment {
  return {
    // Some versions of Chromium do not start unless they can write crash reports, which they keep in ~/.config.
    BREAKPAD_DUMP_LOCATION: join(scope.settings.scratchDir, "crash-reports"),
    ...pnpmStore(launch, scope),
  };
}

/**
 * No hard link can cross a mount, so pnpm would take its store for another disk, start a second one in the project,
 * and refuse the node_modules that is there. Given the store by name, it copies from it instead.
 */
function pnpmStore({ command, cwd = ".", env = {} }: Launch, { settings }: SandboxScope): Environment {
  const { home, workspace } = settings;
  const usesPnpm = command.some((word) => /\bpnp[mx]\b/.test(word));
  if (!usesPnpm || Object.keys(env).some((name) => /config_store_dir$/i.test(name))) return {};
  const settingsFiles = [
    ...[cwd, workspace, home].flatMap((
      folder,
    ) => [join(folder, ".npmrc"), join(folder, "pnpm-workspace.yaml")]),
    ...["rc", "config.yaml"].map((name) => join(configHome(env), "pnpm", name)),
  ];
  if (settingsFiles.some((file) => /^store-?dir\b/im.test(textOrNothing(file)))) return {};
  const store = join(env.PNPM_HOME ?? join(home, ".local/share/pnpm"), "store");
  return { npm_config_store_dir: store, pnpm_config_store_dir: store };
}

/**
 * In a user's sandbox, root's files seem to be nobody's, and ssh refuses to include settings from such a file.
 * So each is covered by a copy that the user owns.
 */
export function sshSettingsMounts({ stateDir }: Settings): string[] {
  const included = new Set(includedBy(join(SSH_FOLDER, "ssh_config")));
  for (const file of included) for (const next of includedBy(file)) included.add(next);
  return [...included].flatMap((file) => {
    const [copy, text] = [join(stateDir, "sandbox", encodeURIComponent(file)), textOrNothing(file)];
    try {
      makePrivateFolder(dirname(copy));
      if (textOrNothing(copy) !== text || text === "") Deno.writeTextFileSync(copy, text, { mode: 0o600 });
      return ["--ro-bind", copy, file];
    } catch {
      // A full disk then costs only ssh, and not every command.
      return [];
    }
  });
}

function includedBy(file: string): string[] {
  return [...textOrNothing(file).matchAll(/^[ \t]*Include[ \t=]+(.+)/gim)]
    .flatMap(([, patterns]) => patterns.trim().split(/\s+/))
    .map((pattern) => resolve(SSH_FOLDER, pattern))
    .flatMap((pattern) =>
      entriesOf(dirname(pattern))
        .filter(({ name, isDirectory }) => !isDirectory && globMatcher(basename(pattern))(name))
        .flatMap(({ name }) => realPath(join(dirname(pattern), name)))
    );
}
