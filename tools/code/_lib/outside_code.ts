import { ToolError } from "#base/errors.ts";
import { frameworkOf, type Spot } from "../../_engines/lsp/mod.ts";
import { type Grammar, grammarOf, kinds, readSource, scan, type Source } from "../../_engines/syntax/mod.ts";
import type { Context } from "../../tool.ts";

const JAVASCRIPT =
  "identifier property_identifier private_property_identifier shorthand_property_identifier " +
  "shorthand_property_identifier_pattern";
const C = "identifier field_identifier type_identifier preproc_arg";

/** The kinds of node that a name in code can be. */
const NAMES: Partial<Record<Grammar, string>> = {
  typescript: `${JAVASCRIPT} type_identifier`,
  tsx: `${JAVASCRIPT} type_identifier`,
  javascript: JAVASCRIPT,
  python: "identifier",
  java: "identifier type_identifier",
  kotlin: "simple_identifier type_identifier interpolated_identifier",
  go: "identifier field_identifier type_identifier package_identifier",
  rust: "identifier field_identifier type_identifier shorthand_field_identifier",
  c: C,
  cpp: `${C} namespace_identifier`,
};

/** The occurrences of a name that the parser shows to lie in strings and comments. It cannot for a template. */
export async function outsideCode(name: string, spots: Spot[], ctx: Context): Promise<Set<Spot>> {
  const byFile = Map.groupBy(spots, ({ source }) => source.path);
  const sources: Source[] = [];
  for (const path of byFile.keys()) {
    if (frameworkOf(path) || !NAMES[grammarOf(path)!]) continue;
    // A file that cannot be parsed, such as a minified one, proves nothing.
    await readSource(path, path).then((source) => sources.push(source), () => {});
  }
  const regex = name.replaceAll("$", "\\$");
  const matches = await scan(sources, (grammar) => [{ ...kinds(NAMES[grammar]!), regex }], ctx.signal)
    .catch((error) => error instanceof ToolError && !ctx.signal.aborted ? [] : Promise.reject(error));
  return new Set(
    matches.flatMap((inFile, index) =>
      byFile.get(sources[index].path)!.filter(({ source, offset }) => {
        const { line, column } = source.placeOf(offset);
        const at = sources[index].offsetAt(line - 1, column - 1);
        return !inFile.some(({ start, end }) => start <= at && at < end);
      })
    ),
  );
}
