import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { join as shellWords } from "shlex";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { BUNDLE_FLAGS } from "#base/system/bundle_flags.mjs";
import { utf8 } from "#base/text/strings.ts";
import manifest from "../../package.json" with { type: "json" };

/**
 * A warm start is some tests and an `exec`, with no other process. Deleting a file makes its folder newer than
 * `deno`, which is packed last, so testing the folders is enough to see that a cleaner has been at the cache.
 * The program's own modules are also tested for being empty, as an empty main.js would succeed at everything.
 *
 * A first start, or a repair, unpacks into a folder of its own and then links it into place, so simultaneous
 * ones never see a part. That folder is named by its process, so a later start can remove what a killed one
 * left. The work is in a subshell, where it cannot change the variables that the program inherits.
 */
function header(build: string, files: string[], folders: string[]): string {
  const script = `#!/bin/sh
# codextools ${manifest.version}: this script, then a tar.gz that it unpacks into the cache folder once.
codextools_files="\${XDG_CACHE_HOME:-\${HOME:?or XDG_CACHE_HOME must name a folder}/.cache}/codextools/${build}"
codextools_ready() {
  for codextools_part in ${shellWords(files)}; do
    [ -s "$codextools_files/$codextools_part" ] || return
  done
  for codextools_part in ${shellWords(folders)}; do
    [ ! "$codextools_files/$codextools_part" -nt "$codextools_files/deno" ] || return
  done
  [ -d "$codextools_files/node_modules" ]
}
codextools_ready || (
  PATH="$PATH:/usr/bin:/bin" cache="\${codextools_files%/*}"
  mkdir -p "$cache" && fresh=$(mktemp -d "$codextools_files.$$.XXXXXX") || exit 1
  trap '[ "$fresh" -ef "$codextools_files" ] || rm -rf "$fresh"' EXIT
  trap 'exit 1' HUP INT TERM
  tail -n +PAYLOAD_LINE <"$0" | tar -xzf - --no-same-owner -C "$fresh" || exit 1
  # Otherwise a power cut could leave the link, and empty files behind it.
  sync -f "$fresh" 2>/dev/null || sync
  ln -sn "\${fresh##*/}" "$codextools_files" 2>/dev/null || codextools_ready ||
    { rm -rf "$codextools_files" && ln -sn "\${fresh##*/}" "$codextools_files"; } || codextools_ready || exit 1
  for left in "$codextools_files".*.*; do
    owner=\${left%.*}
    kill -0 "\${owner##*.}" 2>/dev/null || [ "$left" -ef "$codextools_files" ] || rm -rf "$left"
  done
) || {
  echo "codextools: cannot unpack into $codextools_files. It needs 300 MB; XDG_CACHE_HOME names another place." >&2
  exit 1
}
export CODEXTOOLS_EXECUTABLE="$0" DENO_NO_UPDATE_CHECK=1
exec "$codextools_files/deno" run -A ${BUNDLE_FLAGS.join(" ")} "$codextools_files/dist/main.js" "$@"
`;
  return script.replace("PAYLOAD_LINE", String(script.split("\n").length));
}

/** Writes a shell script that carries the staged folder and this Deno. */
export async function buildUnpacking(staged: string, output: string): Promise<void> {
  if (IS_WINDOWS) {
    throw new Error("The self-unpacking form needs a POSIX shell. On Windows, install the npm package.");
  }
  await Deno.copyFile(Deno.execPath(), join(staged, "deno"));
  await Deno.utime(join(staged, "deno"), new Date(), new Date());
  const top = [...Deno.readDirSync(staged)];
  const folders = readdirSync(staged, { recursive: true, encoding: "utf8" })
    .filter((path) => Deno.lstatSync(join(staged, path)).isDirectory);
  const { success, stdout: archive } = await new Deno.Command("tar", {
    // Named one by one: an entry for "." would give the private folder that it lands in this one's mode.
    args: ["-czf", "-", ...top.map(({ name }) => name).sort()],
    cwd: staged,
    // Keeps macOS from adding a "._" file for each file.
    env: { COPYFILE_DISABLE: "1" },
    stderr: "inherit",
  }).output();
  if (!success) throw new Error("tar could not pack the staged files.");
  const build = `${manifest.version}-${createHash("sha256").update(archive).digest("hex").slice(0, 12)}`;
  const files = top.filter(({ isFile }) => isFile).map(({ name }) => name)
    .concat(
      readdirSync(join(staged, "dist")).filter((name) => name.endsWith(".js")).map((name) => `dist/${name}`),
    );
  await Deno.writeFile(output, utf8(header(build, files, folders)), { mode: 0o755 });
  await Deno.writeFile(output, archive, { append: true });
}
