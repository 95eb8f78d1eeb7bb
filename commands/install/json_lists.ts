import { isDeepStrictEqual } from "node:util";
import { findNodeAtLocation, getNodeValue, type JSONPath, type Node } from "jsonc-parser";
import { splice } from "./config_format.ts";
import { append, endOf, indentAt, remove, treeOf, written } from "./json_format.ts";

function nodeAt(text: string, path: JSONPath): Node {
  return findNodeAtLocation(treeOf(text)!, path)!;
}

/** Adds an item to the end of the list at `path`. */
export function appendItem(text: string, path: JSONPath, item: unknown): string {
  const list = nodeAt(text, path);
  const last = list.children!.at(-1);
  const isOneLine = !text.slice(list.offset, endOf(list)).includes("\n");
  if (!last || !isOneLine) return append(text, list, "", item);
  return splice(text, endOf(last), endOf(last), `, ${JSON.stringify(item)}`);
}

export function replaceValue(text: string, path: JSONPath, value: unknown): string {
  const node = nodeAt(text, path);
  if (isDeepStrictEqual(structuredClone(getNodeValue(node)), value)) return text;
  return splice(text, node.offset, endOf(node), written(text, value, indentAt(text, node)));
}

/** Removes the value at `path`, with the lists and objects that held nothing else. */
export function removeAndPrune(text: string, path: JSONPath): string {
  const node = nodeAt(text, path);
  const member = node.parent!.type === "property" ? node.parent! : node;
  const holder = member.parent!;
  const isAlone = holder.children!.length === 1 && path.length > 1;
  return isAlone ? removeAndPrune(text, path.slice(0, -1)) : remove(text, holder, member);
}
