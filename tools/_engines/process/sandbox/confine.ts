// Chooses the sandbox for a command: Codex's own where Codex has one, and bubblewrap elsewhere.
import { isAbsolute } from "node:path";
import { ToolError } from "#base/errors.ts";
import { isWithin } from "#base/files/location.ts";
import { pathFolders } from "../find_program.ts";
import { isOffline, type Launch, type SandboxKind, type SandboxScope } from "../launch.ts";
import { inBubblewrap } from "./bubblewrap.ts";
import { realPath } from "./denied.ts";
import { writableFolders } from "./places.ts";
import { findBubblewrap, type Obstacle } from "./probe.ts";

export type SandboxChoice =
  | { kind: SandboxKind; confine(launch: Launch): Promise<Launch> }
  /** With an `obstacle`, one was wanted and cannot be made. */
  | { kind?: undefined; obstacle?: Obstacle };

/** Throws if the settings insist on a sandbox, and there can be none. */
export async function chooseSandbox(scope: SandboxScope): Promise<SandboxChoice> {
  const { settings } = scope;
  const { sandbox: mode, clientSandbox } = settings;
  const limits = clientSandbox?.limits;
  if (mode === "off" || (mode === "auto" && clientSandbox && !limits)) return {};
  if (limits?.launcher) {
    const { inCodexSandbox } = await import("./codex.ts");
    return { kind: "codex", confine: (launch) => inCodexSandbox(launch, scope, limits) };
  }
  const writable = writableFolders(settings);
  // A command could plant its own "bwrap" in a folder such as node_modules/.bin.
  const trusted = pathFolders(scope.env).filter(isAbsolute).flatMap(realPath)
    .filter((folder) => !writable.some((each) => isWithin(folder, each)));
  const isStrict = mode !== "auto";
  const found = await findBubblewrap(trusted, {
    isStrict,
    isOffline: isOffline(settings),
  });
  if (!("why" in found)) {
    return {
      kind: isStrict ? "strict" : "everyday",
      confine: (launch) => inBubblewrap(launch, scope, found),
    };
  }
  if (!isStrict) return { obstacle: found };
  throw new ToolError(
    "unavailable",
    `The sandbox is unavailable, so no command can run: ${found.why}.`,
    `${found.cure} With sandbox set to "auto", which only the user can do, commands run without one.`.trim(),
  );
}

/** In a sentence or two, how commands will run. Throws as `chooseSandbox` does. */
export async function describeSandbox(scope: SandboxScope): Promise<{ text: string; isMissing: boolean }> {
  const choice = await chooseSandbox(scope);
  if (choice.kind) {
    const name = choice.kind === "codex" ? "Codex's" : `the "${scope.settings.sandbox}"`;
    return { text: `Commands run in ${name} sandbox.`, isMissing: false };
  }
  if (!choice.obstacle) return { text: "Off.", isMissing: false };
  const { why, cure } = choice.obstacle;
  const text = `Commands run with no sandbox and can write anywhere, as ${why}. ${cure}`.trim();
  return { text, isMissing: true };
}
