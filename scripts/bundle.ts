// Writes dist/: the program as one flat folder of ES modules, split so that a call loads only what it uses.
import { join } from "node:path";
import * as esbuild from "esbuild";
import { loadCatalog } from "../capabilities/catalog.ts";
import { copyLanguageData } from "../tools/computer/ocr/languages.ts";
import { PACKAGE_ROOT } from "../tools/installation.ts";
import manifest from "../package.json" with { type: "json" };

function replacing(
  name: string,
  filter: RegExp,
  importer: RegExp,
  contents: (path: string) => string,
): esbuild.Plugin {
  return {
    name,
    setup(build) {
      build.onResolve(
        { filter },
        (found) => importer.test(found.importer) ? { path: found.path, namespace: name } : undefined,
      );
      build.onLoad({ filter: /./, namespace: name }, ({ path }) => ({ contents: contents(path) }));
    },
  };
}

/**
 * Loading Node's process, fs and child_process modules doubles Deno's start-up. Commander imports them for
 * features that we do not use, so it gets each one on first touch instead.
 */
const lazyNodeModules = replacing(
  "lazy-node",
  /^node:(fs|child_process|process)$/,
  /[\\/]commander[\\/]/,
  (path) =>
    `module.exports = new Proxy({ versions: {} }, {
      get: (known, key) => known[key] ?? globalThis.process.getBuiltinModule("${path}")[key],
    });`,
);

/** The SDK builds a JSON Schema validator at start for `elicitInput`, which we do not call. */
const noSchemaValidator = replacing(
  "no-ajv",
  /ajv-provider\.js$/,
  /modelcontextprotocol/,
  () => "export class AjvJsonSchemaValidator {}",
);

function precomputedCatalog(catalog: unknown): esbuild.Plugin {
  const contents = `const catalog = JSON.parse(${JSON.stringify(JSON.stringify(catalog))});
    export const loadCatalog = async (wanted = () => true) => catalog.filter((e) => wanted(e.listing.name, e.group));`;
  return {
    name: "catalog",
    setup: (build) => build.onLoad({ filter: /capabilities[\\/]catalog\.ts$/ }, () => ({ contents })),
  };
}

/** Bundles into `folder`, which must be a direct child of a folder that has the dependencies. */
export async function bundle(folder: string = join(PACKAGE_ROOT, "dist")): Promise<void> {
  await Deno.mkdir(folder, { recursive: true });
  for (const { name } of Deno.readDirSync(folder)) {
    if (name.endsWith(".js")) await Deno.remove(join(folder, name));
  }
  await esbuild.build({
    absWorkingDir: PACKAGE_ROOT,
    entryPoints: ["./main.ts", "./tools/**/*.worker.ts"],
    entryNames: "[name]",
    outdir: folder,
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    platform: "node",
    mainFields: ["module", "main"],
    target: "esnext",
    external: Object.keys(manifest.dependencies),
    define: { CODEXTOOLS_BUNDLED: "true" },
    // Bundled CommonJS packages call `require` for Node's modules.
    banner: { js: "var require = (name) => globalThis.process.getBuiltinModule(name);" },
    plugins: [lazyNodeModules, noSchemaValidator, precomputedCatalog(await loadCatalog())],
    logLevel: "warning",
  });
  await esbuild.stop();
  await copyLanguageData(join(folder, "ocr"));
}

if (import.meta.main) await bundle(Deno.args[0]);
