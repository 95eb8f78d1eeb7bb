// The questions about one place in a file.
import type {
  Hover,
  Location,
  LocationLink,
  TextDocumentPositionParams,
} from "vscode-languageserver-protocol";
import { isPluginHelper } from "./components.ts";
import { DeclinedRequest } from "./connection.ts";
import type { LanguageServer } from "./server.ts";
import { pathOfUri, type SourceText, uriOf } from "./source_text.ts";

/** A place in a file that the server has open. */
export interface Spot {
  source: SourceText;
  offset: number;
}

export function paramsOf({ source, offset }: Spot): TextDocumentPositionParams {
  return { textDocument: { uri: uriOf(source.path) }, position: source.positionOf(offset) };
}

export function locationOf({ source, offset }: Spot): Location {
  const position = source.positionOf(offset);
  return { uri: uriOf(source.path), range: { start: position, end: position } };
}

/** For `catch`, where a server's refusal means that it knows nothing at that place. */
export function noneIfDeclined(error: unknown): [] {
  if (error instanceof DeclinedRequest) return [];
  throw error;
}

/** The files that the locations lie in. */
export function filesOf(locations: Location[]): string[] {
  return [...new Set(locations.map(({ uri }) => uri))].flatMap((uri) => pathOfUri(uri) ?? []);
}

/** A test for whether a location starts where one of these does. */
export function startsOf(locations: Location[]): (location: Location) => boolean {
  const keyOf = ({ uri, range: { start } }: Location): string =>
    `${start.line}:${start.character} ${pathOfUri(uri) ?? uri}`;
  const keys = new Set(locations.map(keyOf));
  return (location) => keys.has(keyOf(location));
}

async function locations(
  method: string,
  params: object,
  { connection }: LanguageServer,
  signal: AbortSignal,
): Promise<Location[]> {
  type Found = Location | LocationLink;
  const found = await connection.request<Found | Found[] | null>(`textDocument/${method}`, params, signal);
  return [found ?? []].flat()
    .map((each) => "targetUri" in each ? { uri: each.targetUri, range: each.targetSelectionRange } : each)
    .filter(({ uri }) => !isPluginHelper(uri));
}

export function definitionsOf(spot: Spot, server: LanguageServer, signal: AbortSignal): Promise<Location[]> {
  return locations("definition", paramsOf(spot), server, signal);
}

/** Definitions included. */
export async function referencesOf(
  spot: Spot,
  server: LanguageServer,
  signal: AbortSignal,
): Promise<Location[]> {
  const uses = await locations(
    "references",
    { ...paramsOf(spot), context: { includeDeclaration: true } },
    server,
    signal,
  );
  if (!server.profile.omitsDefinitions) return uses;
  const definitions = await definitionsOf(spot, server, signal);
  return [...uses, ...definitions.length > 0 ? definitions : [locationOf(spot)]];
}

/** What implements, extends or overrides the symbol. Some servers add the symbol itself. */
export async function implementationsOf(
  spot: Spot,
  server: LanguageServer,
  signal: AbortSignal,
): Promise<Location[]> {
  if (!server.capabilities.implementationProvider) return [];
  return await locations("implementation", paramsOf(spot), server, signal).catch(noneIfDeclined);
}

/** The signature and documentation that an editor shows under the pointer. */
export async function documentationOf(
  spot: Spot,
  { connection }: LanguageServer,
  signal: AbortSignal,
): Promise<string> {
  const hover = await connection.request<Hover | null>("textDocument/hover", paramsOf(spot), signal);
  return [hover?.contents ?? []].flat().map((part) => typeof part === "string" ? part : part.value)
    .join("\n").replace(/^```.*\n?/gm, "").trim();
}
