// The folders that a snapshot skips, because a build or an install makes them again.
import { basename } from "node:path";
import type { IgnoreRules } from "../../git/mod.ts";

/** Nobody keeps work in these, so they are skipped unless git tracks something inside. */
const ALWAYS_MADE = new Set(["node_modules", "__pycache__", ".tox", ".nox", ".pnpm-store", ".dart_tool"]);

/** A folder that holds one of these is a cache or a Python environment, whatever its name. */
const TELLTALES = ["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta"];

/** These names may also hold source, so they are skipped only where git ignores them. */
const OFTEN_MADE = new Set(
  `.angular .build .cache .ccls-cache .cxx .docusaurus .eggs .expo .gradle .next .nuxt .nyc_output .output
  .parcel-cache .stack-work .svelte-kit .turbo .venv .vite .vs .zig-cache _build bower_components build
  cmake-build-debug cmake-build-release coverage DerivedData dist dist-newstyle htmlcov obj Pods target venv zig-out`
    .split(/\s+/),
);

/** Whether the name alone is reason to ask `isCache`. */
export function isNamedLikeCache(name: string): boolean {
  return ALWAYS_MADE.has(name) || OFTEN_MADE.has(name);
}

/** `names` are what the folder holds. */
export function isCache(folder: string, names: readonly string[], rules: () => IgnoreRules): boolean {
  const name = basename(folder);
  if (ALWAYS_MADE.has(name) || TELLTALES.some((each) => names.includes(each))) {
    return !rules().isTracked(folder);
  }
  return OFTEN_MADE.has(name) && rules().isIgnored(folder, true);
}
