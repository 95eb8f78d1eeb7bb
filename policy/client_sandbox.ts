// The sandbox in which the MCP client keeps its own tools. Ours keep to it too, or they would be a way out of it.
// Only Codex tells a server of one; commands/mcp/codex_sandbox.ts reads its message.
import { parse } from "node:path";
import { isWithin } from "#base/files/location.ts";
import { comparable, type Denial, denialBelow, folderDenial } from "./denials.ts";

/** Of two rules for the same path, the later in this list wins. */
export const CLIENT_ACCESS = ["read", "write", "deny"] as const;
export type ClientAccess = typeof CLIENT_ACCESS[number];

export interface ClientSandbox {
  /** Absent when the client has full access. */
  limits?: ClientLimits;
}

export interface ClientLimits {
  /** Each holds for a real path and all below it. The longest path decides, and what none covers is denied. */
  rules: { path: string; access: ClientAccess }[];
  /** Each is matched below its folder, and denies whatever the rules say. */
  deniedGlobs: { folder: string; glob: string }[];
  /** Of the folders that the rules let us write, those that come from the setting `allow_dir`. */
  allowedFolders: string[];
  hasNetwork: boolean;
  /** The client's program that runs a command in its sandbox, if it named one. */
  launcher?: string;
  /** The folder in which the launcher starts a command. */
  folder?: string;
  /** The sandbox as the client described it, to hand back to the launcher. */
  state: Record<string, unknown>;
}

/** The rule that decides for a real path. */
export function ruleFor(path: string, { rules }: ClientLimits): ClientLimits["rules"][number] | undefined {
  const rank = ({ path, access }: ClientLimits["rules"][number]): number =>
    path.length * CLIENT_ACCESS.length + CLIENT_ACCESS.indexOf(access);
  const composed = comparable(path);
  return rules.filter((rule) => isWithin(composed, comparable(rule.path))).sort((a, b) =>
    rank(b) - rank(a)
  )[0];
}

/** Whether the client lets its own tools write at a real path. Without limits it does. */
export function clientMayWrite(path: string, sandbox: ClientSandbox | undefined): boolean {
  return !sandbox?.limits || ruleFor(path, sandbox.limits)?.access === "write";
}

/** Whether it lets them write there and everywhere below, as moving or removing a folder needs. */
export function clientMayRemove(path: string, sandbox: ClientSandbox | undefined): boolean {
  const inside = sandbox?.limits?.rules.filter((rule) => isWithin(rule.path, path)) ?? [];
  return [path, ...inside.map((rule) => rule.path)].every((each) => clientMayWrite(each, sandbox));
}

/** What the client may not read. */
export function clientDenials(sandbox: ClientSandbox | undefined): Denial[] {
  const limits = sandbox?.limits;
  if (!limits) return [];
  const reason = "the client's sandbox denies it";
  const byPath = limits.rules.filter(({ access }) => access === "deny").map(({ path: denied }): Denial => {
    const whole = folderDenial(denied, reason);
    const isOpenedBelow = limits.rules.some(({ path, access }) =>
      access !== "deny" && isWithin(path, denied)
    );
    return isOpenedBelow
      ? { ...whole, matches: (path) => ruleFor(path, limits)?.path === denied, matchesInLowerCase: undefined }
      : whole;
  });
  const byGlob = limits.deniedGlobs.map(({ folder, glob }) => denialBelow(folder, glob, reason));
  const coversAll = limits.rules.some(({ path }) => path === parse(path).root);
  const uncovered = {
    reason: "the client's sandbox does not let it be read",
    matches: (path: string) => !ruleFor(path, limits),
    globBelow: () => undefined,
  };
  return [...byPath, ...byGlob, ...coversAll ? [] : [uncovered]];
}
