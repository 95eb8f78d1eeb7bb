// Writes dist/: the program as one flat folder of ES modules, split so that a call loads only what it uses.
import { cpSync } from "node:fs";
import { join } from "node:path";
import * as esbuild from "esbuild";
import { loadCatalog } from "../capabilities/catalog.ts";
import { loadPageFiles } from "../tools/_engines/chromium/page_files.ts";
import { copyLanguageData } from "../tools/_engines/ocr/languages.ts";
import { CHARACTER_MAPS } from "../tools/fs/_lib/document/pdf/character_maps.ts";
import { PACKAGE_ROOT } from "#base/system/installation.ts";
import { withDirectImports } from "./direct_imports.ts";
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
      build.onLoad(
        { filter: /./, namespace: name },
        ({ path }) => ({ contents: contents(path), resolveDir: PACKAGE_ROOT }),
      );
    },
  };
}

/**
 * Loading Node's modules doubles Deno's start-up. Commander imports these for features that we do not use,
 * so it gets each one on first touch instead.
 */
const lazyNodeModules = replacing(
  "lazy-node",
  /^node:(fs|child_process|path|process)$/,
  /[\\/]commander[\\/]/,
  (path) =>
    `module.exports = new Proxy({ versions: {} }, {
      get: (known, key) => known[key] ?? globalThis.process.getBuiltinModule("${path}")[key],
    });`,
);

/** The one module that Commander does use comes from its port to plain JavaScript. */
const plainEvents = replacing(
  "plain-events",
  /^node:events$/,
  /[\\/]commander[\\/]/,
  () => 'module.exports = require("events/");',
);

/** Deno's node:path brings in fifty other modules. This port of Node's code has none, but knows only POSIX. */
const plainPath = replacing("plain-path", /^node:path$/, /\.ts$/, () =>
  `import posix from "path-browserify";
  export const { basename, delimiter, dirname, extname, isAbsolute, join, parse, relative, resolve, sep } =
    Deno.build.os === "windows" ? globalThis.process.getBuiltinModule("node:path") : posix;`);

/** The SDK builds a JSON Schema validator at start for `elicitInput`, which we do not call. */
const noSchemaValidator = replacing(
  "no-ajv",
  /ajv-provider\.js$/,
  /modelcontextprotocol/,
  () => "export class AjvJsonSchemaValidator {}",
);

/** The `ignore` package asks `process` for the platform, which loads node:process. It only gets forward slashes. */
const ignoreWithoutProcess: esbuild.Plugin = {
  name: "ignore-without-process",
  setup: (build) =>
    build.onLoad(
      { filter: /node_modules[\\/]ignore[\\/]index\.js$/ },
      ({ path }) => ({ contents: `const process = undefined;\n${Deno.readTextFileSync(path)}` }),
    ),
};

function precomputedCatalog(catalog: unknown): esbuild.Plugin {
  const contents = `const catalog = JSON.parse(${JSON.stringify(JSON.stringify(catalog))});
    export const loadCatalog = async (wanted = () => true) => catalog.filter((e) => wanted(e.listing.name, e.group));`;
  return {
    name: "catalog",
    setup: (build) => build.onLoad({ filter: /capabilities[\\/]catalog\.ts$/ }, () => ({ contents })),
  };
}

/** The scripts and styles of the windows, so that the program does not need esbuild. */
function prebuiltPages(files: Record<string, string>): esbuild.Plugin {
  const contents = `export const loadPageFiles = async () => (${JSON.stringify(files)});`;
  return {
    name: "pages",
    setup: (build) => build.onLoad({ filter: /chromium[\\/]page_files\.ts$/ }, () => ({ contents })),
  };
}

const sourceOf = (path: string): string => withDirectImports(path, Deno.readTextFileSync(path));

/** It takes every source file, so it must be the last plugin. */
const directImports: esbuild.Plugin = {
  name: "direct-imports",
  setup: (build) =>
    build.onLoad(
      { filter: /\.ts$/, namespace: "file" },
      ({ path }) => ({ contents: sourceOf(path), loader: "ts" }),
    ),
};

/**
 * esbuild makes a chunk for each set of entry points that share some code, which would cut what every start
 * loads into twenty files, and Deno pays for each file. When every lazy module imports all of that code, it
 * stays in one piece. The search engine goes with it, as most short calls need it.
 */
function sharedStartUp({ outputs }: esbuild.Metafile): esbuild.Plugin {
  const lazy = Object.values(outputs).flatMap(({ entryPoint = "" }) =>
    /^(main\.ts|commands|capabilities|tools|policy)/.test(entryPoint) ? join(PACKAGE_ROOT, entryPoint) : []
  );
  const startUp = ["commands/cli/run_command.ts", "tools/fs/_lib/search/run_search.ts"]
    .map((path) => `import ${JSON.stringify(join(PACKAGE_ROOT, path))};`).join("");
  return {
    name: "shared-start-up",
    setup: (build) =>
      build.onLoad(
        { filter: /\.ts$/ },
        ({ path }) =>
          lazy.includes(path) ? { contents: `${startUp}\n${sourceOf(path)}`, loader: "ts" } : undefined,
      ),
  };
}

/**
 * Before it runs anything, Deno reads every module that an `import()` names with a plain string. It also panics
 * when many calls import one module at the same time, so all chunks share one promise for each.
 */
function withHiddenImports(code: string): string {
  return code.replace(
    /\bimport\(("(?:\.\/[\w.-]+\.js|[\w@][\w:/.-]*)")\)/g,
    "importOnce($1)",
  );
}

/** Bundled CommonJS packages call `require` for Node's modules. `importOnce` is for `withHiddenImports`. */
const BANNER = `var require = (name) => globalThis.process.getBuiltinModule(name),
importOnce = (name) => (globalThis.codextoolsImports ??= {})[name] ??= import(name);`;

function build(
  entryPoint: string,
  folder: string,
  plugins: esbuild.Plugin[],
): Promise<esbuild.BuildResult<{ write: false; metafile: true }>> {
  return esbuild.build({
    absWorkingDir: PACKAGE_ROOT,
    entryPoints: [entryPoint],
    entryNames: "[name]",
    outdir: folder,
    write: false,
    metafile: true,
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    platform: "node",
    mainFields: ["module", "main"],
    target: "esnext",
    external: Object.keys(manifest.dependencies),
    define: { CODEXTOOLS_BUNDLED: "true" },
    banner: { js: BANNER },
    plugins: [...plugins, directImports],
    logLevel: "warning",
  });
}

/**
 * Bundles into `folder`, which must be a direct child of a folder that has the dependencies.
 * Returns the paths of the files that went into it.
 */
export async function bundle(folder: string = join(PACKAGE_ROOT, "dist")): Promise<string[]> {
  await Deno.mkdir(folder, { recursive: true });
  for (const { name } of Deno.readDirSync(folder)) {
    if (name.endsWith(".js")) await Deno.remove(join(folder, name));
  }
  const catalog = precomputedCatalog(await loadCatalog());
  const pages = prebuiltPages(await loadPageFiles());
  const plugins = [
    lazyNodeModules,
    plainEvents,
    plainPath,
    noSchemaValidator,
    ignoreWithoutProcess,
    catalog,
    pages,
  ];
  const survey = await build("./main.ts", folder, plugins);
  // Workers are built apart, or what they share with the program would be cut out of its first chunk.
  const builds = [
    await build("./main.ts", folder, [...plugins, sharedStartUp(survey.metafile)]),
    await build("./tools/**/*.worker.ts", folder, plugins),
  ];
  await esbuild.stop();
  for (const { path, text } of builds.flatMap(({ outputFiles }) => outputFiles)) {
    await Deno.writeTextFile(path, withHiddenImports(text));
  }
  await copyLanguageData(join(folder, "ocr"));
  cpSync(CHARACTER_MAPS, join(folder, "cmaps"), { recursive: true });
  await Deno.copyFile(join(PACKAGE_ROOT, "tools/_engines/syntax/sgconfig.yml"), join(folder, "sgconfig.yml"));
  return [...new Set(builds.flatMap(({ metafile }) => Object.keys(metafile.inputs)))];
}

if (import.meta.main) await bundle(Deno.args[0]);
