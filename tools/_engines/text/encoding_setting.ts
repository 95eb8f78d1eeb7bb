import { type Advice, advice } from "#base/advice.ts";
import { below } from "#base/files/location.ts";
import { globMatcher, type Matcher } from "../../../policy/globs.ts";
import type { EncodingRule, Settings } from "../../../policy/settings.ts";

/** What to do about a file that is not valid in the encoding in which it was read. */
export const NAME_THE_ENCODING: Advice = advice`Pass its real encoding, such as ${{
  args: { encoding: "gbk" },
}}, or have the user name it once in .codextools.json: {"encodings": {"*.java": "gbk"}}.`;

const matchers = new WeakMap<EncodingRule, Matcher>();

function applies(rule: EncodingRule, path: string): boolean {
  if (!matchers.has(rule)) matchers.set(rule, globMatcher(rule.glob));
  const relative = below(path, rule.folder);
  return relative !== undefined && matchers.get(rule)!(relative);
}

/**
 * The name of the encoding of the file at an absolute path: the call's `encoding` argument, else the last rule
 * of the `encodings` setting that matches, else "utf-8". `formOf` lets a BOM beat all three.
 */
export function encodingFor(path: string, ctx: { settings: Settings }, named?: string): string {
  return named ?? ctx.settings.encodings.findLast((rule) => applies(rule, path))?.encoding ?? "utf-8";
}
