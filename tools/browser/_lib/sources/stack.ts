// Stack frames as V8 prints them, and as replies show them.
import { counted, shorten } from "#base/text/strings.ts";
import { maskUrl } from "../network/masking.ts";

/** A position in the code that the browser ran. Lines and columns count from 1. */
export interface CallSite {
  name: string;
  url: string;
  line: number;
  column: number;
}

/** A position as a reader wants it. `url` is the source's path if a map gave it, and else the compiled URL. */
export interface SourcePlace extends CallSite {
  isMapped: boolean;
  /** The package that it belongs to, if it is not the app's own code. */
  library?: string;
  /** Why the script's map could not be used. */
  mapProblem?: string;
  /** The source's text around the position. */
  code?: string;
}

const FRAME = /^\s+at (?:(.*?) \()?(.+):(\d+):(\d+)\)?$/;
const NATIVE_FRAME = /^\s+at .*\((<anonymous>|native|index \d+)\)$/;
const MAX_SHOWN_FRAMES = 5;

/** Parts a message from the stack that is printed in it. */
export function splitStack(printed: string): { text: string; sites: CallSite[] } {
  const sites: CallSite[] = [];
  const rest = printed.split("\n").filter((each) => {
    const [, name = "", url, line, column] = each.length < 2000 && each.match(FRAME) || [];
    if (url) sites.push({ name, url, line: Number(line), column: Number(column) });
    return !url && !NATIVE_FRAME.test(each);
  });
  return { text: sites.length > 0 ? rest.join("\n") : printed, sites };
}

/** From a frame of the DevTools protocol, which counts from 0. */
export function callSiteOf(
  frame: { functionName?: string; url?: string; lineNumber: number; columnNumber: number },
): CallSite {
  const { functionName: name = "", url = "", lineNumber, columnNumber } = frame;
  return { name, url, line: lineNumber + 1, column: columnNumber + 1 };
}

/** The package that a URL or a source's path lies in. */
export function libraryOf(url: string): string | undefined {
  if (/\/@(vite\/|react-refresh)/.test(url)) return "vite";
  const [, name] = url.match(/.*(?:^|\/)node_modules\/(?:\.vite\/deps\/)?((?:@[^/]+\/)?[^/?]+)/) ?? [];
  // Vite names a bundled dependency after its import, as in react-dom_client.js.
  return url.includes("/.vite/deps/")
    ? name?.replace(/(\.(runtime|esm).*|(-[\w-]{8})?\.m?js|_.*)$/, "")
    : name;
}

/** Whether a script is a library's, and its address says which. Only the map of a shared chunk can say that. */
export function isNamedLibrary(url: string): boolean {
  return (libraryOf(url) ?? "chunk") !== "chunk";
}

export function locationOf({ url, line }: CallSite): string {
  return `${shorten(maskUrl(url), 200)}:${line}`;
}

/** The app's own frames, with one line for each run of library frames between them. */
export function foldStack(places: SourcePlace[]): string[] {
  const lines: string[] = [];
  let run: SourcePlace[] = [];
  const endRun = (): void => {
    const names = [...new Set(run.map(({ library }) => library))].slice(0, 3).join(", ");
    if (run.length > 0) lines.push(`... ${counted(run.length, "frame")} in ${names}`);
    run = [];
  };
  const hasOwnCode = places.some(({ library }) => !library);
  let shown = 0;
  for (const [index, place] of places.entries()) {
    if (shown === MAX_SHOWN_FRAMES) break;
    if (place.library && (hasOwnCode || index > 0)) {
      run.push(place);
      continue;
    }
    endRun();
    shown++;
    const where = `${locationOf(place)}:${place.column}`;
    lines.push(place.name ? `at ${shorten(place.name, 80)} (${where})` : `at ${where}`);
  }
  endRun();
  return lines;
}
