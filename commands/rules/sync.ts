import { basename } from "node:path";
import { decideRules, RULES_TOOL, type RulesDecision } from "../../policy/rules_block.ts";
import { requireFile, stat } from "#base/files/entries.ts";
import { ABSENT } from "../../tools/_engines/transaction/mod.ts";
import { applySplices, formOf, withLf } from "../../tools/_engines/text/mod.ts";
import type { Context } from "../../tools/tool.ts";
import type { RulesFile } from "./choose_file.ts";

const MAX_RULES_FILE = 16 * 1024 * 1024;

export interface RulesStatus {
  path: string;
  state: RulesDecision["state"];
  change_id?: string | null;
  /** A file of ours that hid the user's rules. */
  removed?: string;
}

interface RulesText {
  /** With LF endings, and without a BOM. */
  text: string;
  /** The file's bytes after an edit of `text`. */
  edited(edit: { start: number; end: number; text: string }): Uint8Array;
}

/** Latin-1 maps bytes to characters one to one, so an ASCII block can join text in any encoding without harm. */
export async function decodeRules(bytes: Uint8Array): Promise<RulesText> {
  const { encoding: marked, bom } = await formOf(bytes, "utf-8");
  const encoding = marked.unit > 1 || !marked.decode(bytes).includes("\ufffd")
    ? marked
    : (await formOf(new Uint8Array(), "latin1")).encoding;
  const raw = encoding.decode(bytes.subarray(bom.length));
  return {
    text: withLf(raw),
    edited: (edit) => encoding.encode(encoding.decode(bom) + applySplices(raw, [edit])),
  };
}

export async function checkRules({ path }: RulesFile): Promise<RulesStatus> {
  const [info, name] = [stat(path), basename(path)];
  if (!info) return { path, state: "missing" };
  if (requireFile(info, name).size > MAX_RULES_FILE) throw new Error(`${name} is over 16 MB.`);
  return { path, state: decideRules((await decodeRules(Deno.readFileSync(path))).text).state };
}

/** Brings the block up to date, and says what state it was in. */
export async function syncRules(file: RulesFile, ctx: Context): Promise<RulesStatus> {
  const { path, hidingFile } = file;
  const status = await checkRules(file);
  if (!hidingFile && (status.state === "current" || status.state === "newer")) return status;
  const { transact } = await import("../../tools/_engines/transaction/transact.ts");
  // It is read again under the lock, as another server may be doing the same.
  const { value: state, change_id } = await transact({ ...ctx, toolName: RULES_TOOL }, {}, async (plan) => {
    const { text, edited } = await decodeRules(
      stat(path) ? (await plan.readFile(path)).bytes : new Uint8Array(),
    );
    const decision = decideRules(text);
    if ("text" in decision) await plan.writeFile(path, edited(decision));
    if (hidingFile && stat(hidingFile)) await plan.put(plan.locate(hidingFile, "entry"), ABSENT);
    return decision.state;
  });
  return { path, state, change_id, removed: hidingFile };
}
