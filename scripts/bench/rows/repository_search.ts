import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { kept } from "../kept.ts";
import type { Measurement } from "../report.ts";
import type { Rig } from "../rig.ts";
import { SEARCHED_FILES, searchTree } from "../trees.ts";
import { searchIn } from "./many_files.ts";

const IGNORED = "node_modules/ dist/ coverage/ .env* *.log *.tmp *.o *.pyc .DS_Store /out".split(" ");

/** In a repository, the index is also looked through for tracked files that an ignore rule matches. */
export async function repositorySearch(rig: Rig): Promise<Measurement[]> {
  const plain = searchTree(rig, SEARCHED_FILES);
  const tree = kept(rig.cache, "tree-repository-v1", (root) => {
    cpSync(plain, root, { recursive: true });
    Deno.writeTextFileSync(join(root, ".gitignore"), IGNORED.join("\n"));
    for (const words of [["init"], ["add", "."]]) execFileSync("git", words, { cwd: root, stdio: "ignore" });
  });
  return [{ ...await searchIn(rig, tree), work: "Search 50,000 tracked files over MCP", most: 1.1 }];
}
