import {
  createScanner,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { isTable } from "#base/values/table.ts";
import { type ConfigFormat, lineEnding, nested, spaceBefore, splice } from "./config_format.ts";

/** JSON, with the comments and trailing commas that editors allow. */
export const json: ConfigFormat = {
  name: "JSON",
  parse(text) {
    const root = treeOf(text);
    return root ? structuredClone(getNodeValue(root)) : {};
  },
  set(text, path, value) {
    const root = treeOf(text);
    if (root) return setIn(text, root, path, value);
    const eol = lineEnding(text);
    return json.set(`${text}${/[^\n]$/.test(text) ? eol : ""}{}${eol}`, path, value);
  },
};

export function treeOf(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors.length > 0) {
    const cause = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&").toLowerCase();
    throw new Error(`${cause} on line ${text.slice(0, errors[0].offset).split("\n").length}`);
  }
  if (root && root.type !== "object") throw new Error("it must hold one object");
  return root;
}

export const endOf = (node: Node): number => node.offset + node.length;

function setIn(text: string, table: Node, [key, ...rest]: string[], value: unknown): string {
  // Of two equal keys, clients read the last.
  const property = table.children!.findLast(({ children }) => children![0].value === key);
  if (!property) {
    return value === undefined ? text : append(text, table, `${JSON.stringify(key)}: `, nested(rest, value));
  }
  const old = property.children![1];
  if (rest.length > 0 && old.type === "object") return setIn(text, old, rest, value);
  if (value === undefined) return remove(text, table, property);
  return splice(text, old.offset, endOf(old), written(text, nested(rest, value), indentAt(text, property)));
}

export function indentAt(text: string, { offset }: Node): string {
  return text.slice(text.lastIndexOf("\n", offset) + 1, offset).match(/^[ \t]*/)![0];
}

function indentStep(text: string): string {
  return text.match(/^[ \t]+(?=")/m)?.[0] ?? "  ";
}

export function written(text: string, value: unknown, indent: string): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const inner = indent + indentStep(text);
  if (Array.isArray(value)) {
    if (!value.some(isTable)) return `[${value.map((item) => JSON.stringify(item)).join(", ")}]`;
    const items = value.map((item) => `${lineEnding(text)}${inner}${written(text, item, inner)}`);
    return `[${items.join(",")}${lineEnding(text)}${indent}]`;
  }
  const lines = Object.entries(value).map(([key, item]) =>
    `${lineEnding(text)}${inner}${JSON.stringify(key)}: ${written(text, item, inner)}`
  );
  return lines.length > 0 ? `{${lines.join(",")}${lineEnding(text)}${indent}}` : "{}";
}

/** The offset of the comma that follows a property, perhaps after comments. */
function commaAfter(text: string, property: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(property));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

/** Adds to an object or a list. `label` is the key with its colon, or empty. */
export function append(text: string, table: Node, label: string, value: unknown): string {
  const eol = lineEnding(text);
  const last = table.children!.at(-1);
  const outer = indentAt(text, table);
  const startsLine = last && text.slice(table.offset, last.offset).includes("\n");
  const indent = startsLine ? indentAt(text, last) : outer + indentStep(text);
  const property = `${eol}${indent}${label}${written(text, value, indent)}`;
  const close = endOf(table) - 1;
  // After any comment on the last property, so that the comment stays on its line.
  const at = text.slice(spaceBefore(text, close), close).search(/\r?\n|$/) + spaceBefore(text, close);
  if (!last) return splice(text, at, at, at === close ? property + eol + outer : property);
  if (commaAfter(text, last) !== undefined) return splice(text, at, at, `${property},`);
  return splice(splice(text, at, at, property), endOf(last), endOf(last), ",");
}

/** Takes a property out of an object, or an item out of a list. */
export function remove(text: string, table: Node, property: Node): string {
  const comma = commaAfter(text, property);
  const rest = (comma === undefined ? text : splice(text, comma, comma + 1)).slice(endOf(property));
  let head = text.slice(0, property.offset);
  // Its line goes with it, unless that would pull what follows into a line comment.
  if (/^\r?\n/.test(rest) || !/\/\/.*\s*$/.test(head)) head = head.replace(/(\r?\n)?[ \t]*$/, "");
  const previous = table.children!.at(-2);
  if (comma === undefined && previous) {
    const spare = commaAfter(text, previous)!;
    head = splice(head, spare, spare + 1);
  }
  const isEmpty = head.trimEnd().length === table.offset + 1 && /^\s*[}\]]/.test(rest);
  return isEmpty ? head.trimEnd() + rest.trimStart() : head + rest;
}
