// What a page logs or throws, as an entry whose place is filled in a moment later.
import { format } from "node:util";
import type { ConsoleMessage } from "playwright-core";
import { shorten } from "#base/text/strings.ts";
import { maskLogged, maskUrl } from "../network/masking.ts";
import {
  type CallSite,
  callSiteOf,
  foldStack,
  libraryOf,
  locationOf,
  type SourcePlace,
  splitStack,
} from "../sources/stack.ts";
import type { TabSources } from "../sources/tab_sources.ts";

const MESSAGE_CHARS = 2000;

export interface ConsoleFacts {
  level: "error" | "warning" | "info" | "debug";
  /** Thrown and never caught, as opposed to logged. */
  uncaught: boolean;
  text: string;
  /** The first place in the app's own code: a path if a source map gave it, and else a URL. */
  location: string | null;
  stack?: string[];
  function?: string;
  /** The source line at `location`. */
  code?: string;
  /** Why the place is a compiled one, although its script names a source map. */
  map_problem?: string;
}

export interface Logged {
  /** With the compiled place. */
  facts: ConsoleFacts;
  /** What the source maps make of that place. */
  trace?(sources: TabSources): Promise<Partial<ConsoleFacts>>;
}

const LEVELS: Record<string, ConsoleFacts["level"]> = {
  error: "error",
  assert: "error",
  warning: "warning",
  debug: "debug",
  verbose: "debug",
};

export function isAboutRequest({ text }: ConsoleFacts): boolean {
  return text.startsWith("Failed to load resource");
}

export function loggedMessage(message: ConsoleMessage): Logged {
  const { text, sites } = splitStack(textOf(message));
  const caller = callSiteOf(message.location());
  const level = LEVELS[message.type()] ?? "info";
  const facts: ConsoleFacts = { level, uncaught: false, text: shownText(text), location: null };
  if (isAboutRequest(facts)) {
    return { facts: { ...facts, location: shorten(maskUrl(caller.url), 200) || null } };
  }
  // An error that was caught and logged is traced to where it was thrown.
  if (sites.length > 0) return withStack(facts, sites);
  if (!caller.url) return { facts };
  // The browser's own messages have no arguments, and know no column.
  const isCall = message.args().length > 0;
  const timestamp = message.timestamp();
  return {
    facts: { ...facts, location: locationOf(caller) },
    async trace(sources) {
      if (!isCall) return {};
      const direct = await sources.places([caller]);
      if (!direct[0].isMapped && !direct[0].library) return placeFacts(direct);
      // The stack has the function's name, and the app's code behind a library that wraps the console.
      const stack = await (await sources.inspector)?.stackOfCall(timestamp) ?? [];
      return placeFacts(
        stack.length > 0 ? await sources.places(stack.slice(0, direct[0].library ? undefined : 1)) : direct,
      );
    },
  };
}

export function thrownError(error: Error): Logged {
  const text = shownText(`Uncaught ${error.name ? `${error.name}: ` : ""}${error.message}`);
  const facts: ConsoleFacts = { level: "error", uncaught: true, text, location: null, stack: [] };
  const { sites } = splitStack(error.stack ?? "");
  if (sites.length > 0) return withStack(facts, sites);
  return {
    facts,
    trace: async (sources) =>
      stackFacts(await sources.places(await (await sources.inspector)?.stackOfError(error.message) ?? [])),
  };
}

/** Masking comes before the last cut, which could otherwise leave half of a secret that no rule knows. */
function shownText(text: string): string {
  return shorten(maskLogged(text.slice(0, 2 * MESSAGE_CHARS)), MESSAGE_CHARS);
}

function withStack(facts: ConsoleFacts, sites: CallSite[]): Logged {
  return {
    facts: {
      ...facts,
      ...stackFacts(sites.map((site) => ({ ...site, isMapped: false, library: libraryOf(site.url) }))),
    },
    trace: async (sources) => stackFacts(await sources.places(sites)),
  };
}

function stackFacts(places: SourcePlace[]): Partial<ConsoleFacts> {
  return { ...placeFacts(places), stack: foldStack(places) };
}

function placeFacts(places: SourcePlace[]): Partial<ConsoleFacts> {
  const place = places.find(({ library }) => !library) ?? places[0];
  if (!place) return {};
  const { isMapped, name, code, mapProblem } = place;
  return {
    location: locationOf(place),
    function: isMapped && name || undefined,
    code,
    map_problem: mapProblem,
  };
}

/** " (src/cart.js:7 in total)" */
export function renderPlace(facts: ConsoleFacts): string {
  const inFunction = facts.function ? ` in ${shorten(facts.function, 80)}` : "";
  return facts.location ? ` (${facts.location}${inFunction}${renderMapProblem(facts)})` : "";
}

export function renderMapProblem({ map_problem }: ConsoleFacts): string {
  return map_problem ? `; a compiled place, as its source map ${map_problem}` : "";
}

/** Playwright joins the arguments as they are, but frameworks log with `%s` and `%c`. */
function textOf(message: ConsoleMessage): string {
  const [first = "", ...rest] = message.args().map(String);
  return rest.length > 0 && /%[sdifoOc]/.test(first)
    ? format(first.replace(/%[oO]/g, "%s"), ...rest)
    : message.text();
}
