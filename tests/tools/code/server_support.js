import fs from "node:fs";
import { join } from "node:path";
import { HAS_LINKS } from "../../support/machine.js";
import { installedPackages } from "../../support/packages.js";

export const NATIVE_TYPESCRIPT = ["typescript@7.1.2"];
export const OLD_TYPESCRIPT = ["typescript@5.9.3", "typescript-language-server@6.1.0"];
export const VUE = [...OLD_TYPESCRIPT, "vue@3.5.48", "@vue/typescript-plugin@3.3.14"];
export const SVELTE = [...OLD_TYPESCRIPT, "svelte@5.63.0", "typescript-svelte-plugin@0.3.53"];
export const PYRIGHT = ["pyright@1.1.414"];

export const TSCONFIG = JSON.stringify({
  compilerOptions: {
    strict: true,
    noEmit: true,
    module: "esnext",
    moduleResolution: "bundler",
    lib: ["es2022"],
  },
  include: ["src"],
});

/** Gives the workspace these packages as its own. */
export function install(box, packages) {
  const [theirs, ours] = [join(installedPackages(...packages), "node_modules"), box.path("node_modules")];
  if (HAS_LINKS) fs.symlinkSync(theirs, ours, "junction");
  else fs.cpSync(theirs, ours, { recursive: true });
}

/** Places as `path:line:column`. */
export function spots(box, places) {
  return places.map(({ path, line, column }) =>
    `${path.slice(box.dir.length + 1).replaceAll("\\", "/")}:${line}:${column}`
  );
}

/** The present text of the files that `files` names. */
export function onDisk(box, files) {
  return Object.fromEntries(Object.keys(files).map((name) => [name, box.read(name)]));
}

/** A fixture marks each place that a rename must change as «name». This gives its files with `name` there. */
export function filled(fixture, name) {
  return Object.fromEntries(
    Object.entries(fixture).map(([path, text]) => [path, text.replace(/«(.*?)»/g, (_, old) => name ?? old)]),
  );
}

/** The marked places, counted without the product's help. */
export function markedSpots(fixture) {
  return Object.keys(fixture).sort().flatMap((path) =>
    fixture[path].replace(/^\ufeff/, "").split("\n").flatMap((line, index) =>
      [...line.matchAll(/«/g)].map((mark) =>
        `${path}:${index + 1}:${[...line.slice(0, mark.index).replace(/[«»]/g, "")].length + 1}`
      )
    )
  );
}
