import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { BenchClient } from "./client.ts";
import { kept } from "./kept.ts";
import type { Rig } from "./rig.ts";

export interface Peer {
  name: string;
  version: string;
  /** The script that its command runs. */
  entry: string;
  /** It contacts its makers' servers by itself, so it runs without a network. */
  callsHome?: boolean;
}

export const FILESYSTEM: Peer = {
  name: "@modelcontextprotocol/server-filesystem",
  version: "2026.8.31",
  entry: "dist/index.js",
};
export const PLAYWRIGHT: Peer = { name: "@playwright/mcp", version: "0.0.86", entry: "cli.js" };
export const DESKTOP_COMMANDER: Peer = {
  name: "@wonderwhy-er/desktop-commander",
  version: "0.3.5",
  entry: "dist/index.js",
  callsHome: true,
};

export function labelOf({ name, version }: Peer): string {
  return `\`${name}\` ${version}`;
}

/** The folder of an npm package, which is installed with its dependencies the first time. */
export function packageFolder({ name, version }: Pick<Peer, "name" | "version">, rig: Rig): string {
  const folder = kept(rig.cache, `${name.replace("/", "-")}-${version}`, (prefix) => {
    const quietly = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"];
    execFileSync("npm", ["install", ...quietly, "--prefix", prefix, `${name}@${version}`], { cwd: prefix });
  });
  return join(folder, "node_modules", name);
}

/** Installs the peer if need be, and returns what starts it. Neither npx nor a version manager's shim is timed. */
export function starterOf(peer: Peer, rig: Rig): (cwd: string, ...flags: string[]) => Promise<BenchClient> {
  const cutOff = peer.callsHome ? ["unshare", "--map-root-user", "--net"] : [];
  const words = [...cutOff, nodeSays("process.execPath"), join(packageFolder(peer, rig), peer.entry)];
  return (cwd, ...flags) => BenchClient.start([...words, ...flags], cwd, rig.env);
}

export function nodeSays(expression: string): string {
  return execFileSync("node", ["--print", expression], { encoding: "utf8" }).trim();
}
