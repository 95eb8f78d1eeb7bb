/** Most commands are over by then, and never pay for a watchdog. */
const DELAY_MS = 100;

/** `read` returns only when our end of the pipe closes, which happens however we die. */
const SCRIPT = 'read line; kill -s TERM -- "-$1" && sleep 1 && kill -s KILL -- "-$1"';

/**
 * Ends a process group if this process is killed before it can do so itself.
 * Returns the function that calls the watch off.
 */
export function watchGroup(group: number): () => void {
  let watchdog: Deno.ChildProcess | undefined;
  const timer = setTimeout(() => {
    try {
      watchdog = new Deno.Command("/bin/sh", {
        args: ["-c", SCRIPT, "codextools-watchdog", String(group)],
        cwd: "/",
        stdin: "piped",
        stdout: "null",
        stderr: "null",
        detached: true,
      }).spawn();
    } catch {
      // An image without a shell loses only this last resort.
    }
  }, DELAY_MS);
  return () => {
    clearTimeout(timer);
    try {
      watchdog?.kill("SIGKILL");
    } catch {
      // Somebody has ended it already.
    }
    watchdog?.stdin.close().catch(() => {});
  };
}
