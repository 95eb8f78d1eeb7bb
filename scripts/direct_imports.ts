// Source code imports an engine through its mod.ts. A bundler would then load the whole engine with every tool
// that uses a part of it, so the bundle is built as if each name had been imported from its own file.
import { dirname, join } from "node:path";

const DOOR_IMPORT = /^import \{([^}]*)\} from "([^"]*)\/mod\.ts";$/gm;
const RE_EXPORT = /^export \{([^}]*)\} from "([^"]+)";$/gm;

const namesIn = (list: string): string[] => list.split(",").map((name) => name.trim()).filter(Boolean);

/** The text of the source file at `path`, with each name that a mod.ts only passes on imported from where it is. */
export function withDirectImports(path: string, text: string): string {
  return text.replace(DOOR_IMPORT, (_, list: string, folder: string) => {
    const passedOn = Deno.readTextFileSync(join(dirname(path), folder, "mod.ts")).matchAll(RE_EXPORT)
      .toArray();
    return namesIn(list).filter((item) => !item.startsWith("type ")).map((item) => {
      const file = passedOn.find(([, names]) => namesIn(names).includes(item.split(" ")[0]))?.[2] ?? "mod.ts";
      return `import { ${item} } from "${folder}/${file}";`;
    }).join("\n");
  });
}
