import { byteLength, counted, shorten } from "#base/text/strings.ts";
import type { Context } from "../../tool.ts";
import { type CodeSymbol, isTitled, lastPart, type Source } from "../../_engines/syntax/mod.ts";
import { entryOf, isData, lineRange, type Outline, type OutlineEntry } from "./outline_entry.ts";

/** An outline is worth reading in place of its file only if it is much shorter. */
const SHARE_OF_FILE = 1 / 6;
/** Below this size, nothing is gained by leaving things out. */
const MIN_BYTES = 500;
/** For the remark that says what was left out. */
const REMARK_BYTES = 120;

interface Row {
  symbol: CodeSymbol;
  entry: OutlineEntry;
}

interface Detail {
  label(row: Row): string;
  hidesData?: boolean;
  hidesEnds?: boolean;
  /** What it leaves out besides data, in words. */
  hides?: string;
}

/** A namespace often holds a whole file, so its name is not repeated on every line. */
function withinNamespace({ parent, ownName }: CodeSymbol): string {
  return parent && parent.kind !== "namespace" && !isTitled(parent.kind)
    ? `${withinNamespace(parent)}.${ownName}`
    : ownName;
}

/** The signature with the qualified name in the place of the plain one. */
function qualifiedSignature({ symbol, entry: { signature } }: Row): string {
  const name = withinNamespace(symbol);
  if (name === lastPart(name) || isTitled(symbol.kind)) return signature;
  const own = new RegExp(
    `(?<![\\w$#~.:@])${RegExp.escape(symbol.ownName).replaceAll("\\.", "(?:\\.|::)")}(?![\\w$])`,
    "g",
  );
  // A type of the same name may come first, as in `Builder Builder()`.
  const places = [...signature.matchAll(own)];
  const place = places.find(({ 0: text, index }) => signature[index + text.length] === "(") ?? places[0];
  if (!place) return `${name}: ${signature}`;
  return signature.slice(0, place.index) + name + signature.slice(place.index + place[0].length);
}

/** The name, and as much as fits of what follows it in the signature. */
function briefSignature({ symbol: { ownName }, entry: { signature } }: Row, chars: number): string {
  const parameters = signature.lastIndexOf(`${lastPart(ownName)}(`);
  return ownName +
    (parameters < 0 ? "" : shorten(signature.slice(parameters + lastPart(ownName).length), chars));
}

/** From the fullest to the shortest. Indentation shows what a shorter one leaves of the qualified names. */
const DETAILS: Detail[] = [
  { label: qualifiedSignature },
  { label: ({ entry }) => entry.signature },
  { label: ({ entry }) => entry.signature, hidesData: true },
  { label: (row) => briefSignature(row, 80), hidesData: true, hides: "parts of signatures" },
  { label: (row) => briefSignature(row, 30), hidesData: true, hides: "parts of signatures" },
  { label: ({ symbol }) => withinNamespace(symbol), hidesData: true, hides: "signatures" },
  { label: ({ symbol }) => symbol.ownName, hidesData: true, hides: "signatures" },
  {
    label: ({ symbol }) => symbol.ownName,
    hidesData: true,
    hidesEnds: true,
    hides: "signatures, last lines",
  },
];

/** One page of a file's outline. Unless it must be `full`, its text gives up detail until it is short enough. */
export function fileOutline(
  source: Source,
  symbols: CodeSymbol[],
  { full, offset }: { full: boolean; offset: number },
  ctx: Context,
): Outline {
  const isJson = ctx.settings.format === "json";
  const all = symbols.map((symbol) => ({ symbol, entry: entryOf(source, symbol) }));
  const parents = new Set(symbols.map(({ parent }) => parent));
  const room = full || isJson
    ? Infinity
    : Math.max(MIN_BYTES, byteLength(source.text) * SHARE_OF_FILE - REMARK_BYTES);
  const laidOut = (detail: Detail) =>
    all.filter(({ symbol }) => !detail.hidesData || !isData(symbol) || parents.has(symbol)).map((row) => ({
      entry: row.entry,
      line: `${" ".repeat(depthOf(row.symbol))}${
        detail.hidesEnds ? row.entry.start_line : lineRange(row.entry)
      } ${detail.label(row)}`,
    }));
  const fits = (detail: Detail): boolean =>
    byteLength(laidOut(detail).map(({ line }) => line).join("\n")) < room;
  const detail = DETAILS.find(fits) ?? DETAILS.at(-1)!;
  const rows = laidOut(detail);
  const page = ctx.page().take(rows.slice(offset), ({ entry, line }) => isJson ? entry : line);

  const remarks: string[] = [];
  const hidden = [
    detail.hides,
    rows.length < all.length &&
    counted(all.length - rows.length, "field or variable", "fields and variables"),
  ].filter(Boolean);
  if (hidden.length > 0) {
    remarks.push(`Left out: ${hidden.join(", ")}. For all, pass ${ctx.view.args({ full: true })}.`);
  }
  const next = offset + page.length < rows.length ? { offset: offset + page.length } : undefined;
  if (next) {
    remarks.push(
      `Symbols ${offset + 1}-${next.offset} of ${rows.length}. Continue with ${ctx.view.args(next)}.`,
    );
  }
  if (all.length === 0) {
    remarks.push(source.fault ? "No symbol could be read." : "The file defines no symbols.");
  } else if (page.length === 0 && offset > 0) {
    remarks.push(`The outline has only ${counted(rows.length, "symbol")}.`);
  }
  return { symbols: page.map(({ entry }) => entry), lines: page.map(({ line }) => line), remarks, next };
}

function depthOf({ parent }: CodeSymbol): number {
  return parent ? depthOf(parent) + 1 : 0;
}
