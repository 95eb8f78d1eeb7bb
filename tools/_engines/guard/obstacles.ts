// Sorts a command's targets into those that a record can bring back, and those that only a person can allow.
import { dirname, join } from "node:path";
import { Pacer } from "#base/async/waiting.ts";
import { isWithin, realLocation } from "#base/files/location.ts";
import { temporaryFolder } from "#base/files/places.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import type { Context } from "../../tool.ts";
import { coverageOf } from "../history/mod.ts";
import { KEPT_IN_CACHES, packageCaches } from "../process/mod.ts";
import { chooseBelow, entriesOf, lookAt } from "./disk.ts";
import type { Target } from "./targets.ts";

/** Why the loss of a path could not be undone. */
export interface Obstacle {
  kind: "home" | "above" | "state" | "denied" | "too_large" | "unrecorded";
  path: string;
  effect: Target["effect"];
}

/** Those of macOS and Windows, in the home folder. */
const SYSTEM_CACHES = ["Library/Caches", "Library/Developer/Xcode/DerivedData"]
  .concat(["npm-cache", "pip", "pnpm", "Yarn/Cache"].map((name) => `AppData/Local/${name}`));

/** Adds what can be recorded to `ctx.endangered`, and gives the obstacles of the rest. */
export async function obstaclesTo(
  targets: Target[],
  ctx: Context,
  isUnrecorded: boolean,
): Promise<Obstacle[]> {
  const survey = new Survey(ctx, isUnrecorded);
  for (const target of targets) await survey.add(target);
  return [...survey.emptiedFolders(), ...survey.obstacles];
}

/** Whether the entry exists, and is neither a cache nor in the temp folder. */
export function isWorthKeeping(path: string, ctx: Context): Promise<boolean> {
  return new Survey(ctx, true).isWorthKeeping(path);
}

class Survey {
  readonly obstacles: Obstacle[] = [];
  readonly #deleted = new Set<string>();
  readonly #pacer: Pacer;
  readonly #home: string;
  readonly #caches: string[];
  readonly #temporary: string[];

  constructor(private readonly ctx: Context, private readonly isUnrecorded: boolean) {
    const { settings, env, signal } = ctx;
    this.#pacer = new Pacer(signal);
    this.#home = realLocation(settings.home);
    // GOPATH also holds people's own source.
    this.#caches = [
      ...packageCaches({ ...env, GOPATH: undefined }, this.#home),
      ...SYSTEM_CACHES.map((folder) => join(this.#home, folder)),
    ];
    this.#temporary = [temporaryFolder(env), ...IS_WINDOWS ? [] : ["/tmp", "/var/tmp"]].map((folder) =>
      realLocation(folder)
    );
  }

  async add({ path, effect, mayLose, narrow, movedTo }: Target): Promise<void> {
    if (this.#pacer.isOver) await this.#pacer.pass();
    const kind = this.#placeOf(path, effect);
    if (mayLose && this.isUnrecorded && !narrow && await this.isWorthKeeping(path)) {
      return void this.obstacles.push({ kind: "unrecorded", path, effect });
    }
    // The project is in every record, and to find out whether it fits would take a walk.
    if (effect === "maybe" && !narrow && isWithin(this.ctx.settings.workspace, path)) return;
    if (narrow) {
      // Finding the paths takes a walk or a run of git, which is needless where all of them are safe.
      const mayBeSafe = !kind && !this.isUnrecorded && this.ctx.settings.deny.length === 0 &&
        this.#isInProject(path);
      if (mayBeSafe && /covered|cache/.test(await this.#coverageOf(path, effect))) return;
      const some = await narrow();
      for (const each of some ?? []) if (lookAt(each)) await this.add({ path: each, effect, mayLose });
      if (some) return;
    }
    if (effect === "delete") this.#deleted.add(path);
    const found = kind ?? await this.#record(path, effect);
    if (found && effect !== "maybe") this.obstacles.push({ kind: found, path, effect });
    // An undo removes the new name, so that is recorded only if the old one can be brought back.
    // In the temp folder, that name may belong to another file by then.
    if (movedTo && this.ctx.endangered.at(-1) === path && !this.#liesIn(this.#temporary, movedTo)) {
      await this.add({ path: movedTo, effect: "maybe" });
    }
  }

  async isWorthKeeping(path: string): Promise<boolean> {
    if (!lookAt(path) || this.#liesIn(this.#temporary, path) || this.#isCache(path)) return false;
    return await this.#coverageOf(path, "delete") !== "cache";
  }

  /** `rm -rf ~/*` names only what is in the home folder, but means the same as deleting it. */
  emptiedFolders(): Obstacle[] {
    const folders = new Set(this.#deleted.values().map((path) => dirname(path)));
    return [...folders].flatMap((path): Obstacle[] => {
      const kind = this.#placeOf(path, "delete");
      const names = kind
        ? entriesOf(path).map(({ name }) => name).filter((name) => !name.startsWith("."))
        : [];
      const isEmptied = names.length > 1 && names.every((name) => this.#deleted.has(join(path, name)));
      return kind && isEmptied ? [{ kind, path, effect: "delete" }] : [];
    });
  }

  #placeOf(path: string, effect: Target["effect"]): Obstacle["kind"] | undefined {
    const { workspace, stateDir } = this.ctx.settings;
    if (isWithin(this.#home, path)) return "home";
    if (isWithin(stateDir, path) || isWithin(path, stateDir)) return "state";
    // Git overwrites from the top of the repository, which is recorded though it may lie above the workspace.
    return effect !== "overwrite" && isWithin(dirname(workspace), path) ? "above" : undefined;
  }

  /** Has the path recorded if it can be. Otherwise it says why not, if that is a loss to ask about. */
  async #record(path: string, effect: Target["effect"]): Promise<Obstacle["kind"] | undefined> {
    const { paths } = this.ctx;
    const matters = (effect === "delete" || effect === "overwrite") && !this.#liesIn(this.#temporary, path);
    if (paths.isDenied(path)) return matters ? "denied" : undefined;
    if (this.#isCache(path)) return undefined;
    const coverage = lookAt(path)?.isBlockDevice ? "too_large" : await this.#coverageOf(path, effect);
    if (!matters || coverage === "cache") return undefined;
    if (coverage === "too_large") return coverage;
    const denied = paths.mayDenyBelow(path) && await chooseBelow(
      path,
      (each, { name }) =>
        paths.isDenied(each) ? "take" : name === "node_modules" || name === ".git" ? "skip" : "enter",
    );
    if (denied && denied.length > 0) {
      this.obstacles.push({ kind: "denied", path: denied[0], effect: "delete" });
    }
    return this.isUnrecorded ? "unrecorded" : undefined;
  }

  /** It also names the path to the history, so that the budget never leaves it out. */
  async #coverageOf(path: string, effect: Target["effect"]): Promise<string> {
    const isInPlace = (effect === "overwrite" || effect === "maybe") && lookAt(path)?.isFile;
    // A history that fails is no reason to ask. Making the record will report it.
    const coverage = await coverageOf(this.ctx, path, isInPlace ? { overwrites: true } : {})
      .catch(() => "recordable");
    if (coverage === "covered" || coverage === "recordable") this.ctx.endangered.push(path);
    return coverage;
  }

  #isCache(path: string): boolean {
    const kept = KEPT_IN_CACHES.map((name) => join(this.#home, name));
    return this.#liesIn(this.#caches, path) &&
      !kept.some((each) => isWithin(each, path) || isWithin(path, each));
  }

  #isInProject(path: string): boolean {
    return isWithin(path, this.ctx.settings.workspace) || isWithin(this.ctx.settings.workspace, path);
  }

  /** A home folder or a workspace that was put into a temp folder or a cache is still not disposable. */
  #liesIn(folders: string[], path: string): boolean {
    const kept = [this.#home, ...this.ctx.settings.roots].filter((each) => isWithin(path, each));
    return folders.some((folder) => isWithin(path, folder) && !kept.some((each) => isWithin(each, folder)));
  }
}
