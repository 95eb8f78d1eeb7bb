import { join } from "node:path";
import { toToolError } from "../../policy/_base/errors.ts";
import type { Environment } from "../../policy/_base/places.ts";
import {
  decideRules,
  RULES_TOOL,
  type RulesDecision,
  rulesFileFor,
  type RulesFileName,
} from "../../policy/rules_block.ts";
import { requireFile, stat } from "../../policy/_base/entries.ts";
import { formOf } from "../../tools/_engines/text/encoding.ts";
import { applySplices, withLf } from "../../tools/_engines/text/splice.ts";
import type { Context } from "../../tools/tool.ts";

const MODEL_VARIABLES = ["CODEX_MODEL", "MODEL", "OPENAI_MODEL", "ANTHROPIC_MODEL", "LLM_MODEL"];
const MAX_RULES_FILE = 16 * 1024 * 1024;

export interface RulesStatus {
  path: string;
  state: RulesDecision["state"];
  change_id?: string | null;
}

/** Model variables count only for a client that does not name itself as one known to read AGENTS.md. */
export function chooseRulesFile(clientHints: string[], env: Environment): RulesFileName {
  const isKnown = clientHints.some((hint) => /codex|cursor|gemini|visual studio code/i.test(hint));
  return rulesFileFor([...clientHints, ...isKnown ? [] : MODEL_VARIABLES.map((name) => env[name])]);
}

/** The file of that name in any letter case, the exact spelling first. */
function findFile(workspace: string, name: string): string | undefined {
  const names = [...Deno.readDirSync(workspace)].map((entry) => entry.name);
  const found = names.includes(name) ? name : names.find((each) => each.toLowerCase() === name.toLowerCase());
  return found && join(workspace, found);
}

/** Latin-1 maps bytes to characters one to one, so an ASCII block can join text in any encoding without harm. */
async function examine(
  bytes: Uint8Array,
  importsAgents: boolean,
): Promise<{ decision: RulesDecision; updated(): Uint8Array }> {
  const { encoding: marked, bom } = await formOf(bytes, "utf-8");
  const encoding = marked.unit > 1 || !marked.decode(bytes).includes("\ufffd")
    ? marked
    : (await formOf(new Uint8Array(), "latin1")).encoding;
  const raw = encoding.decode(bytes.subarray(bom.length));
  const decision = decideRules(withLf(raw), importsAgents);
  const updated = (): Uint8Array =>
    "text" in decision ? encoding.encode(encoding.decode(bom) + applySplices(raw, [decision])) : bytes;
  return { decision, updated };
}

export async function checkRules(name: RulesFileName, ctx: Context): Promise<RulesStatus> {
  const path = findFile(ctx.settings.workspace, name) ?? join(ctx.settings.workspace, name);
  const info = stat(path);
  if (!info) return { path, state: "missing" };
  if (requireFile(info, name).size > MAX_RULES_FILE) throw new Error(`${name} is over 16 MB.`);
  return { path, state: (await examine(Deno.readFileSync(path), false)).decision.state };
}

/** Brings the block up to date, and says what state it was in. */
export async function syncRules(name: RulesFileName, ctx: Context): Promise<RulesStatus> {
  const status = await checkRules(name, ctx);
  if (status.state === "current" || status.state === "newer") return status;
  const { transact } = await import("../../tools/_engines/change/transact.ts");
  const { path } = status;
  // It is read again under the lock, as another server may be doing the same.
  const { value: state, change_id } = await transact({ ...ctx, toolName: RULES_TOOL }, {}, async (plan) => {
    const isNew = !stat(path);
    const importsAgents = isNew && name === "CLAUDE.md" &&
      findFile(ctx.settings.workspace, "AGENTS.md") !== undefined;
    const { decision, updated } = await examine(
      isNew ? new Uint8Array() : (await plan.readFile(path)).bytes,
      importsAgents,
    );
    if ("text" in decision) await plan.writeFile(path, updated());
    return decision.state;
  });
  return { path, state, change_id };
}

/** Keeps one MCP connection's rules file current, at the cost of one `stat` a call. */
export class RulesKeeper {
  #checked: { workspace: string; path: string; stamp: string } | undefined;
  #syncing: Promise<void> | undefined;

  constructor(private readonly clientHints: () => string[]) {}

  /** A failure is a warning, given once until the file changes. */
  ensure(ctx: Context): Promise<void> | undefined {
    const { rules, maxLevel, workspaceIsAccidental, workspace } = ctx.settings;
    if (!rules || maxLevel === "L1" || workspaceIsAccidental) return;
    if (this.#checked?.workspace === workspace && this.#checked.stamp === stampOf(this.#checked.path)) return;
    return this.#syncing ??= this.#sync(ctx).finally(() => this.#syncing = undefined);
  }

  async #sync(ctx: Context): Promise<void> {
    const { workspace } = ctx.settings;
    const name = chooseRulesFile(this.clientHints(), ctx.env);
    let path = join(workspace, name);
    try {
      ({ path } = await syncRules(name, ctx));
    } catch (error) {
      if (ctx.signal.aborted) return;
      ctx.warn(`${name} could not be updated: ${toToolError(error).message}`);
    }
    this.#checked = { workspace, path, stamp: stampOf(path) };
  }
}

function stampOf(path: string): string {
  try {
    const { ino, size, mtime } = Deno.statSync(path);
    return `${ino} ${size} ${mtime?.getTime()}`;
  } catch {
    return "unreadable";
  }
}
