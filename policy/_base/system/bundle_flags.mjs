// Plain JavaScript, because the npm package's launcher runs on Node and needs it too.

/** Deno's flags for running the bundle. Every way of starting it uses the same, or they could not share a code cache. */
export const BUNDLE_FLAGS = [
  // These two let the bundle find its packages, and keep Deno from reading the user's project files.
  "--no-config",
  "--node-modules-dir=manual",
  // Deno caches code before it runs, so lazy functions would be compiled again at each start.
  // A nursery of 8 MB spares a short run its garbage collections, and does not swell in a long one.
  "--v8-flags=--no-lazy,--min-semi-space-size=8,--max-semi-space-size=8",
];
