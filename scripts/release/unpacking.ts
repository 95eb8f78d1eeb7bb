import { createHash } from "node:crypto";
import { join } from "node:path";
import { IS_WINDOWS } from "../../policy/_base/platform.ts";
import { BUNDLE_FLAGS } from "../../policy/_base/bundle_flags.mjs";
import { utf8 } from "../../policy/_base/text.ts";
import manifest from "../../package.json" with { type: "json" };

/**
 * A warm start is one test and an `exec`, with no other process. A first start unpacks into a folder of its
 * own and then links it into place, so simultaneous ones never see a part. Its work is in a subshell, where
 * it cannot change the variables that the program inherits.
 */
function header(build: string): string {
  const script = `#!/bin/sh
# codextools ${manifest.version}: this script, then a tar.gz that it unpacks into the cache folder once.
codextools_files="\${XDG_CACHE_HOME:-\${HOME:?or XDG_CACHE_HOME must name a folder}/.cache}/codextools/${build}"
codextools_ready() { [ -x "$codextools_files/deno" ] && [ -f "$codextools_files/dist/main.js" ]; }
codextools_ready || (
  PATH="$PATH:/usr/bin:/bin" cache="\${codextools_files%/*}"
  mkdir -p "$cache" && fresh=$(mktemp -d "$codextools_files.XXXXXX") || exit 1
  trap '[ "$fresh" -ef "$codextools_files" ] || rm -rf "$fresh"' EXIT
  trap 'exit 1' HUP INT TERM
  tail -n +PAYLOAD_LINE <"$0" | tar -xzf - --no-same-owner -C "$fresh" || exit 1
  ln -sn "\${fresh##*/}" "$codextools_files" 2>/dev/null || codextools_ready ||
    { rm -rf "$codextools_files" && ln -sn "\${fresh##*/}" "$codextools_files"; } || codextools_ready
) || {
  echo "codextools: cannot unpack into $codextools_files. It needs 200 MB; XDG_CACHE_HOME names another place." >&2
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
  const { success, stdout: archive } = await new Deno.Command("tar", {
    // Named one by one: an entry for "." would give the private folder that it lands in this one's mode.
    args: ["-czf", "-", ...[...Deno.readDirSync(staged)].map(({ name }) => name).sort()],
    cwd: staged,
    // Keeps macOS from adding a "._" file for each file.
    env: { COPYFILE_DISABLE: "1" },
    stderr: "inherit",
  }).output();
  if (!success) throw new Error("tar could not pack the staged files.");
  const build = `${manifest.version}-${createHash("sha256").update(archive).digest("hex").slice(0, 12)}`;
  await Deno.writeFile(output, utf8(header(build)), { mode: 0o755 });
  await Deno.writeFile(output, archive, { append: true });
}
