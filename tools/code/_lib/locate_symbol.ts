import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { shorten } from "#base/text/strings.ts";
import type { Context } from "../../tool.ts";
import { encodingArgs, relativeOf, sortByPath } from "../../_engines/search/mod.ts";
import {
  candidatesFor,
  type CodeSymbol,
  isTitled,
  lastPart,
  type Source,
  symbolsEndingIn,
  symbolsNamed,
  type Wanted,
  wantedName,
} from "../../_engines/syntax/mod.ts";
import { isSecondary, type SourceFiles } from "./source_files.ts";

export interface Located {
  source: Source;
  symbol: CodeSymbol;
}

const MAX_NAMESAKES = 8;
/** So few are parsed without asking which are likely. */
const FEW_FILES = 12;

/** The definitions that a caller may mean, the likeliest first; at least one. */
export async function locateSymbol(files: SourceFiles, wanted: Wanted, ctx: Context): Promise<Located[]> {
  const name = wantedName(wanted.symbol);
  if (files.isOneFile) {
    const [source] = await files.read(await files.list());
    const [symbols] = await files.symbolsOf([source], true);
    const candidates = candidatesFor(source, symbols, wanted, ctx.view);
    return ranked(candidates.map((symbol) => ({ source, symbol })), name, ctx);
  }
  if (wanted.line !== undefined) throw new ToolError("invalid_arguments", "line needs the path of a file.");
  const word = lastPart(name).match(/^operator\b|[\p{L}\p{N}_$]+/u)?.[0];
  if (!word) {
    throw new ToolError("invalid_arguments", `"${shorten(wanted.symbol, 200)}" is not a symbol's name.`);
  }
  const [named, namesakes]: Located[][] = [[], []];
  const { likely, others } = await filesMentioning(word, files);
  // Parsing costs far more than searching, so files that seem only to use the name wait until it is needed.
  for (const group of [likely, others]) {
    for await (const sources of files.readInBatches(group)) {
      for (const [index, symbols] of (await files.symbolsOf(sources, true)).entries()) {
        const located = (symbol: CodeSymbol): Located => ({ source: sources[index], symbol });
        namesakes.push(...symbolsEndingIn(symbols, lastPart(name)).map(located));
        named.push(...symbolsNamed(symbols, wanted.symbol).map(located));
      }
    }
    const found = named.filter(({ symbol }) => !isTitled(symbol.kind));
    if (found.length > 0) return ranked(found, name, ctx);
  }
  // Tests are often titled with the name of what they test.
  if (named.length > 0) return ranked(named, name, ctx);
  files.warn();
  const where = ctx.view.path(files.selection.folder);
  const similar = namesakes.slice(0, MAX_NAMESAKES).map(({ source, symbol }) =>
    `${symbol.name} (${ctx.view.path(source.path)}:${source.lineAt(symbol.start)})`
  );
  throw new ToolError(
    "not_found",
    `No source file in ${where === "." ? "this folder" : where} defines ${shorten(name, 200)}.`,
    similar.length > 0
      ? `These have the same last part: ${similar.join(", ")}.`
      : advice`Ignored files were left out; name their folder as the path. ${{
        tool: "fs_search_text",
      }} finds any text.`,
  );
}

/** Splits the files that hold the word by whether a line in them could define it. */
async function filesMentioning(
  word: string,
  files: SourceFiles,
): Promise<Record<"likely" | "others", string[]>> {
  const { selection } = files;
  const [encoding, ...more] = selection.encodings(files.spec.encoding);
  const decoding = more.length === 0 && encodingArgs(encoding);
  if (!decoding) return { likely: await files.list(word), others: [] };
  const mayDefine = definitionTest(word);
  const isLikely = new Map<string, boolean>();
  const args = [
    "--null",
    "--word-regexp",
    "--max-columns=400",
    "--max-columns-preview",
    "--fixed-strings",
    `--regexp=${word}`,
    ...decoding,
  ];
  for await (const lines of selection.search(args, "\n")) {
    for (const line of lines) {
      const split = line.indexOf("\0");
      const file = line.slice(0, split);
      if (split > 0 && !isLikely.get(file)) isLikely.set(file, mayDefine(line.slice(split + 1).trim()));
    }
  }
  const groups = { likely: [] as string[], others: [] as string[] };
  for (const [printed, likely] of isLikely) {
    const file = relativeOf(printed);
    if (selection.keeps(file) && selection.matches(file)) groups[likely ? "likely" : "others"].push(file);
  }
  return isLikely.size > FEW_FILES ? groups : { likely: [...groups.likely, ...groups.others], others: [] };
}

/** A test that is false for a trimmed line that plainly only uses the word. */
function definitionTest(word: string): (line: string) => boolean {
  const name = `(?<![\\w$])${RegExp.escape(word)}(?![\\w$])`;
  const introduced = new RegExp(
    `\\b(class|struct|interface|def|fn|function\\*?|func(\\s*\\(.*?\\))?|(fun|val|var|namespace)\\b[^(=:]*?)\\s*${name}|\\.${name}\\s*=[^=]`,
  );
  const isUse = new RegExp(
    `^(import|from|using|use|return|await|throw|if|for|while|assert) |^(//|/\\*|\\* |# (?! *define))|^${name}(\\(.*\\)[;,]|,|\\..*)$`,
  );
  // Nothing but modifiers, types and decorators comes before it.
  const leads = new RegExp(`^(?:@\\w+\\(.*?\\)|[^=("'])*?(?<![.]|new |extends |implements |: )${name}`);
  return (line) => introduced.test(line) || (!isUse.test(line) && leads.test(line));
}

function ranked(found: Located[], name: string, ctx: Context): Located[] {
  const penalty = ({ source, symbol }: Located): number => {
    const isCallable = ["function", "method", "constructor"].includes(symbol.kind);
    const isOnlyDeclared = source.grammar === "python"
      ? source.slice(symbol).endsWith("...")
      : !/[{=]/.test(source.text.slice(symbol.nameSpan.end, symbol.end));
    return (isSecondary(ctx.view.path(source.path)) ? 8 : 0) +
      (symbol.kind === "impl" || (symbol.kind === "constructor" && !name.includes(".")) ? 4 : 0) +
      (isCallable && isOnlyDeclared ? 2 : 0) + (symbol.name === name ? 0 : 1);
  };
  return sortByPath(found, ({ source }) => source.path).map((each) => ({ each, penalty: penalty(each) }))
    .sort((a, b) => a.penalty - b.penalty).map(({ each }) => each);
}
