import { dirname, join } from "node:path";
import { toToolError } from "#base/errors.ts";
import { lstat } from "#base/files/entries.ts";
import { realLocation } from "#base/files/location.ts";
import { once } from "#base/async/once.ts";
import type { Context } from "../../tools/tool.ts";
import type { RulesFile } from "./choose_file.ts";

const chooser = once(() => import("./choose_file.ts"));
const writer = once(() => import("./sync.ts"));
const git = once(() => import("../../tools/_engines/git/mod.ts"));

/** While one of these is in git's folder, a changed file would stop git or end up in the wrong commit. */
const GIT_UNDER_WAY = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];

/**
 * Ensures the rules block once in each workspace of an MCP connection. After that the file is left alone, as
 * writing it again after a `git stash` or a checkout would get in git's way.
 */
export class RulesKeeper {
  readonly #ensured = new Set<string>();
  #syncing: Promise<void> | undefined;

  constructor(private readonly clientHints: string[]) {}

  /** Call it before a tool runs. A failure is a warning. */
  ensure(ctx: Context): Promise<void> | undefined {
    // An undo may be about to bring the rules file back.
    if (!this.#isDue(ctx) || ctx.toolName === "fs_undo") return;
    return this.#syncing ??= this.#sync(ctx).finally(() => this.#syncing = undefined);
  }

  /** Counts a block that is already current as ensured, before the client's own shell can move it. It only reads. */
  async notice(ctx: Context): Promise<void> {
    if (!this.#isDue(ctx)) return;
    const file = await this.#fileIn(ctx);
    const { state } = await (await writer()).checkRules(file);
    if (state === "current" && !file.hidingFile) this.#ensured.add(ctx.settings.workspace);
  }

  #isDue({ settings: { rules, maxLevel, workspace, home } }: Context): boolean {
    if (!rules || maxLevel === "L1" || this.#ensured.has(workspace)) return false;
    // A rules file there would count for every project below it.
    return workspace !== dirname(workspace) && workspace !== realLocation(home);
  }

  async #fileIn({ settings, env }: Context): Promise<RulesFile> {
    const { chooseRulesFile, rulesReaderFor } = await chooser();
    return await chooseRulesFile(rulesReaderFor(this.clientHints, env), settings.workspace, env);
  }

  async #sync(ctx: Context): Promise<void> {
    const { workspace } = ctx.settings;
    let name = "The rules file";
    try {
      const repository = (await git()).repositoryOf(workspace);
      if (repository && GIT_UNDER_WAY.some((each) => lstat(join(repository.gitFolder, each)))) return;
      const file = await this.#fileIn(ctx);
      name = ctx.view.path(file.path);
      const { state, removed } = await (await writer()).syncRules(file, ctx);
      if (removed) ctx.warn(`codextools removed its ${ctx.view.path(removed)}, which hid the user's rules.`);
      if (state === "missing" || state === "outdated") {
        ctx.warn(
          `codextools ${state === "missing" ? "added its rules block to" : "updated its rules block in"} ` +
            `${name}. The user can turn this off with the server's --no-rules flag.`,
        );
        if (file.obstacle) ctx.warn(`${file.obstacle.cause} ${file.obstacle.cure}`);
      }
    } catch (error) {
      if (ctx.signal.aborted) return;
      ctx.warn(`${name} could not be updated: ${toToolError(error).message}`);
    }
    this.#ensured.add(workspace);
  }
}
