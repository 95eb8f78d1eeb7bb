import { relative } from "node:path";
import { slashed } from "#base/files/location.ts";
import { Pacer } from "#base/async/waiting.ts";
import type { Context } from "../../tool.ts";
import { bytesOf, type Plan } from "../../_engines/transaction/mod.ts";
import { repositoryOf } from "../../_engines/git/mod.ts";
import { gitPatchOf } from "../../_engines/text/mod.ts";

/** The edits of a plan that is not yet committed, as a patch. Like git, it names files from the repository's top. */
export async function patchOfEdits(plan: Plan, ctx: Context): Promise<string> {
  const top = repositoryOf(ctx.paths.base)?.top ?? ctx.paths.base;
  const pacer = new Pacer(ctx.signal);
  let patch = "";
  for (const { step, content } of plan.steps) {
    if (pacer.isOver) await pacer.pass();
    const side = { name: slashed(relative(top, step.path)), mode: 0o644 };
    const [before, after] = [Deno.readFileSync(step.path), await bytesOf(content!)];
    const lines = gitPatchOf({ ...side, bytes: before }, { ...side, bytes: after }, true);
    if (lines.length > 0) patch += `${lines.join("\n")}\n`;
  }
  return patch;
}
