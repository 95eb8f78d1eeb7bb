import { basename } from "node:path";
import { decideRules, RULES_TOOL, type RulesDecision } from "../../policy/rules_block.ts";
import { requireFile, stat } from "#base/files/entries.ts";
import { ABSENT } from "../../tools/_engines/transaction/steps.ts";
import { formOf } from "../../tools/_engines/text/encoding.ts";
import { applySplices, withLf } from "../../tools/_engines/text/splice.ts";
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

/** Latin-1 maps bytes to characters one to one, so an ASCII block can join text in any encoding without harm. */
async function examine(
  bytes: Uint8Array,
): Promise<{ decision: RulesDecision; updated(): Uint8Array }> {
  const { encoding: marked, bom } = await formOf(bytes, "utf-8");
  const encoding = marked.unit > 1 || !marked.decode(bytes).includes("\ufffd")
    ? marked
    : (await formOf(new Uint8Array(), "latin1")).encoding;
  const raw = encoding.decode(bytes.subarray(bom.length));
  const decision = decideRules(withLf(raw));
  const updated = (): Uint8Array =>
    "text" in decision ? encoding.encode(encoding.decode(bom) + applySplices(raw, [decision])) : bytes;
  return { decision, updated };
}

export async function checkRules({ path }: RulesFile): Promise<RulesStatus> {
  const [info, name] = [stat(path), basename(path)];
  if (!info) return { path, state: "missing" };
  if (requireFile(info, name).size > MAX_RULES_FILE) throw new Error(`${name} is over 16 MB.`);
  return { path, state: (await examine(Deno.readFileSync(path))).decision.state };
}

/** Brings the block up to date, and says what state it was in. */
export async function syncRules(file: RulesFile, ctx: Context): Promise<RulesStatus> {
  const { path, hidingFile } = file;
  const status = await checkRules(file);
  if (!hidingFile && (status.state === "current" || status.state === "newer")) return status;
  const { transact } = await import("../../tools/_engines/transaction/transact.ts");
  // It is read again under the lock, as another server may be doing the same.
  const { value: state, change_id } = await transact({ ...ctx, toolName: RULES_TOOL }, {}, async (plan) => {
    const { decision, updated } = await examine(
      stat(path) ? (await plan.readFile(path)).bytes : new Uint8Array(),
    );
    if ("text" in decision) await plan.writeFile(path, updated());
    if (hidingFile && stat(hidingFile)) await plan.put(plan.locate(hidingFile, "entry"), ABSENT);
    return decision.state;
  });
  return { path, state, change_id, removed: hidingFile };
}
