import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import process from "node:process";

/** Runs the Deno of our npm dependency in this process's place: same stdio, signals and exit code. */
export function runDeno(words) {
  const { platform, arch } = process;
  const binary = `@deno/${platform}-${arch}${platform === "linux" ? "-glibc" : ""}/deno${
    platform === "win32" ? ".exe" : ""
  }`;
  const env = { ...process.env, DENO_NO_UPDATE_CHECK: "1" };
  const child = spawn(createRequire(import.meta.url).resolve(binary), words, { stdio: "inherit", env });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
  child.on("exit", (code, signal) => {
    if (!signal) process.exit(code);
    process.removeAllListeners(signal).kill(process.pid, signal);
  });
}
