import { ToolError } from "#base/errors.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { astGrep } from "./ast_grep.ts";
import type { Grammar } from "./languages.ts";
import type { Source, Span } from "./source.ts";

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
  const matches = new Map(sources.map((source): [Source, Match[]] => [source, []]));
  for (const [language, group] of Map.groupBy(sources, ({ grammar }) => grammar)) {
    const rules = rulesFor(language);
    if (rules.length === 0) continue;
    const command = commandFor(language, rules);
    for (const batch of batchesOf(group)) {
      const byPath = new Map(batch.map((source) => [source.path, source]));
      const onStdin = batch.length === 1;
      const input = onStdin ? ["--stdin"] : ["--", ...byPath.keys()];
      const { code, stderr } = await astGrep({
        args: [...command, "--json=stream", ...input],
        stdin: onStdin
          ? batch[0].text.replaceAll(SUPPRESSION, command[0] === "scan" ? DISARMED : SUPPRESSION)
          : undefined,
        signal,
        onLine(line) {
          const printed: PrintedMatch = JSON.parse(line);
          const source = onStdin ? batch[0] : byPath.get(printed.file)!;
          matches.get(source)!.push(matchOf(printed, source, !onStdin && source.onDisk!.hasBom));
        },
      });
      // `run` exits with 1 when nothing matches.
      if (code > 1 || (code === 1 && stderr.startsWith("Error"))) {
        throw new ToolError("failed", `ast-grep ended with code ${code}. ${causeIn(stderr)}`);
      }
    }
  }
  return sources.map((source) =>
    matches.get(source)!.sort((a, b) => a.start - b.start || b.end - a.end || a.rule - b.rule)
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

/** Files that ast-grep can read go together, by path. Each of the others goes alone, on stdin. */
function batchesOf(sources: Source[]): Source[][] {
  const batches: Source[][] = [];
  let open: Source[] = [];
  let room = 0;
  for (const source of sources) {
    if (!source.onDisk || source.text.includes(SUPPRESSION)) {
      batches.push([source]);
      continue;
    }
    if ((room -= source.path.length + 3) < 0) {
      batches.push(open = []);
      room = MAX_PATH_CHARS;
    }
    open.push(source);
  }
  return batches;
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

/** The innermost cause in one of ast-grep's error reports. */
function causeIn(stderr: string): string {
  return stderr.split("╰▻").at(-1)!.trim().slice(0, 500);
}
