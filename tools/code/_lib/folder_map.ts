import { basename } from "node:path";
import { counted } from "#base/text/strings.ts";
import type { Context } from "../../tool.ts";
import { sortByPath } from "../../_engines/search/mod.ts";
import { type CodeSymbol, LANGUAGE_LIST } from "../../_engines/syntax/mod.ts";
import { entryOf, isData, lineRange, type Outline, type OutlineEntry } from "./outline_entry.ts";
import { isSecondary, isTest, type SourceFiles } from "./source_files.ts";

/** About what a path and a few symbols cost. No more files are parsed than can be shown so. */
const BYTES_PER_FILE = { text: 130, json: 600 };
const MAX_FOLDERS_NAMED = 12;

interface MappedSymbol {
  entry: OutlineEntry;
  label: string;
  /** Lower ones are kept longer. */
  rank: number;
  members: MappedSymbol[];
}

interface MappedFile {
  shown: string;
  /** In the order of their rank. */
  symbols: MappedSymbol[];
}

/** What of each file is shown. */
interface Detail {
  withMembers: boolean;
  symbolsPerFile: number;
}

/** The symbols of a folder's files, in as much detail as fits one reply. Unless `full`, tests are only counted. */
export async function folderMap(
  files: SourceFiles,
  all: string[],
  full: boolean,
  ctx: Context,
): Promise<Outline> {
  const { format } = ctx.settings;
  if (all.length === 0) {
    return {
      symbols: [],
      lines: [],
      remarks: [`No file here is in ${LANGUAGE_LIST.replace(" and ", " or ")}.`],
    };
  }
  const page = ctx.page();
  const isTestFolder = isTest(`${basename(files.selection.folder)}/`) || all.every(isTest);
  // A script that reads the JSON on the CLI gets every symbol.
  const mapsTests = full || isTestFolder || (format === "json" && !page.isBounded);
  const { tests = [], wanted = [] } = Object.groupBy(
    all,
    (file) => !mapsTests && isTest(file) ? "tests" : "wanted",
  );
  const depthOf = (file: string): number => file.split("/").length + (isSecondary(file) ? 1000 : 0);
  const byImportance = wanted.map((file) => ({ file, depth: depthOf(file) })).sort((a, b) =>
    a.depth - b.depth
  )
    .map(({ file }) => file);
  const trial = ctx.page();
  const end = byImportance.findIndex((file) =>
    !trial.add("", BYTES_PER_FILE[format] + files.selection.absolute(file).length / 2)
  );
  const chosen = end < 0 ? byImportance : byImportance.slice(0, end);
  const mapped = await mapFiles(files, sortByPath(chosen, (file) => Number(isSecondary(file)) + file), ctx);

  const sizeOf = (detail: Detail): number =>
    page.costOf(
      format === "json"
        ? mapped.flatMap((file) => entriesOf(file, detail))
        : mapped.map((file) => lineOf(file, detail)).join("\n"),
    );
  const most = mapped.reduce((most, { symbols }) => Math.max(most, symbols.length), 0);
  let detail: Detail = { withMembers: true, symbolsPerFile: most };
  while (page.isBounded && detail.symbolsPerFile > 0 && sizeOf(detail) > page.room) {
    const fewer = Math.floor(detail.symbolsPerFile * 0.8);
    detail = { withMembers: false, symbolsPerFile: detail.withMembers ? most : fewer };
  }

  const cut = mapped.reduce(
    (sum, { symbols }) => sum + Math.max(0, symbols.length - detail.symbolsPerFile),
    0,
  );
  const hidden = [
    format === "text" && "signatures",
    detail.withMembers ? "fields" : "members",
    "local functions",
    cut > 0 && `${counted(cut, "further symbol")}`,
  ];
  const remarks = [
    `${counted(mapped.length, "file")}. Left out: ${
      hidden.filter(Boolean).join(", ")
    }; a file's outline has them.`,
  ];
  if (tests.length > 0) {
    remarks.push(
      `${counted(tests.length, "test file")}: ${
        foldersOf(tests, files, ctx)
      }. Outline such a folder, or pass ${ctx.view.args({ full: true })}.`,
    );
  }
  const others = byImportance.slice(chosen.length);
  if (others.length > 0) {
    remarks.push(
      `${counted(others.length, "file")} did not fit; outline their folders: ${
        foldersOf(others, files, ctx)
      }.`,
    );
  }
  return {
    symbols: mapped.flatMap((file) => entriesOf(file, detail)),
    lines: mapped.map((file) => lineOf(file, detail)),
    remarks,
  };
}

async function mapFiles(files: SourceFiles, chosen: string[], ctx: Context): Promise<MappedFile[]> {
  const mapped: MappedFile[] = [];
  for await (const sources of files.readInBatches(chosen)) {
    for (const [index, symbols] of (await files.symbolsOf(sources)).entries()) {
      const source = sources[index];
      const children = Map.groupBy(symbols, ({ parent }) => parent);
      // A namespace is not shown, but what it holds is.
      const inside = (parent?: CodeSymbol): CodeSymbol[] =>
        (children.get(parent) ?? []).flatMap((symbol) =>
          symbol.kind === "namespace" ? inside(symbol) : [symbol]
        );
      const map = (symbol: CodeSymbol): MappedSymbol => {
        const entry = entryOf(source, symbol);
        const isCallable = ["function", "method", "constructor"].includes(symbol.kind);
        const members = isCallable ? [] : inside(symbol).filter((member) => !isData(member)).map(map);
        return {
          entry,
          label: symbol.ownName + (isCallable ? "()" : ""),
          rank: rankOf(symbol, entry),
          members,
        };
      };
      mapped.push({
        shown: ctx.view.path(source.path),
        symbols: inside().map(map).sort((a, b) => a.rank - b.rank),
      });
    }
  }
  return mapped;
}

/** What is marked public comes first, and what is marked private last. Within each, code comes before data. */
function rankOf(symbol: CodeSymbol, { signature }: OutlineEntry): number {
  const isPrivate = /^(private|static)\b/.test(signature) || symbol.ownName.startsWith("_");
  const isPublic = /^(export|pub|public)\b/.test(signature);
  return (isPublic ? 0 : isPrivate ? 4 : 2) + (isData(symbol) || symbol.kind === "macro" ? 1 : 0);
}

function shownOf({ symbols }: MappedFile, detail: Detail): MappedSymbol[] {
  return symbols.slice(0, detail.symbolsPerFile).sort((a, b) => a.entry.start_line - b.entry.start_line);
}

function entriesOf(file: MappedFile, detail: Detail): OutlineEntry[] {
  const flat = ({ entry, members }: MappedSymbol): OutlineEntry[] => [
    entry,
    ...detail.withMembers ? members.flatMap(flat) : [],
  ];
  return shownOf(file, detail).flatMap(flat);
}

/** "a.ts: Cart 3-40 {add(), total()}, load() 42-50, +2". */
function lineOf(file: MappedFile, detail: Detail): string {
  const membersOf = ({ members }: MappedSymbol): string =>
    detail.withMembers && members.length > 0
      ? ` {${[...new Set(members.map((member) => member.label + membersOf(member)))].join(", ")}}`
      : "";
  const labels = shownOf(file, detail).map((symbol) =>
    detail.withMembers ? `${symbol.label} ${lineRange(symbol.entry)}${membersOf(symbol)}` : symbol.label
  );
  const more = file.symbols.length - labels.length;
  return [file.shown, [...new Set(labels), ...more > 0 ? [`+${more}`] : []].join(", ")].filter(Boolean).join(
    ": ",
  );
}

/** "tests (120), src/deep (14)": the deepest folders of these files that make a short list. */
function foldersOf(others: string[], files: SourceFiles, ctx: Context): string {
  const groupedAt = (depth: number) =>
    Map.groupBy(others, (file) => file.split("/").slice(0, -1).slice(0, depth).join("/"));
  const groups = [6, 5, 4, 3, 2].map(groupedAt).find(({ size }) => size <= MAX_FOLDERS_NAMED) ?? groupedAt(1);
  const named = [...groups].sort((a, b) => b[1].length - a[1].length).slice(0, MAX_FOLDERS_NAMED).map((
    [folder, inside],
  ) =>
    `${ctx.view.path(folder ? files.selection.absolute(folder) : files.selection.folder)} (${inside.length})`
  );
  return named.join(", ") + (groups.size > named.length ? ` and ${groups.size - named.length} more` : "");
}
