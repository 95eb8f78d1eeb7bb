import { join } from "node:path";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { astGrep } from "./ast_grep.ts";
import { type Grammar, usualEnding } from "./languages.ts";
import type { Source, Span } from "./source.ts";

/** ast-grep passes over some files above 3 MB in silence, unless they come on stdin. */
const MAX_CHARS_BY_PATH = 900_000;
/** Up to this many texts that are not on disk each get a run of their own. More are written out for one run. */
const MAX_RUNS_ON_STDIN = 3;

/** The paths that fit on one command line beside the rules. */
const MAX_PATH_CHARS = IS_WINDOWS ? 16_000 : 120_000;

/** `scan` finds nothing on the line after a comment that holds this. */
const SUPPRESSION = "ast-grep-ignore";
const DISARMED = "x".repeat(SUPPRESSION.length);

/** A rule object, as https://ast-grep.github.io/reference/rule.html describes it. */
export type Rule = Record<string, unknown>;

export interface Match extends Span {
  /** The index of the rule that found it. */
  rule: number;
  /** By the name of the metavariable. One that matched no node is absent. */
  captures: Record<string, Span | undefined>;
}

interface PrintedNode {
  range: Record<"start" | "end", { line: number; column: number }>;
}

interface PrintedMatch extends PrintedNode {
  file: string;
  ruleId?: string;
  metaVariables?: { single: Record<string, PrintedNode>; multi: Record<string, PrintedNode[]> };
}

/** What the rules find in each source: in the order of the text, and outer matches first. */
export async function scan(
  sources: Source[],
  rulesFor: (grammar: Grammar) => Rule[],
  signal: AbortSignal,
): Promise<Match[][]> {
  const matches = new Map(sources.map(({ forParser }): [Source, Match[]] => [forParser, []]));
  for (const [language, group] of Map.groupBy(matches.keys(), ({ grammar }) => grammar)) {
    const rules = rulesFor(language);
    if (rules.length === 0) continue;
    const command = commandFor(language, rules);
    const textOf = ({ text }: Source): string =>
      command[0] === "scan" ? text.replaceAll(SUPPRESSION, DISARMED) : text;
    for (const { paths, alone } of inputsOf(group, textOf)) {
      await astGrep({
        args: [...command, "--json=stream", ...alone ? ["--stdin"] : ["--", ...paths.keys()]],
        stdin: alone && textOf(alone),
        signal,
        // `run` exits with 1 when nothing matches.
        accepts: (code, stderr) => command[0] === "run" && code === 1 && /^(Warning|$)/.test(stderr.trim()),
        onLine(line) {
          const printed: PrintedMatch = JSON.parse(line);
          const source = alone ?? paths.get(printed.file)!;
          const sawBom = !alone && printed.file === source.path && source.onDisk!.hasBom;
          matches.get(source)!.push(matchOf(printed, source, sawBom));
        },
      });
    }
  }
  return sources.map(({ forParser }) =>
    matches.get(forParser)!.sort((a, b) => a.start - b.start || b.end - a.end || a.rule - b.rule)
  );
}

/** `run` takes only one pattern, but needs a fifth less time than `scan`. */
function commandFor(language: Grammar, rules: Rule[]): string[] {
  const { context, selector } = (rules[0].pattern ?? {}) as Record<string, string | undefined>;
  if (rules.length === 1 && context) {
    return ["run", `--lang=${language}`, `--pattern=${context}`, `--selector=${selector}`];
  }
  // Without `labels`, each match would be printed twice.
  const documents = rules.map((rule, index) =>
    JSON.stringify({ id: `r${index}`, language, rule, labels: {} })
  );
  return ["scan", `--inline-rules=${documents.join("\n---\n")}`];
}

/** What one run reads: files by their paths, or one text on stdin. */
interface Input {
  paths: Map<string, Source>;
  alone?: Source;
}

/** The runs for some sources of one grammar. Temporary files last until the loop over them ends. */
function* inputsOf(sources: Source[], textOf: (source: Source) => string): Generator<Input> {
  const small = sources.length > 1 ? sources.filter(({ text }) => text.length <= MAX_CHARS_BY_PATH) : [];
  const pathOf = new Map(
    small.filter(({ onDisk, text }) => onDisk && !text.includes(SUPPRESSION)).map((
      each,
    ) => [each, each.path]),
  );
  const unwritten = small.filter((source) => !pathOf.has(source));
  const folder = unwritten.length > MAX_RUNS_ON_STDIN ? scratchFolder() : undefined;
  try {
    for (const [index, source] of folder ? unwritten.entries() : []) {
      pathOf.set(source, join(folder!, `${index}.${usualEnding(source.grammar)}`));
      Deno.writeTextFileSync(pathOf.get(source)!, textOf(source));
    }
    let [paths, room] = [new Map<string, Source>(), MAX_PATH_CHARS];
    for (const source of sources) {
      const path = pathOf.get(source);
      if (path === undefined) yield { paths, alone: source };
      else paths.set(path, source);
      if (path === undefined || (room -= path.length + 3) > 0) continue;
      yield { paths };
      [paths, room] = [new Map(), MAX_PATH_CHARS];
    }
    if (paths.size > 0) yield { paths };
  } finally {
    if (folder) Deno.removeSync(folder, { recursive: true });
  }
}

/** Only its owner can read it. Undefined where nothing may be written, as in a read-only sandbox. */
function scratchFolder(): string | undefined {
  try {
    return Deno.makeTempDirSync({ prefix: "codextools-parse-" });
  } catch {
    return undefined;
  }
}

function matchOf(printed: PrintedMatch, source: Source, sawBom: boolean): Match {
  const offsetOf = ({ line, column }: PrintedNode["range"]["start"]): number =>
    source.offsetAt(line, sawBom && line === 0 ? Math.max(0, column - 1) : column);
  const spanOf = (first: PrintedNode, last = first): Span => ({
    start: offsetOf(first.range.start),
    end: offsetOf(last.range.end),
  });
  const { single = {}, multi = {} } = printed.metaVariables ?? {};
  const captures: Match["captures"] = {};
  for (const name in single) captures[name] = spanOf(single[name]);
  for (const name in multi) {
    // ast-grep lists the nodes that `has` and `inside` looked at under this name.
    if (name !== "secondary" && multi[name].length > 0) {
      captures[name] = spanOf(multi[name][0], multi[name].at(-1));
    }
  }
  return { ...spanOf(printed), rule: Number(printed.ruleId?.slice(1) ?? 0), captures };
}
