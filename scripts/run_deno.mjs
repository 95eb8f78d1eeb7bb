import { spawn } from "node:child_process";
import { createRequire } from "node:module";

// Importing node:process would open stdin and stdout, which makes the pipes that Deno inherits non-blocking.
const { process } = globalThis;

function fail(message) {
  console.error(`codextools: ${message}`);
  process.exit(1);
}

/** The platform package holds the binary even when install scripts were skipped. */
function findDeno() {
  const { platform, arch } = process;
  const name = `@deno/${platform}-${arch}${platform === "linux" ? "-glibc" : ""}`;
  const fromDeno = () => createRequire(createRequire(import.meta.url).resolve("deno/package.json"));
  try {
    return fromDeno().resolve(`${name}/deno${platform === "win32" ? ".exe" : ""}`);
  } catch {
    fail(
      `${name} is not installed. Install again without --omit=optional. ` +
        "Deno exists for Windows, macOS and Linux with glibc, on x64 and arm64.",
    );
  }
}

/** Runs the Deno of our npm dependency in this process's place: same stdio, signals and exit code. */
export function runDeno(words) {
  const deno = findDeno();
  const env = { ...process.env, DENO_NO_UPDATE_CHECK: "1" };
  const onWindows = process.platform === "win32";
  // From Node 22.15 on, no Node needs to stay behind.
  if (!onWindows) process.execve?.(deno, [deno, ...words], env);

  const child = spawn(deno, words, { stdio: "inherit", env });
  // A Windows console signals Deno by itself, and `kill` there would end it before it has cleaned up.
  for (const signal of ["SIGINT", "SIGHUP", ...onWindows ? ["SIGBREAK"] : ["SIGTERM", "SIGQUIT"]]) {
    process.on(signal, () => onWindows || child.kill(signal));
  }
  child.on("error", (error) => fail(`Cannot start ${deno}: ${error.message}`));
  child.on("exit", (code, signal) => {
    if (!signal) process.exit(code);
    process.exitCode = 1;
    process.removeAllListeners(signal).kill(process.pid, signal);
  });
}
