// Lists of places in source files, as the tools that use a language server page and print them.
import * as z from "zod";
import { leadingWithin, replySize } from "#base/text/strings.ts";
import type { SourcePlace } from "../../_engines/lsp/source_text.ts";
import { rare } from "../../fields.ts";
import type { Context, View } from "../../tool.ts";

export const placeOffsetField = rare(
  z.number().int().min(0).default(0).describe("Results to pass over, to continue a cut reply"),
);

export interface Continuation {
  truncated: boolean;
  next?: { offset: number };
}

/** The leading items that fit into `room`, counted as JSON, which is their larger form. */
export function fittingItems<Item>(items: Item[], room: number, { settings }: Context): Item[] {
  const indent = settings.format === "json" && settings.entrance === "cli" ? 6 : 0;
  return leadingWithin(items, room, (item) => replySize(JSON.stringify(item, null, indent)) + 8);
}

export function pageOf<Item>(items: Item[], offset: number, ctx: Context): [Item[], Continuation] {
  const shown = fittingItems(items.slice(offset), ctx.budget, ctx);
  const end = offset + shown.length;
  return [shown, end < items.length ? { truncated: true, next: { offset: end } } : { truncated: false }];
}

export function continuationNotes({ next }: Continuation, view: View): string[] {
  return next ? [`[There are more; continue with ${view.args(next)}]`] : [];
}

/** Each file's name once, and below it a line for each of its places. */
export function renderPlaces(places: SourcePlace[], view: View): string[] {
  return [...Map.groupBy(places, ({ path }) => path)].flatMap(([path, inFile]) => [
    view.paint("path", view.path(path)),
    ...inFile.map(({ line, column, text }) => `${view.paint("number", `${line}:${column}`)}: ${text}`),
  ]);
}
