// Whether git ignores a path, now or before some changes. They may have emptied or deleted the very rule.
import { basename } from "node:path";
import type { Context } from "../../tool.ts";
import { IgnoreRules } from "../git/mod.ts";
import { bytesOf } from "../transaction/mod.ts";
import type { ChangeBody } from "./change.ts";
import type { ChangedFile } from "./diff/files.ts";

export type IgnoreTest = (path: string, isFolder: boolean) => boolean;

/** `bodies` are oldest first, and `from` is the project's folder. */
export async function ignoredNowOrBefore(
  bodies: ChangeBody[],
  from: string | undefined,
  { env }: Context,
): Promise<IgnoreTest> {
  const earlierTexts = new Map<string, string>();
  for (const step of bodies.flatMap(({ steps }) => steps).reverse()) {
    const content = step.op === "put" && basename(step.path) === ".gitignore"
      ? await step.oldContent()
      : undefined;
    if (content) earlierTexts.set(step.path, new TextDecoder().decode(await bytesOf(content)));
  }
  const rules = [{ from }, ...earlierTexts.size > 0 ? [{ from, texts: earlierTexts }] : []]
    .map((options) => new IgnoreRules(env, options));
  return (path, isFolder) => rules.some((each) => each.isIgnored(path, isFolder));
}

/** Ignored files are where passwords live, so their content is shown only when it is asked for by name. */
export function isPrivate({ before, after }: ChangedFile, rules: { isIgnored: IgnoreTest }): boolean {
  return [before, after].some((side) => side && rules.isIgnored(side.path, false));
}
