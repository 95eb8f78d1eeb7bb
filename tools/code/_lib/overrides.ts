// Finds the methods that override one another, for pyright, which takes each of them for a symbol of its own.
// The parser finds the classes and the names of their bases, and the server says which classes those names mean.
import {
  canOpen,
  definitionsOf,
  type LanguageServer,
  noneIfDeclined,
  pathOfUri,
  SourceText,
  type Spot,
} from "../../_engines/lsp/mod.ts";
import { filesHolding, wordPattern } from "../../_engines/search/mod.ts";
import { readSource, symbolsOf } from "../../_engines/syntax/mod.ts";
import type { Context } from "../../tool.ts";
import type { NameTarget } from "./name_target.ts";

interface Method {
  name: Spot;
  /** The key of its class. */
  owner: string;
  /** The keys of that class and of all that it derives from. */
  lineage: Set<string>;
}

export interface Relatives {
  /** Those in the classes that derive from the target's. */
  overriding: Spot[];
  /** Also those in its bases, and in the other classes that derive from these. */
  all: Spot[];
}

const keyOf = ({ source, offset }: Spot): string => `${offset} ${source.path}`;

/** Adds the class whose name is at this spot, and the project's classes that it derives from. */
async function addLineage(
  name: Spot,
  lineage: Set<string>,
  server: LanguageServer,
  ctx: Context,
): Promise<Set<string>> {
  if (lineage.has(keyOf(name))) return lineage;
  lineage.add(keyOf(name));
  const { source } = name;
  const head = source.text.slice(name.offset, name.offset + 2000).match(
    /^(\p{ID_Continue}+(?:\[.*?\])?\s*\()([^)]*)/u,
  );
  // What stands in brackets is a type argument, not a base.
  const bases = (head?.[2] ?? "").replace(/\[.*?\]+/gs, (text) => " ".repeat(text.length));
  for (const { index } of bases.matchAll(/\p{ID_Continue}+(?=\s*(,|$))/gu)) {
    await server.openAsRead([source], ctx);
    const offset = name.offset + head![1].length + index;
    for (
      const { uri, range } of await definitionsOf({ source, offset }, server, ctx.signal).catch(
        noneIfDeclined,
      )
    ) {
      const path = pathOfUri(uri);
      if (!path || !canOpen(path, server) || ctx.paths.isDenied(path)) continue;
      const base = server.sourceOf(path) ?? await SourceText.read(path, ctx);
      await addLineage({ source: base, offset: base.offsetOf(range.start) }, lineage, server, ctx);
    }
  }
  return lineage;
}

async function methodsNamed(name: string, server: LanguageServer, ctx: Context): Promise<Method[]> {
  const holders = await filesHolding(`^\\s+(async +)?def +${wordPattern(name)}`, {
    path: server.project.root,
  }, ctx);
  const paths = holders.filter((path) => canOpen(path, server)).slice(0, server.maxOpened);
  const parsed = await Promise.all(paths.map((path) => readSource(path, ctx.view.path(path))));
  const methods: Method[] = [];
  for (const [index, symbols] of (await symbolsOf(parsed, ctx)).entries()) {
    const source = await SourceText.read(paths[index], ctx);
    // The parser's text has no CR.
    const spotOf = (at: number): Spot => ({
      source,
      offset: source.line(parsed[index].lineAt(at))!.start + at - parsed[index].startOfLine(at),
    });
    for (const { ownName, nameSpan, parent } of symbols) {
      if (ownName !== name || parent?.kind !== "class") continue;
      const owner = spotOf(parent.nameSpan.start);
      const lineage = await addLineage(owner, new Set(), server, ctx);
      methods.push({ name: spotOf(nameSpan.start), owner: keyOf(owner), lineage });
    }
  }
  return methods;
}

/** The other methods called `name` in the family of the target's class. Empty if the server knows overrides itself. */
export async function relativesOf(
  target: NameTarget,
  name: string,
  server: LanguageServer,
  ctx: Context,
): Promise<Relatives> {
  const none = { overriding: [], all: [] };
  if (!server.profile.ignoresOverrides) return none;
  await server.openAsRead([target.source], ctx);
  const definitions = await definitionsOf(target, server, ctx.signal).catch(noneIfDeclined);
  const namesakes = await methodsNamed(target.name, server, ctx);
  const own = namesakes.find(({ name: { source, offset } }) =>
    definitions.some(({ uri, range }) =>
      pathOfUri(uri) === source.path && source.offsetOf(range.start) === offset
    )
  );
  if (!own) return none;
  const others = (name === target.name ? namesakes : await methodsNamed(name, server, ctx))
    .filter(({ owner }) => owner !== own.owner);
  const roots = [own, ...others].map(({ owner }) => owner).filter((owner) => own.lineage.has(owner));
  const derivingFrom = (owners: string[]): Spot[] =>
    others.filter(({ lineage }) => owners.some((owner) => lineage.has(owner))).map(({ name }) => name);
  return { overriding: derivingFrom([own.owner]), all: derivingFrom(roots) };
}
