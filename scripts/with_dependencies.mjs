// Runs Deno with the given words, after installing the npm dependencies if they are missing or outdated.
// It runs on plain Node, because Deno itself is one of them.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { runDeno } from "./run_deno.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const readJson = (...path) => JSON.parse(readFileSync(join(root, ...path), "utf8"));
const { dependencies, devDependencies } = readJson("package.json");
const isInstalled = ([name, version]) =>
  existsSync(join(root, "node_modules", name, "package.json")) &&
  readJson("node_modules", name, "package.json").version === version;

if (!Object.entries({ ...dependencies, ...devDependencies }).every(isInstalled)) {
  // When npm prepares a git dependency, it passes on the settings of the outer, perhaps global, install.
  const env = {
    ...process.env,
    npm_config_global: "false",
    npm_config_location: "project",
    npm_config_prefix: undefined,
  };
  // npm's report goes to stderr, as stdout may carry JSON or MCP.
  const { status } = spawnSync("npm ci --include=dev --ignore-scripts", {
    cwd: root,
    env,
    shell: true,
    stdio: ["ignore", 2, 2],
  });
  if (status !== 0) process.exit(status ?? 1);
}
runDeno(process.argv.slice(2));
