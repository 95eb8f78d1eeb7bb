// The tools that use a language server, on published sources: Vue's own theme and TanStack Query's packages.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { installedPackages } from "../support/packages.js";
import { test } from "../support/sandbox.js";
import {
  filled,
  install,
  markedSpots,
  NATIVE_TYPESCRIPT,
  onDisk,
  spots,
  SVELTE,
  TSCONFIG,
  VUE,
} from "../tools/code/server_support.js";

const PATIENT = { timeout: 300_000 };

function copyPackage(box, name, folder) {
  const installed = installedPackages("@vue/theme@2.4.0", "@tanstack/vue-query@5.100.2");
  fs.cpSync(join(installed, "node_modules", name), box.path(folder), { recursive: true });
}

/** The files below a folder that match, found without the product's help. */
function filesMatching(box, folder, pattern) {
  return fs.readdirSync(box.path(folder), { recursive: true }).map((name) => join(folder, name))
    .filter((name) => /\.(ts|vue)$/.test(name) && pattern.test(box.read(name))).sort();
}

test("in Vue's theme, a rename and a move reach every component", async (box) => {
  copyPackage(box, "@vue/theme", ".");
  box.write({ "tsconfig.json": TSCONFIG });
  install(box, VUE);
  const { json } = await box.mcp(["--format", "json"]);
  const users = filesMatching(box, "src", /\bisActive\(/);
  assert.ok(users.filter((name) => name.endsWith(".vue")).length > 4);
  const source = "src/vitepress/support/utils.ts";
  await json("code_rename", { path: source, symbol: "isActive", new_name: "isCurrent" }, PATIENT);
  assert.deepEqual([filesMatching(box, "src", /\bisCurrent\(/), filesMatching(box, "src", /\bisActive\(/)], [
    users,
    [],
  ]);

  const importers = filesMatching(box, "src", /support\/utils/);
  const move = { source, destination: "src/vitepress/support/links.ts", update_imports: true };
  const { imports } = await json("fs_move", move, PATIENT);
  assert.deepEqual([filesMatching(box, "src", /support\/links/), imports.not_reached], [importers, []]);
});

test("in TanStack Query, a package that uses another's build is named, and one that uses its source is renamed", async (box) => {
  for (const name of ["query-core", "vue-query"]) {
    copyPackage(box, `@tanstack/${name}`, `packages/${name}`);
    box.write({ [`packages/${name}/tsconfig.json`]: TSCONFIG });
  }
  box.write({ ".gitignore": "build\nnode_modules\n" });
  fs.mkdirSync(box.path("packages/vue-query/node_modules/@tanstack"), { recursive: true });
  fs.symlinkSync(
    box.path("packages/query-core"),
    box.path("packages/vue-query/node_modules/@tanstack/query-core"),
    "junction",
  );
  install(box, NATIVE_TYPESCRIPT);
  const { json } = await box.mcp(["--format", "json"]);
  const users = filesMatching(box, "packages/vue-query/src", /shouldThrowError/).map((name) =>
    box.path(name)
  );
  const built = await json("code_references", { symbol: "shouldThrowError" }, PATIENT);
  assert.deepEqual([users.length, built.not_reached], [2, users]);

  // This is how the project's own repository is set up.
  const config = TSCONFIG.replace('"strict"', '"customConditions":["@tanstack/custom-condition"],"strict"');
  box.write({ "packages/vue-query/tsconfig.json": config });
  const { references, not_reached } = await json("code_references", { symbol: "shouldThrowError" }, PATIENT);
  assert.deepEqual([users.filter((user) => references.some(({ path }) => path === user)), not_reached], [
    users,
    [],
  ]);
});

test("with Svelte's plugin, references, a rename and a move reach components", async (box) => {
  const app = {
    "tsconfig.json": TSCONFIG,
    "src/money.ts": "export function «price»(cents: number) {\n  return cents / 100;\n}\n",
    "src/App.svelte":
      '<script lang="ts">\n  import { «price» } from "./money";\n</script>\n<p>价格 {«price»(1)}</p>\n',
  };
  box.write(filled(app));
  install(box, SVELTE);
  const { json } = await box.mcp(["--format", "json"]);
  assert.deepEqual(
    spots(box, (await json("code_references", { symbol: "price" }, PATIENT)).references),
    markedSpots(app),
  );
  await json("code_rename", { path: "src/money.ts", symbol: "price", new_name: "cost" }, PATIENT);
  assert.deepEqual(onDisk(box, app), filled(app, "cost"));
  await json(
    "fs_move",
    { source: "src/money.ts", destination: "src/cash.ts", update_imports: true },
    PATIENT,
  );
  assert.match(box.read("src/App.svelte"), /from "\.\/cash"/);
});
