import { lstat } from "#base/files/entries.ts";
import { blockRemoval } from "../../policy/rules_block.ts";
import { ABSENT, type Plan } from "../../tools/_engines/transaction/mod.ts";
import { authorOf } from "./choose_file.ts";
import { decodeRules } from "./sync.ts";

/** Takes the block out of a rules file, and says whether there was one. A file that held nothing else goes too. */
export async function planRemoval(path: string, plan: Plan): Promise<boolean> {
  const author = authorOf(path);
  if (!author) return false;
  if (author === "us" && lstat(path)?.isFile) {
    await plan.put(plan.locate(path, "entry"), ABSENT);
    return true;
  }
  const { text, edited } = await decodeRules((await plan.readFile(path)).bytes);
  const removal = blockRemoval(text);
  if (removal) await plan.writeFile(path, edited(removal));
  return removal !== undefined;
}
