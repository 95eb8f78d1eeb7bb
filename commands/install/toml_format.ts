import { parseDocument } from "@decimalturn/toml-patch";
import { parse, stringify, TomlError } from "smol-toml";
import { isTable, type Table } from "#base/values/table.ts";
import { type ConfigFormat, lineEnding, nested, splice } from "./config_format.ts";

/** A table's header or a `key = value` pair. */
interface Statement {
  path: string[];
  /** How many of those keys come from the header above it. For a header, all. */
  depth: number;
  start: number;
  /** Absent for a header. */
  valueStart?: number;
  end: number;
}

export const toml: ConfigFormat = {
  name: "TOML",
  parse(text) {
    try {
      return parse(text, { integersAsBigInt: "asNeeded" });
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      throw new Error(`${error.message.split("\n")[0].replace(/^.*?: /, "")} on line ${error.line}`);
    }
  },
  set(text, path, value) {
    const statements = statementsOf(text);
    const holder = statements.find((each) => each.valueStart && startsWith(path, each.path));
    if (holder && (value !== undefined || holder.path.length < path.length)) {
      return setInValue(text, holder, path.slice(holder.path.length), value);
    }
    if (value === undefined) {
      return statements.filter((each) => startsWith(each.path, path)).reduceRight(remove, text);
    }
    const parent = path.slice(0, -1);
    const sibling = statements.findLast((each) =>
      each.depth <= parent.length && startsWith(each.path, parent)
    );
    if (!sibling || (isTable(value) && path.length <= 2)) return appendTable(text, path, value);
    const at = lineEnd(text, sibling.end);
    return splice(text, at, at, lineEnding(text) + pair(path.slice(sibling.depth), value));
  },
};

function startsWith(path: string[], prefix: string[]): boolean {
  return prefix.every((key, index) => path[index] === key);
}

function statementsOf(text: string): Statement[] {
  const lineStarts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
  const offset = ({ line, column }: { line: number; column: number }): number =>
    lineStarts[line - 1] + column;
  return parseDocument(text).cst.flatMap((block) => {
    const header = "items" in block ? block.key : undefined;
    const table = header?.item.value ?? [];
    const depth = table.length;
    const pairs = ("items" in block ? block.items : [block]).filter((item) => "value" in item);
    return [
      ...header ? [{ path: table, depth, start: offset(header.loc.start), end: offset(header.loc.end) }] : [],
      ...pairs.map(({ key, value }) => ({
        path: [...table, ...key.value],
        depth,
        start: offset(key.loc.start),
        valueStart: offset(value.loc.start),
        end: offset(value.loc.end),
      })),
    ];
  });
}

function dotted(path: string[]): string {
  return path.map((key) => /^[\w-]+$/.test(key) ? key : inline(key)).join(".");
}

function pair(path: string[], value: unknown): string {
  return `${dotted(path)} = ${inline(value)}`;
}

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  if (!isTable(value)) return stringify({ v: value }).slice("v = ".length).trimEnd();
  const pairs = Object.entries(value).map(([key, item]) => pair([key], item));
  return pairs.length > 0 ? `{ ${pairs.join(", ")} }` : "{}";
}

/** Rewrites one pair's value, which is an inline table if `below` leads into it. */
function setInValue(text: string, { valueStart, end }: Statement, below: string[], value: unknown): string {
  const changed = (old: unknown, [key, ...rest]: string[]): unknown => {
    if (key === undefined) return value;
    const table = { ...old as Table, [key]: changed((old as Table | undefined)?.[key], rest) };
    if (table[key] === undefined) delete table[key];
    return table;
  };
  const old = toml.parse(`v = ${text.slice(valueStart, end)}`).v;
  return splice(text, valueStart!, end, inline(changed(old, below)));
}

function lineEnd(text: string, from: number): number {
  return from + text.slice(from).search(/\r?\n|$/);
}

function appendTable(text: string, path: string[], value: unknown): string {
  const eol = lineEnding(text);
  const [header, table] = isTable(value) ? [path, value] : [path.slice(0, -1), nested(path.slice(-1), value)];
  const lines = [`[${dotted(header)}]`, ...Object.entries(table as Table).map(([key, v]) => pair([key], v))];
  if (text === "") return lines.join(eol) + eol;
  return text.endsWith("\n") ? text + eol + lines.join(eol) + eol : text + eol + eol + lines.join(eol);
}

/** Takes out a statement's lines and, for a header, the blank line above. Comments on other lines stay. */
function remove(text: string, { start, valueStart, end }: Statement): string {
  const head = text.slice(0, start).replace(/[ \t]*$/, "");
  const tail = text.slice(lineEnd(text, end));
  const above = valueStart ? head : head.replace(/(?<=\n)\r?\n$/, "");
  return tail === "" ? above.replace(/\r?\n$/, "") : above + tail.replace(/^\r?\n/, "");
}
