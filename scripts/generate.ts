// Writes the files that derive from the tool definitions.
import { join } from "node:path";
import { loadCatalog } from "../capabilities/catalog.ts";
import { readResource } from "../capabilities/resources.ts";
import { PACKAGE_ROOT } from "#base/system/installation.ts";
import { toolReference } from "./tool_reference.ts";

/** Their contents, by path from the package root. */
export async function generatedFiles(): Promise<Record<string, string>> {
  const catalog = await loadCatalog();
  return {
    "capabilities/INDEX.md": (await readResource("index", catalog)).text,
    "capabilities/declaration.json": (await readResource("declaration", catalog)).text,
    "docs/tools.md": await toolReference(catalog),
  };
}

if (import.meta.main) {
  for (const [path, text] of Object.entries(await generatedFiles())) {
    await Deno.writeTextFile(join(PACKAGE_ROOT, path), text);
  }
}
