import { dirname } from "node:path";
import { toToolError } from "#base/errors.ts";
import { realLocation } from "#base/files/location.ts";
import { once } from "#base/async/once.ts";
import type { Context } from "../../tools/tool.ts";

const chooser = once(() => import("./choose_file.ts"));
const writer = once(() => import("./sync.ts"));

/** Keeps one MCP connection's rules file current, at the cost of one `stat` a call. */
export class RulesKeeper {
  #checked: { workspace: string; path: string; stamp: string } | undefined;
  #syncing: Promise<void> | undefined;
  readonly #announced = new Set<string>();

  constructor(private readonly clientHints: string[]) {}

  /** A failure is a warning, given once until the file changes. */
  ensure(ctx: Context): Promise<void> | undefined {
    const { rules, maxLevel, workspace, home } = ctx.settings;
    if (!rules || maxLevel === "L1") return;
    if (this.#checked?.workspace === workspace && this.#checked.stamp === stampOf(this.#checked.path)) return;
    // A rules file there would count for every project below it.
    if (workspace === dirname(workspace) || workspace === realLocation(home)) return;
    return this.#syncing ??= this.#sync(ctx).finally(() => this.#syncing = undefined);
  }

  async #sync(ctx: Context): Promise<void> {
    const { workspace } = ctx.settings;
    const [{ chooseRulesFile, rulesReaderFor }, { syncRules }] = await Promise.all([chooser(), writer()]);
    let path = workspace;
    try {
      const file = await chooseRulesFile(rulesReaderFor(this.clientHints, ctx.env), workspace, ctx.env);
      path = file.path;
      const { state, removed } = await syncRules(file, ctx);
      if (removed) ctx.warn(`codextools removed its ${ctx.view.path(removed)}, which hid the user's rules.`);
      if ((state === "missing" || state === "outdated") && !this.#announced.has(path)) {
        this.#announced.add(path);
        ctx.warn(
          `codextools ${state === "missing" ? "added its rules block to" : "updated its rules block in"} ` +
            `${ctx.view.path(path)}. The user can turn this off with the server's --no-rules flag.`,
        );
        if (file.obstacle) ctx.warn(`${file.obstacle.cause} ${file.obstacle.cure}`);
      }
    } catch (error) {
      if (ctx.signal.aborted) return;
      const name = path === workspace ? "The rules file" : ctx.view.path(path);
      ctx.warn(`${name} could not be updated: ${toToolError(error).message}`);
    }
    this.#checked = { workspace, path, stamp: stampOf(path) };
  }
}

function stampOf(path: string): string {
  try {
    const { ino, size, mtime } = Deno.statSync(path);
    return `${ino} ${size} ${mtime?.getTime()}`;
  } catch {
    return "unreadable";
  }
}
