import { dirname, join } from "node:path";
import { BUNDLE_FLAGS } from "./bundle_flags.mjs";

export const VERSION = "2.0.0";

/** The bundler defines this. */
declare const CODEXTOOLS_BUNDLED: boolean | undefined;

export const IS_BUNDLED: boolean = typeof CODEXTOOLS_BUNDLED !== "undefined";

/** The folder that holds package.json. The bundle is one flat folder beside it. */
export const PACKAGE_ROOT: string = join(import.meta.dirname!, IS_BUNDLED ? ".." : "../../..");

/** A file of an installed npm package, found as Node would, without loading `node:module`. */
export function packageFile(name: string, ...path: string[]): string | undefined {
  for (let folder = PACKAGE_ROOT;; folder = dirname(folder)) {
    try {
      return Deno.realPathSync(join(folder, "node_modules", name, ...path));
    } catch {
      if (dirname(folder) === folder) return undefined;
    }
  }
}

/** The words that start this same program again; add a subcommand to them. */
export function selfCommand(): string[] {
  if (Deno.build.standalone) return [Deno.execPath()];
  const main = IS_BUNDLED ? join(import.meta.dirname!, "main.js") : join(PACKAGE_ROOT, "main.ts");
  const config = IS_BUNDLED ? BUNDLE_FLAGS : ["--config", join(PACKAGE_ROOT, "deno.json")];
  return [Deno.execPath(), "run", "-A", ...config, main];
}

/**
 * The URL for `new Worker`, given the file's path from the package root.
 * Its name must end in `.worker.ts`, which makes it an entry point of the bundle.
 */
export function workerUrl(source: `${string}.worker.ts`): URL {
  const bundled = `./${source.split("/").pop()!.replace(/ts$/, "js")}`;
  return new URL(IS_BUNDLED ? bundled : `../../../${source}`, import.meta.url);
}
