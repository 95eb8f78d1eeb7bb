// Counts how often the guard would ask about real scripts: those of every package.json and the recipes of every
// makefile below the given folders. They are only read as text.
//
//     deno run -A scripts/guard_alarms.ts node_modules ../some-checkout
import { basename, dirname, join } from "node:path";
import { createContext, openScope } from "../commands/pipeline/call.ts";
import { chooseBelow } from "../tools/_engines/guard/disk.ts";
import { concernsAbout } from "../tools/_engines/guard/mod.ts";
import { Makefile, packageScripts } from "../tools/_engines/guard/project_scripts.ts";

const SOURCE = /^(package\.json|(GNU)?[Mm]akefile(\.common)?|.*\.mk)$/;

function recipes(file: string, variables: Record<string, string>): string[] {
  const shell = { cwd: dirname(file), variables: new Map(Object.entries(variables)), unset: "" };
  const makefile = new Makefile(Deno.readTextFileSync(file), shell);
  return [...new Set([...makefile.rules.keys()].flatMap((target) => makefile.recipeOf(target)))];
}

const scratch = Deno.realPathSync(Deno.makeTempDirSync());
const env = {
  HOME: join(scratch, "home"),
  CODEXTOOLS_STATE_DIR: join(scratch, "state"),
  CODEXTOOLS_CONFIG: join(scratch, "config.json"),
};
for (const name of ["Documents", ".cache"]) Deno.mkdirSync(join(env.HOME, name), { recursive: true });
const caller = { signal: new AbortController().signal, progress() {}, colour: false };
const counts = { packages: 0, makefiles: 0, scripts: 0, asked: 0 };
const seen = new Set<string>();

for (const top of Deno.args) {
  const files = await chooseBelow(
    Deno.realPathSync(top),
    (_, { name, isFile }) => isFile && SOURCE.test(name) ? "take" : "enter",
  );
  if (!files) throw new Error(`${top} has too many files. Name its subfolders.`);
  for (const file of files) {
    const [cwd, isPackage] = [dirname(file), basename(file) === "package.json"];
    const scripts = isPackage ? Object.values(packageScripts(file)).map(String) : recipes(file, env);
    // A package that is installed twice counts once.
    if (scripts.length === 0 || seen.has(scripts.join("\n"))) continue;
    seen.add(scripts.join("\n"));
    counts[isPackage ? "packages" : "makefiles"]++;
    const scope = openScope({ entrance: "mcp", flags: {}, env, cwd });
    for (const text of scripts) {
      const { ctx } = createContext("guard", scope, caller);
      const [concern] = await concernsAbout({ command: { text, dialect: "posix" }, cwd, env }, ctx);
      counts.scripts++;
      if (!concern) continue;
      counts.asked++;
      console.log(`${file}\n  ${text.slice(0, 300)}\n  ${JSON.stringify(concern)}`);
    }
  }
}
Deno.removeSync(scratch, { recursive: true });
console.log(counts);
