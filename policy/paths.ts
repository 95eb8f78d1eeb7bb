import { basename, join } from "node:path";
import { ToolError } from "#base/errors.ts";
import { clientDenials, clientMayRemove, clientMayWrite } from "./client_sandbox.ts";
import { comparable, type Denial, denialOf, folderDenial, globDenials } from "./denials.ts";
import { below, entryLocation, isWithin, realLocation } from "#base/files/location.ts";
import { absolutePath, CREDENTIAL_STORES, WORKSPACE_SETTINGS_FILE } from "#base/files/places.ts";
import { requirePlainNames } from "./names.ts";
import type { Settings } from "./settings.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { shorten } from "#base/text/strings.ts";

/** `read` and `write` follow links. `entry` moves or removes the name itself, so it does not. */
export type Access = "read" | "write" | "entry";

/** A capability resource. Clients that cannot read resources pass its URI as a path. */
const RESOURCE_URI = /^codextools:\/\/([\w/-]+)$/;

/** Decides which paths a call may touch, and how paths are shown. */
export class PathPolicy {
  readonly #settings: Settings;
  readonly #home: string;
  readonly #denials: Denial[];
  readonly #settingsFiles: Denial[];
  #lastResolved: [path: string, real: string] | undefined;

  /** `base` is the folder that relative paths start from. */
  constructor(settings: Settings, readonly base: string) {
    this.#settings = settings;
    const home = this.#home = realLocation(settings.home);
    const stores = settings.denyCredentials ? CREDENTIAL_STORES.map((store) => join(home, store)) : [];
    this.#denials = [
      folderDenial(settings.stateDir, "it is in the codextools state folder"),
      ...stores.flatMap(withLinkTarget).map((store) => folderDenial(store, "it is a credential store")),
      ...settings.deny.flatMap((glob) => globDenials(glob, settings.roots, home)),
      ...clientDenials(settings.clientSandbox),
    ];
    this.#settingsFiles = [entryLocation(settings.configFile), ...settings.workspaceFiles].flatMap(
      withLinkTarget,
    )
      .map((file) => folderDenial(file, "it holds settings"));
  }

  /** Where a caller's path points, unchecked. */
  absolute(given: string): string {
    return absolutePath(given.includes(":/") ? pathInUrl(given) : given, this.base, this.#settings.home);
  }

  /** Makes a caller's path absolute and checks it. Links in it stay as they are. */
  resolve(given: string, access: Access): string {
    if (given === "" || given.includes("\0")) {
      throw new ToolError("invalid_arguments", "A path cannot be empty or hold a NUL character.");
    }
    const resource = access === "read" && given.match(RESOURCE_URI)?.[1];
    if (resource) return join(this.#resourceFolder, resource);
    const path = this.absolute(given);
    const real = this.check(path, access);
    this.#lastResolved = access === "entry" ? undefined : [path, real];
    return path;
  }

  /** Where a path that came from `resolve` really is. For the latest one, the disk is not asked again. */
  realOf(path: string): string {
    return this.#lastResolved?.[0] === path ? this.#lastResolved[1] : realLocation(path);
  }

  /** The URI, if `resolve` made this path from that of a resource. */
  resourceAt(path: string): string | undefined {
    const name = path.startsWith(this.#settings.stateDir) && below(path, this.#resourceFolder);
    return name ? `codextools://${name}` : undefined;
  }

  /** It never exists, and no tool can write there, so a tool that knows no resources finds nothing in it. */
  get #resourceFolder(): string {
    return join(this.#settings.stateDir, "resources");
  }

  /** Checks an absolute path and returns where it really is. Throws a refusal. */
  check(path: string, access: Access): string {
    requirePlainNames(path, (each) => this.show(each));
    const real = access === "entry" ? entryLocation(path) : realLocation(path);
    if (real !== path) this.#checkDenials(path, path);
    this.checkReal(real, access, path);
    return real;
  }

  /** As `check`, for a path that is known to pass through no link. */
  checkReal(real: string, access: Access, asGiven: string = real): void {
    if (access !== "read") requirePlainNames(real, (each) => this.show(each));
    this.#checkDenials(real, asGiven);
    if (access === "read") return;
    const { writable, roots, stateDir } = this.#settings;
    if (writable && !writable.some((folder) => isWithin(real, folder))) {
      const where = real === asGiven ? "it is" : `it leads to ${real},`;
      const next = `Writes are allowed in ${
        writable.join(", ")
      }. The user can add a folder with --allow-dir.`;
      throw this.#refusal(asGiven, `${where} outside the workspace`, next);
    }
    if (!(access === "entry" ? clientMayRemove : clientMayWrite)(real, this.#settings.clientSandbox)) {
      const next = "Only the user can change that, in the settings of the client.";
      throw this.#refusal(asGiven, "the sandbox of the client keeps it read-only", next);
    }
    const holds = (kept: string): boolean =>
      access === "entry" && isWithin(comparable(kept), comparable(real));
    if ([...roots, this.#home].some(holds)) {
      throw this.#refusal(
        asGiven,
        "it is or holds the workspace or the home folder",
        "Name what is inside it.",
      );
    }
    const isSettings = basename(real).toLowerCase() === WORKSPACE_SETTINGS_FILE ||
      denialOf(real, this.#settingsFiles) !== undefined;
    if (isSettings || holds(stateDir) || this.#settingsFiles.some(({ exact }) => holds(exact!))) {
      throw this.#refusal(
        asGiven,
        "no tool may change the settings or state of codextools",
        "Ask the user to.",
      );
    }
  }

  /** Whether walks must leave this path out. */
  isDenied(path: string): boolean {
    return denialOf(path, this.#denials) !== undefined;
  }

  /** Where denied paths are: those in `exact` with all below them, and whatever `isDenied` finds below `searched`. */
  deniedPlaces(): { exact: string[]; searched: string[] } {
    const { writable, roots } = this.#settings;
    const searched = this.#denials.flatMap(({ exact, start }) => exact ? [] : start ?? writable ?? roots);
    const exact = this.#denials.flatMap(({ exact }) =>
      exact ? [exact, exact.normalize(), exact.normalize("NFD")] : []
    );
    return { exact: [...new Set(exact)], searched: [...new Set(searched)] };
  }

  /** Globs with which a walk of `folder` can avoid opening denied files. Results still need `isDenied`. */
  deniedGlobsBelow(folder: string): string[] {
    return this.#denials.flatMap((denial) => denial.globBelow(folder) ?? []);
  }

  /** Whether anything below the folder could be denied. */
  mayDenyBelow(folder: string): boolean {
    const fold = (path: string): string => comparable(path).toLowerCase();
    const top = fold(folder);
    return this.#settings.deny.length > 0 ||
      this.#denials.some(({ exact }) => !exact || isWithin(fold(exact), top));
  }

  /** The path as replies show it: relative when it is below the base. */
  show(path: string): string {
    // A leading "~" would come back meaning the home folder.
    return this.resourceAt(path) ?? below(path, this.base)?.replace(/^~(?=\/|$)/, "./~") ?? path;
  }

  #checkDenials(path: string, asGiven: string): void {
    const denial = denialOf(path, this.#denials);
    if (denial) throw this.#refusal(asGiven, denial.reason, "Only the user's settings can change that.");
  }

  #refusal(path: string, reason: string, next: string): ToolError {
    return new ToolError("refused", `${this.show(path)} is blocked by policy: ${reason}.`, next);
  }
}

/** The path in a `file:` URL. Any other URL would only ever make a folder named after its scheme. */
function pathInUrl(given: string): string {
  const [, scheme, host, path] = given.match(/^([a-z][a-z\d+.-]+):(?:\/\/([^/]*)|(?<=^file:))(\/.*)?$/is) ??
    [];
  if (!scheme) return given;
  const isLocal = !host || host.toLowerCase() === "localhost";
  if (scheme.toLowerCase() !== "file" || !path || !(isLocal || IS_WINDOWS)) {
    const next = "Give the path of a file on this machine, or its file:/// URL.";
    throw new ToolError("invalid_arguments", `${shorten(given, 200)} is a URL, not a path.`, next);
  }
  // A "%" that starts no escape stands for itself, as it does in a browser.
  const decoded = path.replace(
    /(%(?!00)[\da-f]{2})+/gi,
    (escapes) => new TextDecoder().decode(Uint8Array.fromHex(escapes.replaceAll("%", ""))),
  );
  if (!IS_WINDOWS) return decoded;
  return isLocal
    ? decoded.replace(/^\/(?=[a-z]:)/i, "")
    : `${host.endsWith(":") ? "" : "//"}${host}${decoded}`;
}

function withLinkTarget(path: string): string[] {
  try {
    return [...new Set([path, Deno.realPathSync(path)])];
  } catch {
    return [path];
  }
}
