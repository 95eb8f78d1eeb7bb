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
}

export const FILESYSTEM: Peer = {
  name: "@modelcontextprotocol/server-filesystem",
  version: "2026.8.31",
  entry: "dist/index.js",
};
export const PLAYWRIGHT: Peer = { name: "@playwright/mcp", version: "0.0.86", entry: "cli.js" };

export function labelOf({ name, version }: Peer): string {
  return `\`${name}\` ${version}`;
}

/** Installs the peer if need be, and returns what starts it. Neither npx nor a version manager's shim is timed. */
export function starterOf(peer: Peer, rig: Rig): (cwd: string, ...flags: string[]) => Promise<BenchClient> {
  const folder = kept(rig.cache, `${peer.name.replace("/", "-")}-${peer.version}`, (prefix) => {
    const quietly = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"];
    execFileSync("npm", ["install", ...quietly, "--prefix", prefix, `${peer.name}@${peer.version}`], {
      cwd: prefix,
    });
  });
  const words = [nodeSays("process.execPath"), join(folder, "node_modules", peer.name, peer.entry)];
  return (cwd, ...flags) => BenchClient.start([...words, ...flags], cwd, rig.env);
}

export function nodeSays(expression: string): string {
  return execFileSync("node", ["--print", expression], { encoding: "utf8" }).trim();
}
