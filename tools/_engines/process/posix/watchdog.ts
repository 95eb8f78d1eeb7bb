/** Most commands are over by then, and never pay for a watchdog. */
const DELAY_MS = 100;

/**
 * `read` returns only when our end of the pipe closes, which happens however we die. The script then finds the
 * tree as `endTree` does: the root's session, which `timeout` and job control stay in, and all descendants.
 * It uses only what is built into the shell on Linux, where a small image may lack `ps`. Where `ps` is refused,
 * it still reaches the root's group.
 */
const SCRIPT = `read line
rows() {
  [ -r /proc/self/stat ] || exec /bin/ps -axo pid=,ppid=,pgid=
  for file in /proc/[0-9]*/stat; do
    read -r stat <"$file" && set -- \${stat##*") "} && echo "\${stat%% *} $2 $4"
  done
}
widen() {
  while read pid parent session; do
    case "$tree" in *" $pid "*) ;; *" $parent "* | *" $session "*) tree="$tree$pid " ;; esac
  done
  echo "$tree"
}
tree=" $1 "
for signal in TERM KILL; do
  until wider=$(rows | widen); [ "$wider" = "$tree" ]; do tree=$wider; done
  kill -s $signal -- "-$1" $tree
  [ $signal = KILL ] || sleep 1
done`;

/**
 * Ends a tree if this process is killed before it can do so itself.
 * Returns the function that calls the watch off.
 */
export function watchTree(root: number): () => void {
  let watchdog: Deno.ChildProcess | undefined;
  const timer = setTimeout(() => {
    try {
      watchdog = new Deno.Command("/bin/sh", {
        args: ["-c", SCRIPT, "codextools-watchdog", String(root)],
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
