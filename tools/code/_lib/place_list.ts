// Lists of places in source files, as the tools that use a language server page and print them.
import * as z from "zod";
import type { SourcePlace } from "../../_engines/lsp/mod.ts";
import { rare } from "../../fields.ts";
import type { Page } from "../../page.ts";
import type { View } from "../../tool.ts";

export const placeOffsetField = rare(
  z.number().int().min(0).default(0).describe("Results to pass over, to continue a cut reply"),
);

export interface Continuation {
  truncated: boolean;
  next?: { offset: number };
}

export interface Reference extends SourcePlace {
  /** The qualified name of the function or type around it, or of the one that it defines. */
  within?: string;
  /** It implements, extends or overrides the symbol. */
  is_implementation?: true;
}

export function pageOf<Item>(items: Item[], offset: number, page: Page): [Item[], Continuation] {
  const shown = page.take(items.slice(offset));
  const end = offset + shown.length;
  return [shown, end < items.length ? { truncated: true, next: { offset: end } } : { truncated: false }];
}

export function continuationNotes({ next }: Continuation, view: View): string[] {
  return next ? [`[There are more; continue with ${view.args(next)}]`] : [];
}

/** Each file's name once, and below it a line for each of its places. */
export function renderPlaces(places: Reference[], view: View): string[] {
  return [...Map.groupBy(places, ({ path }) => path)].flatMap(([path, inFile]) => [
    view.paint("path", view.path(path)),
    ...inFile.map(({ line, column, text, within, is_implementation }) =>
      [
        view.paint("number", `${line}:${column}`),
        is_implementation && "implementation",
        within && `in ${within}`,
      ]
        .filter(Boolean).join(" ") + `: ${text}`
    ),
  ]);
}
