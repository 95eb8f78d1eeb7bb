// Reads what Codex says of its sandbox. Codex has no roots, and sends this with every call instead.
import { basename, isAbsolute, parse, resolve } from "node:path";
import { isWithin, realLocation, slashed } from "#base/files/location.ts";
import { type Environment, temporaryFolder } from "#base/files/places.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { type ClientAccess, type ClientLimits, ruleFor } from "../../policy/client_sandbox.ts";
import type { Settings } from "../../policy/settings.ts";
import { logFolder } from "../../tools/_engines/process/mod.ts";
import { localFolders } from "./client_facts.ts";

/** A server that declares this gets the state of the sandbox. */
export const SANDBOX_CAPABILITY = { "codex/sandbox-state-meta": {} };
export const SANDBOX_STATE_KEY = "codex/sandbox-state";
export const SANDBOX_LAUNCHER_KEY = "codex/sandbox-launcher";

/** What Codex lets its own tools do. */
export interface CodexSandbox {
  /** The folder in which it is working. */
  folder: string | undefined;
  /** Absent with full access. */
  limits?: ClientLimits;
  /** The places that it may write, besides the temp folder. */
  writable: string[];
}

interface Entry {
  access?: string;
  path?: { path?: string; pattern?: string; value?: { kind?: string; subpath?: string } };
}

/** What the entry ":minimal" opens: enough of the system to run a program. */
const SYSTEM_FOLDERS = [
  "/bin",
  "/sbin",
  "/usr",
  "/etc",
  "/lib",
  "/lib64",
  "/nix/store",
  "/System",
  "/Library",
];

export function readCodexSandbox(state: unknown, launcher: unknown, env: Environment): CodexSandbox {
  const { sandboxCwd, permissionProfile } = Object(state);
  const [folder] = localFolders([sandboxCwd]).map((each) => realLocation(each));
  const { file_system, network } = Object(permissionProfile);
  if (file_system?.type !== "restricted" || !Array.isArray(file_system.entries)) {
    return { folder, writable: [] };
  }
  const entries: Entry[] = file_system.entries.map(Object);
  const rulesOf = (entry: Entry): ClientLimits["rules"] =>
    pathsOf(entry, folder, env).map((path) => ({ path: realOrGiven(path), access: accessOf(entry) }));
  const { codexExecutable } = Object(launcher);
  const limits: ClientLimits = {
    rules: entries.flatMap(rulesOf),
    deniedGlobs: entries.flatMap((entry) =>
      typeof entry.path?.pattern === "string" && accessOf(entry) === "deny"
        ? [splitGlob(entry.path.pattern, folder ?? "/")]
        : []
    ),
    allowedFolders: [],
    hasNetwork: network === "enabled",
    launcher: typeof codexExecutable === "string" && isAbsolute(codexExecutable)
      ? codexExecutable
      : undefined,
    folder,
    state: Object(state),
  };
  const writable = entries.filter(({ path }) => !/^(slash_tmp|tmpdir)$/.test(path?.value?.kind ?? ""))
    .flatMap(rulesOf).filter(({ access }) => access === "write").map(({ path }) => path);
  return { folder, limits, writable };
}

export function isReadOnly({ limits, writable }: CodexSandbox): boolean {
  return limits !== undefined && writable.length === 0;
}

/** The settings for calls from this sandbox. */
export function settingsWithin(sandbox: CodexSandbox, settings: Settings): Settings {
  const { limits } = sandbox;
  if (!limits) return { ...settings, clientSandbox: {} };
  const { writable = [], roots, scratchDir } = settings;
  // `allow_dir` is the user's own word, and outranks Codex's rule for the whole disk, but none for that folder.
  const allowedFolders = isReadOnly(sandbox) ? [] : writable.filter((folder) => {
    const rule = ruleFor(folder, limits);
    const isUnnamed = !rule || (isDiskRoot(rule.path) && rule.access === "read");
    return isUnnamed && !roots.includes(folder) && folder !== scratchDir;
  });
  const rules: ClientLimits["rules"] = [
    ...limits.rules,
    ...[...allowedFolders, scratchDir].map((path) => ({ path, access: "write" as const })),
    { path: logFolder(settings), access: "read" },
  ];
  const added = sandbox.writable.filter((path) =>
    !isDiskRoot(path) && !writable.some((folder) => isWithin(path, folder))
  );
  return {
    ...settings,
    writable: isReadOnly(sandbox) ? [scratchDir] : [...writable, ...added],
    clientSandbox: { limits: { ...limits, rules, allowedFolders } },
  };
}

/**
 * The sandbox as an undo sees it. Codex keeps its own folders and `.git` read-only, but a command that the person
 * approved can wreck them, and an undo writes only what was there before.
 */
export function forUndo(sandbox: CodexSandbox): CodexSandbox {
  const { limits } = sandbox;
  if (!limits) return sandbox;
  const rules = limits.rules.filter(({ path, access }) =>
    access !== "read" || !/^\.(git|codex|agents|aws)$/.test(basename(path))
  );
  return { ...sandbox, limits: { ...limits, rules } };
}

/** Older versions say "none". What a newer one may add counts as the strictest too. */
function accessOf({ access }: Entry): ClientAccess {
  return access === "read" || access === "write" ? access : "deny";
}

function pathsOf({ path: place }: Entry, folder: string | undefined, env: Environment): string[] {
  if (typeof place?.path === "string") return isAbsolute(place.path) ? [resolve(place.path)] : [];
  switch (place?.value?.kind) {
    case "root":
      return IS_WINDOWS ? [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"].map((drive) => `${drive}:\\`) : ["/"];
    case "minimal":
      return IS_WINDOWS ? [] : SYSTEM_FOLDERS;
    case "slash_tmp":
      return IS_WINDOWS ? [] : ["/tmp"];
    case "tmpdir":
      return IS_WINDOWS || env.TMPDIR ? [temporaryFolder(env)] : [];
    case "project_roots":
    case "workspace_roots":
    case "current_working_directory":
      return folder ? [resolve(folder, place.value.subpath ?? ".")] : [];
    default:
      return [];
  }
}

/** The folder before the first wildcard, and the rest. */
function splitGlob(pattern: string, base: string): ClientLimits["deniedGlobs"][number] {
  // The project's own name may hold a bracket.
  const inBase = slashed(pattern).startsWith(`${slashed(base)}/`);
  const segments = slashed(inBase ? pattern.slice(base.length + 1) : pattern).split("/");
  const wild = segments.findIndex((segment, at) => /[*?[{]/.test(segment) || at === segments.length - 1);
  const fixed = segments.slice(0, wild).map((segment) => `${segment}/`).join("");
  return { folder: realOrGiven(resolve(base, fixed)), glob: segments.slice(wild).join("/") };
}

function isDiskRoot(path: string): boolean {
  return path === parse(path).root;
}

/** A drive may be missing, and a denied folder may be shut to us too. */
function realOrGiven(path: string): string {
  try {
    return isDiskRoot(path) ? path : realLocation(path);
  } catch {
    return path;
  }
}
