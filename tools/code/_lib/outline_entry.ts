import { type CodeSymbol, signatureOf, type Source, type SymbolKind } from "../../_engines/syntax/mod.ts";

/** A symbol as results give it. */
export interface OutlineEntry {
  path: string;
  name: string;
  kind: SymbolKind;
  signature: string;
  start_line: number;
  end_line: number;
}

/** A part of an outline. The text is in `lines`, and the JSON in `symbols`. */
export interface Outline {
  symbols: OutlineEntry[];
  lines: string[];
  /** What was left out, in sentences. */
  remarks: string[];
  next?: { offset: number };
}

export function entryOf(source: Source, symbol: CodeSymbol): OutlineEntry {
  return {
    path: source.path,
    name: symbol.name,
    kind: symbol.kind,
    signature: signatureOf(source, symbol),
    start_line: source.lineAt(symbol.start),
    end_line: source.lineAt(symbol.end),
  };
}

/** "12-40", or "12" for one line. */
export function lineRange({ start_line, end_line }: Pick<OutlineEntry, "start_line" | "end_line">): string {
  return start_line === end_line ? `${start_line}` : `${start_line}-${end_line}`;
}

/** Whether it only holds a value. */
export function isData({ kind }: CodeSymbol): boolean {
  return kind === "field" || kind === "variable" || kind === "constant";
}
