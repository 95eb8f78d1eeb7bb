// Turns a launch into one that Codex runs in its own sandbox, exactly as it runs those of its own shell.
import { pathToFileURL } from "node:url";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { type ClientAccess, type ClientLimits, clientMayWrite } from "../../../../policy/client_sandbox.ts";
import { PathPolicy } from "../../../../policy/paths.ts";
import { findProgram } from "../find_program.ts";
import type { Launch, SandboxScope } from "../launch.ts";
import { LOADER_VARIABLE } from "./bubblewrap.ts";
import { findDenied } from "./denied.ts";
import { strictPlaces } from "./places.ts";

/** The launcher builds the sandbox from these, so a call's own values are set only inside it. */
const SHAPES_SANDBOX = /^(HOME|PATH|TMPDIR|CODEX_\w+|DYLD_\w+)$/;

interface State {
  permissionProfile: { file_system: { entries: object[] } };
  sandboxCwd: string;
}

export async function inCodexSandbox(
  launch: Launch,
  scope: SandboxScope,
  limits: ClientLimits,
): Promise<Launch> {
  const { command, cwd = Deno.cwd(), env = Deno.env.toObject() } = launch;
  const state = structuredClone(limits.state) as unknown as State;
  state.permissionProfile.file_system.entries.push(...await ownEntries(scope, limits));
  const flags = scope.settings.sandbox === "offline" ? ["--sandbox-state-disable-network"] : [];
  const launcher = (): string[] => [
    limits.launcher!,
    "sandbox",
    ...flags,
    "--sandbox-state-json",
    JSON.stringify(state),
    "--",
  ];
  if (IS_WINDOWS) {
    // There is no program to change the folder with. Codex's entries name their folders, so they stay as they are.
    state.sandboxCwd = pathToFileURL(cwd).href;
    const program = findProgram(command[0], env, { cwd }) ?? command[0];
    return { ...launch, command: [...launcher(), program, ...command.slice(1)] };
  }
  const inside = Object.keys(env).filter((name) =>
    (SHAPES_SANDBOX.test(name) || LOADER_VARIABLE.test(name)) && env[name] !== scope.env[name]
  );
  const outside = Object.entries(env).map((
    [name, value],
  ) => [name, inside.includes(name) ? scope.env[name] : value]);
  const startsAsItIs = cwd === limits.folder && inside.length === 0;
  return {
    ...launch,
    env: Object.fromEntries(outside.filter(([, value]) => value !== undefined)),
    command: [
      ...launcher(),
      // The launcher starts every command in Codex's own folder.
      ...startsAsItIs ? [] : [
        ...["/usr/bin/env", ...inside.map((name) => `${name}=${env[name]}`)],
        ...["/bin/sh", "-c", 'cd "$0" && exec "$@"', cwd],
      ],
      ...command,
    ],
  };
}

/** What the user's settings of codextools add to Codex's. By default that is nothing. */
async function ownEntries(scope: SandboxScope, limits: ClientLimits): Promise<object[]> {
  const { signal, paths: { base } } = scope;
  const isStrict = scope.settings.sandbox !== "auto";
  const denyCredentials = isStrict && scope.settings.denyCredentials;
  const settings = { ...scope.settings, clientSandbox: undefined, denyCredentials };
  const paths = new PathPolicy(settings, base);
  const { readOnly, denied } = isStrict
    ? await strictPlaces({ ...scope, settings, paths })
    : { readOnly: [], denied: settings.deny.length > 0 ? await findDenied(paths, signal) : [] };
  // To call a path read-only would open it, if Codex denies it.
  const guarded = readOnly.filter((path) => clientMayWrite(path, { limits }));
  const entries = (access: ClientAccess, each: string[]): object[] =>
    each.map((path) => ({ path: { type: "path", path }, access }));
  return [
    ...entries("write", limits.allowedFolders),
    ...entries("read", guarded),
    ...entries("deny", denied),
  ];
}
