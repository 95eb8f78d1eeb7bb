// Writes the lock file for a set of npm packages that a test passes to `installedPackages`.
// Usage: deno run -A scripts/lock_test_packages.ts NAME@VERSION...
import { dirname, join } from "node:path";
import { lockFileOf, npmIn } from "../tests/support/packages.js";

if (Deno.args.length === 0 || !Deno.args.every((word) => /.@\d+\.\d+\.\d+\S*$/.test(word))) {
  console.error("Name each package of the set with its exact version, as in: vite@8.4.6 react@19.3.1");
  Deno.exit(2);
}
const folder = Deno.makeTempDirSync();
try {
  Deno.writeTextFileSync(join(folder, "package.json"), '{ "name": "test-packages" }');
  // Without addresses, the lock holds for any mirror of the registry.
  npmIn(
    folder,
    "install",
    "--package-lock-only",
    "--save-exact",
    "--omit-lockfile-registry-resolved",
    ...Deno.args,
  );
  const { packages, ...head } = JSON.parse(Deno.readTextFileSync(join(folder, "package-lock.json")));
  const lines = Object.entries(packages as Record<string, object>).map(([path, facts]) =>
    `${JSON.stringify(path)}:${JSON.stringify({ ...facts, funding: undefined, deprecated: undefined })}`
  );
  const file = lockFileOf(Deno.args);
  Deno.mkdirSync(dirname(file), { recursive: true });
  // One line for each package keeps the file short and its diffs readable.
  Deno.writeTextFileSync(
    file,
    `${JSON.stringify(head).slice(0, -1)},"packages":{\n${lines.join(",\n")}\n}}\n`,
  );
  console.log(`Wrote ${file}`);
} finally {
  Deno.removeSync(folder, { recursive: true });
}
