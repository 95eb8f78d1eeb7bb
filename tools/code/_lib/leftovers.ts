// Accounts for each occurrence of a name that a server's answer leaves out. It is a namesake only if the server
// knows it as another symbol, and mere text only if the parser agrees. Any other makes its file "not reached".
import type { Location } from "vscode-languageserver-protocol";
import { Pacer } from "#base/async/waiting.ts";
import {
  adviseOnComponents,
  canOpen,
  definitionsOf,
  filesOf,
  frameworkOf,
  isScriptLanguage,
  isTooLargeToOpen,
  type LanguageServer,
  locationOf,
  namePattern,
  noneIfDeclined,
  packageNameOf,
  pathOfUri,
  SourceText,
  type Spot,
  startsOf,
} from "../../_engines/lsp/mod.ts";
import { wordPattern } from "../../_engines/search/mod.ts";
import type { Context } from "../../tool.ts";
import { outsideCode } from "./outside_code.ts";

/** After this long the rest counts as not reached, so that a common name cannot time a call out. */
const MAX_ASKING_MS = 20_000;
const MAX_OCCURRENCES = 50_000;
/** What stands before a name in a JavaScript import or re-export. */
const IN_IMPORT = /\b(import\s+(type\s+)?([\w$]+\s*,\s*)?(\{[^{}]*)?|export\s+(type\s+)?\{[^{}]*)$/;

export interface Answered {
  name: string;
  /** The file that was asked about. */
  path: string;
  /** The places that the answer covers. */
  locations: Location[];
  /** All that the server knows as the symbol. A rename rightly leaves those that use it through an alias. */
  references: Location[];
  /** The repository's files that hold the name. */
  holders: string[];
}

export interface Leftovers {
  /** All but the namesakes. */
  spots: Spot[];
  namesakes: number;
  notReached: string[];
  /** The occurrences in source files that make them so. */
  unresolved: Spot[];
}

/**
 * Whether a definition may only stand in for the symbol: an import that TypeScript could not follow, or a
 * declaration that was built from the symbol's own package, through which the other packages use it.
 */
function standInTest({ path: home }: Answered, server: LanguageServer): (definition: Location) => boolean {
  const homePackage = packageNameOf(home);
  return ({ uri, range }) => {
    const path = pathOfUri(uri);
    if (!path || !isScriptLanguage(server.project.language)) return false;
    const source = server.sourceOf(path);
    const offset = source?.offsetOf(range.start) ?? 0;
    if (source && IN_IMPORT.test(source.text.slice(Math.max(0, offset - 4000), offset))) return true;
    const isBuilt = /\.d\.[cm]?ts$/.test(path) || (!source && /\.[cm]?js$/.test(path));
    return isBuilt && path !== home && homePackage !== undefined && packageNameOf(path) === homePackage;
  };
}

export async function findLeftovers(
  answered: Answered,
  server: LanguageServer,
  ctx: Context,
): Promise<Leftovers> {
  const { name, locations, references, holders } = answered;
  const byFile = Map.groupBy(locations, ({ uri }) => pathOfUri(uri));
  const isAnswered = startsOf([...locations, ...references]);
  const isStandIn = standInTest(answered, server);
  const askUntil = performance.now() + MAX_ASKING_MS;
  const notReached = new Set<string>();
  const spots: Spot[] = [];
  const unknown: Spot[] = [];
  let namesakes = 0;
  const pacer = new Pacer(ctx.signal);
  for (const path of holders) {
    if (pacer.isOver) await pacer.pass();
    if (spots.length >= MAX_OCCURRENCES || isTooLargeToOpen(path)) {
      notReached.add(path);
      continue;
    }
    const source = server.sourceOf(path) ?? await SourceText.read(path, ctx);
    const spans = (byFile.get(path) ?? []).map(({ range }) =>
      [range.start, range.end].map((at) => source.offsetOf(at))
    );
    const pattern = frameworkOf(path) ? namePattern(name) : wordPattern(name);
    const offsets = source.text.matchAll(new RegExp(pattern, "g")).map(({ index }) => index)
      .filter((at) => !spans.some(([start, end]) => start <= at + name.length && at <= end))
      .take(MAX_OCCURRENCES).toArray();
    if (offsets.length > 0 && byFile.has(path) && canOpen(path, server)) {
      await server.openAsRead([source], ctx);
    }
    for (const spot of offsets.map((offset) => ({ source, offset }))) {
      const canAsk = server.sourceOf(path) && performance.now() < askUntil;
      const definitions = canAsk ? await definitionsOf(spot, server, ctx.signal).catch(noneIfDeclined) : [];
      if (definitions.length > 0 && !definitions.some(isAnswered) && !definitions.some(isStandIn)) {
        namesakes++;
      } else {
        spots.push(spot);
        if (!canOpen(path, server)) notReached.add(path);
        else if (!isAnswered(locationOf(spot))) unknown.push(spot);
      }
    }
  }
  const text = await outsideCode(name, unknown, ctx);
  const inComponents = spots.filter(({ source: { path } }) => frameworkOf(path) && !canOpen(path, server));
  const unresolved = [...inComponents, ...unknown.filter((spot) => !text.has(spot))];
  for (const { source } of unresolved) notReached.add(source.path);
  const reached = new Set(filesOf(locations));
  adviseOnComponents([...notReached].filter((path) => !reached.has(path)), server, ctx);
  return { spots, namesakes, unresolved, notReached: holders.filter((path) => notReached.has(path)) };
}
