// Prints how many of the definitions in some projects our outlines have. docs/contributing/syntax.md has the method.
import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { describeFault } from "../tools/_engines/syntax/faults.ts";
import { type Grammar, grammarOf, isComponent } from "../tools/_engines/syntax/languages.ts";
import { plainName } from "../tools/_engines/syntax/names.ts";
import { readSource, type Source } from "../tools/_engines/syntax/source.ts";
import { type CodeSymbol, symbolsOf } from "../tools/_engines/syntax/symbols.ts";
import {
  ctagsDefinitions,
  pythonDefinitions,
  type Reference,
  typescriptDefinitions,
} from "./outline/references.ts";

function referencesOf(grammar: Grammar, files: string[]): [parser: string, Reference[]] {
  if (grammar === "python") return ["Python's ast", pythonDefinitions(files)];
  if (["typescript", "tsx", "javascript"].includes(grammar)) {
    return ["TypeScript", typescriptDefinitions(files)];
  }
  return ["Universal Ctags", ctagsDefinitions(files)];
}

function agrees(source: Source, symbol: CodeSymbol, { name, line, end_line }: Reference): boolean {
  const [first, last] = [source.lineAt(symbol.start), source.lineAt(symbol.end)];
  if (end_line !== undefined) return symbol.name === name && first === line && last === end_line;
  return `.${symbol.name}`.endsWith(`.${plainName(name)}`) && first <= line && line <= last;
}

const { values, positionals } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: { misses: { type: "boolean" } },
});
console.log(
  "| Folder | Language | Files | Judged by | Its definitions | Found | Said not to parse |\n|---|---|--:|---|--:|--:|--:|",
);
for (const folder of positionals) {
  const root = resolve(Deno.env.get("INIT_CWD") ?? ".", folder);
  const files = readdirSync(root, { recursive: true, encoding: "utf8" })
    .filter((name) =>
      grammarOf(name) && !isComponent(name) && !/(site-packages|node_modules)[\\/]/.test(name)
    ).map((name) => join(root, name));
  for (const [grammar, paths] of Map.groupBy(files, (path) => grammarOf(path)!)) {
    const read = await Promise.all(paths.map((path) => readSource(path, path).catch(() => undefined)));
    const sources = read.filter((source) => source !== undefined).filter((source) => !source.isMinified);
    const symbols = await symbolsOf(sources, { signal: new AbortController().signal });
    const indexes = new Map(sources.map(({ path }, index) => [path, index]));
    const [parser, references] = referencesOf(grammar, [...indexes.keys()]);
    if (references.length === 0) continue;
    const missed = references.filter((reference) => {
      const index = indexes.get(reference.path)!;
      return !symbols[index].some((symbol) => agrees(sources[index], symbol, reference));
    });
    const faulty = sources.filter(({ fault }) => fault);
    const share = (100 - 100 * missed.length / references.length).toFixed(2);
    console.log(
      `| ${
        [folder, grammar, sources.length, parser, references.length, `${share}%`, faulty.length].join(" | ")
      } |`,
    );
    if (values.misses) faulty.forEach((source) => console.error(describeFault(source, source.path)));
    if (values.misses) missed.forEach(({ path, line, name }) => console.error(`${path}:${line} ${name}`));
  }
}
