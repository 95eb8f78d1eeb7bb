import {
  isIgnored,
  LEAST_UPPER_BOUND,
  type OriginalMapping,
  originalPositionFor,
  sourceContentFor,
  type TraceMap,
} from "@jridgewell/trace-mapping";
import { shorten } from "#base/text/strings.ts";
import { mayRead } from "../page/addresses.ts";
import { declarationOf, functionAround } from "./function_names.ts";
import { loadMap, type MapAccess } from "./map_loader.ts";
import { type CallSite, libraryOf, type SourcePlace } from "./stack.ts";

const CODE_CHARS = 120;

/** A script or style sheet with its source map. With no usable map, it gives compiled places. */
export class MappedFile {
  #map: TraceMap | undefined;
  #problem: string | undefined;
  #paths: MapAccess["paths"];
  #compiledLines: string[] = [];
  readonly #sourceLines = new Map<string, string[]>();

  /** Never rejects. `code` is needed only to give minified functions their names back. */
  static async load(reference: string, url: string, access: MapAccess, code = ""): Promise<MappedFile> {
    const file = new MappedFile();
    file.#paths = access.paths;
    file.#compiledLines = code.split("\n");
    await loadMap(reference, url, access).then(
      (map) => file.#map = map,
      (error) => file.#problem = error.message,
    );
    return file;
  }

  place(site: CallSite): SourcePlace {
    const original = this.#original(site.line, site.column - 1);
    if (!original) {
      return { ...site, isMapped: false, library: libraryOf(site.url), mapProblem: this.#problem };
    }
    const { source, line, column } = original;
    const url = sourcePath(source);
    const library = libraryOf(url) ?? (isIgnored(this.#map!, source) ? "ignored code" : undefined);
    return { name: site.name, url, line, column: column + 1, isMapped: true, library };
  }

  /** As `place`, with the function's name and the line as they were written. It costs more. */
  describe(site: CallSite): SourcePlace {
    const original = this.#original(site.line, site.column - 1);
    if (!original) return this.place(site);
    const lines = this.#linesOf(original.source);
    const text = lines[original.line - 1] ?? "";
    const start = text.length > CODE_CHARS ? Math.max(0, original.column - CODE_CHARS / 2) : 0;
    const code = shorten(`${start > 0 ? "..." : ""}${text.slice(start).trim()}`, CODE_CHARS) || undefined;
    const name = functionAround(lines, original.line, original.column) ?? this.#declaredName(site) ??
      site.name;
    return { ...this.place(site), name, code };
  }

  #original(line: number, column: number): OriginalMapping & { source: string } | undefined {
    if (!this.#map || line < 1 || column < 0) return undefined;
    try {
      const before = originalPositionFor(this.#map, { line, column });
      const found = before.source
        ? before
        : originalPositionFor(this.#map, { line, column, bias: LEAST_UPPER_BOUND });
      const { source } = found;
      if (!source || (this.#paths && !mayRead(source, this.#paths))) return undefined;
      return { ...found as OriginalMapping, source };
    } catch {
      // The mappings are decoded only now.
      [this.#map, this.#problem] = [undefined, "is not valid"];
    }
  }

  #linesOf(source: string): string[] {
    if (!this.#sourceLines.has(source)) {
      this.#sourceLines.set(source, String(sourceContentFor(this.#map!, source) ?? "").split("\n"));
    }
    return this.#sourceLines.get(source)!;
  }

  /** For a map that leaves the sources' text out, but has their names. */
  #declaredName(site: CallSite): string | undefined {
    const declared = declarationOf(this.#compiledLines, site);
    return declared && (this.#original(declared.line, declared.column)?.name ?? undefined);
  }
}

/** `src/cart.js` for a source that a server or a bundler names by a URL. A local file keeps its URL. */
function sourcePath(source: string): string {
  if (source.startsWith("file:")) return source;
  const path = source.replace(/^[\w-]+:\/\/[^/]*\/+(\.\/)?/, "").replace(/\?.*/, "").replace(/^@fs\//, "/");
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}
