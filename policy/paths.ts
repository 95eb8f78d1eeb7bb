import { basename, isAbsolute, join, parse, resolve } from "node:path";
import { ToolError } from "#base/errors.ts";
import { escapeGlob, slashedGlob, subtreeMatcher, tidyGlob } from "./globs.ts";
import { below, entryLocation, isWithin, realLocation } from "#base/files/location.ts";
import { absolutePath, CREDENTIAL_STORES, WORKSPACE_SETTINGS_FILE } from "#base/files/places.ts";
import { requirePlainNames } from "./names.ts";
import type { Settings } from "./settings.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { shorten } from "#base/text/strings.ts";

/** `read` and `write` follow links. `entry` moves or removes the name itself, so it does not. */
export type Access = "read" | "write" | "entry";

interface Denial {
  reason: string;
  /** `path` is in NFC, so that a rule holds for both ways of storing an accent. */
  matches(path: string): boolean;
  /** The one entry that is denied, with all below it. */
  exact?: string;
  /** The folder below which a glob is matched. With neither, the rule holds anywhere. */
  start?: string;
  /** The rule as a glob relative to `folder`, if it can be put that way. */
  globBelow(folder: string): string | undefined;
}

/** A capability resource. Clients that cannot read resources pass its URI as a path. */
const RESOURCE_URI = /^codextools:\/\/([\w/-]+)$/;

/** Decides which paths a call may touch, and how paths are shown. */
export class PathPolicy {
  readonly #settings: Settings;
  readonly #home: string;
  readonly #denials: Denial[];
  readonly #settingsFiles: string[];

  /** `base` is the folder that relative paths start from. */
  constructor(settings: Settings, readonly base: string) {
    this.#settings = settings;
    const home = this.#home = realLocation(settings.home);
    const stores = settings.denyCredentials ? CREDENTIAL_STORES.map((store) => join(home, store)) : [];
    this.#denials = [
      folderDenial(settings.stateDir, "it is in the codextools state folder"),
      ...stores.flatMap(withLinkTarget).map((store) => folderDenial(store, "it is a credential store")),
      ...settings.deny.flatMap((glob) => globDenials(glob, settings.roots, home)),
    ];
    const workspaceFiles = settings.roots.map((root) => join(root, WORKSPACE_SETTINGS_FILE));
    this.#settingsFiles = [entryLocation(settings.configFile), ...workspaceFiles].flatMap(withLinkTarget);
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
    this.check(path, access);
    return path;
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
    if (access === "entry" && [...roots, this.#home].some((kept) => isWithin(kept, real))) {
      throw this.#refusal(
        asGiven,
        "it is or holds the workspace or the home folder",
        "Name what is inside it.",
      );
    }
    const guarded = access === "entry" ? [...this.#settingsFiles, stateDir] : this.#settingsFiles;
    const reaches = (file: string): boolean =>
      isWithin(real, file) || (access === "entry" && isWithin(file, real));
    if (basename(real).toLowerCase() === WORKSPACE_SETTINGS_FILE || guarded.some(reaches)) {
      throw this.#refusal(
        asGiven,
        "no tool may change the settings or state of codextools",
        "Ask the user to.",
      );
    }
  }

  /** Whether walks must leave this path out. */
  isDenied(path: string): boolean {
    return this.#denialOf(path) !== undefined;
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
    return this.#settings.deny.length > 0 || this.deniedGlobsBelow(folder).length > 0;
  }

  /** The path as replies show it: relative when it is below the base. */
  show(path: string): string {
    // A leading "~" would come back meaning the home folder.
    return this.resourceAt(path) ?? below(path, this.base)?.replace(/^~(?=\/|$)/, "./~") ?? path;
  }

  #denialOf(path: string): Denial | undefined {
    const composed = path.normalize();
    return this.#denials.find((each) => each.matches(composed));
  }

  #checkDenials(path: string, asGiven: string): void {
    const denial = this.#denialOf(path);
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

function folderDenial(denied: string, reason: string): Denial {
  const composed = denied.normalize();
  return {
    reason,
    exact: denied,
    matches: (path) => isWithin(path, composed),
    globBelow: (folder) => isWithin(denied, folder) ? `/${escapeGlob(below(denied, folder)!)}` : undefined,
  };
}

/** A bare name is denied anywhere; any other glob starts at `~`, the root or each workspace folder. */
function globDenials(glob: string, roots: string[], home: string): Denial[] {
  const reason = `it matches the deny rule "${glob}"`;
  const tidy = tidyGlob(glob);
  if (!tidy.includes("/") || tidy.startsWith("**/")) {
    const matches = subtreeMatcher(tidy);
    const tops = roots.map((root) => root.normalize());
    // The workspace's own parents are not judged: "--deny build" must not shut a project kept in ~/build.
    const judged = (path: string): string =>
      below(path, tops.find((top) => isWithin(path, top)) ?? parse(path).root) ?? "";
    return [{ reason, matches: (path) => matches(judged(path)), globBelow: () => tidy }];
  }
  const segments = slashedGlob(glob).split("/");
  const wild = segments.findIndex((segment) => /[*?[{]/.test(segment));
  const fixed = (wild < 0 ? segments : segments.slice(0, wild)).join("/") || (isAbsolute(glob) ? "/" : ".");
  const starts = roots.map((root) => absolutePath(fixed, root, home));
  // "/secrets" may be meant as in .gitignore, from the top of the workspace.
  if (glob.startsWith("/")) starts.push(...roots.map((root) => resolve(root, `.${fixed}`)));
  return [...new Set(starts.flatMap((start) => [start, realLocation(start), entryLocation(start)]))].map(
    (start) => {
      if (wild < 0) return folderDenial(start, reason);
      const rest = segments.slice(wild).join("/");
      const matches = subtreeMatcher(`/${rest}`);
      const top = start.normalize();
      return {
        reason,
        start,
        matches: (path) => path !== top && matches(below(path, top) ?? ""),
        globBelow(folder) {
          const prefix = below(start, folder);
          return prefix && (prefix === "." ? `/${rest}` : `/${escapeGlob(prefix)}/${rest}`);
        },
      };
    },
  );
}
