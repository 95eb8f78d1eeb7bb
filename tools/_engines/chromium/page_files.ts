import { basename } from "node:path";
import * as esbuild from "esbuild";
import { PACKAGE_ROOT } from "#base/system/installation.ts";

/**
 * The script and the style sheet of every window, by file name: `NAME.page.ts` becomes `NAME.page.js`, with all
 * that it imports. The bundler replaces this module with its result, so only a run from source needs esbuild.
 */
export async function loadPageFiles(): Promise<Record<string, string>> {
  const { outputFiles } = await esbuild.build({
    absWorkingDir: PACKAGE_ROOT,
    entryPoints: ["./tools/**/*.page.ts", "./tools/**/*.page.css"],
    entryNames: "[name]",
    outdir: "pages",
    write: false,
    bundle: true,
    minify: true,
    format: "iife",
  });
  await esbuild.stop();
  return Object.fromEntries(outputFiles.map(({ path, text }) => [basename(path), text]));
}
