import { basename, dirname, join, resolve } from "node:path";
import { makePrivateFolder } from "#base/files/private_folder.ts";
import { globMatcher } from "../../../../policy/globs.ts";
import type { Settings } from "../../../../policy/settings.ts";
import { textOrNothing } from "../../git/mod.ts";
import { entriesOf, realPath } from "./denied.ts";

const SSH_FOLDER = "/etc/ssh";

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
