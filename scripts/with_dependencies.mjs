// Runs one of the checkout's scripts under Deno, after installing the npm dependencies if they are missing
// or outdated. It runs on plain Node, because Deno itself is one of them.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { runDeno } from "./run_deno.mjs";

const { process } = globalThis;
const root = fileURLToPath(new URL("..", import.meta.url));
const read = (...path) => readFileSync(join(root, ...path), "utf8");

function isInstalled([name, version]) {
  return existsSync(join(root, "node_modules", name, "package.json")) &&
    JSON.parse(read("node_modules", name, "package.json")).version === version;
}

function install() {
  // When npm prepares a git dependency or a tarball, it passes on the settings of that outer command.
  const { status } = spawnSync(
    "npm ci --include=dev --include=optional --ignore-scripts --loglevel=error " +
      "--global=false --location=project --dry-run=false --prefix .",
    // npm's report goes to stderr, as stdout may carry JSON or MCP.
    { cwd: root, shell: true, stdio: ["ignore", 2, 2] },
  );
  if (status !== 0) process.exit(status ?? 1);
}

/** npm exports this checkout's settings, which would steer an npm that we run in the user's project. */
function forgetNpmRun() {
  const ours = read(".npmrc").match(/^[\w-]+(?==)/gm).map((key) => key.replaceAll("-", "_"));
  const exported = new RegExp(
    `^npm_(package_.*|lifecycle_.*|config_(local_prefix|allow_scripts|${ours.join("|")}))$`,
  );
  for (const name of Object.keys(process.env)) if (exported.test(name)) delete process.env[name];
}

const { dependencies, devDependencies } = JSON.parse(read("package.json"));
if (!Object.entries({ ...dependencies, ...devDependencies }).every(isInstalled)) install();
forgetNpmRun();

const [script, ...words] = process.argv.slice(2);
// npm drops the "--" before the arguments, and `deno task` does not.
if (words[0] === "--") words.shift();
// Both run a script in the checkout, but the user's paths start from where the user stands.
if (script === "main.ts") process.chdir(process.env.INIT_CWD ?? ".");
// These two start other programs, and a `deno task` among them would take our folder for its own.
if (["main.ts", "scripts/test.ts"].includes(script)) delete process.env.INIT_CWD;
runDeno(["run", "-A", "--config", join(root, "deno.json"), join(root, script), ...words]);
