import { dirname, join } from "node:path";
import { isMissing } from "#base/errors.ts";
import type { Settings } from "../../../../policy/settings.ts";
import { utf8 } from "#base/text/strings.ts";

const STATE_VERSION = 1;

/** What is remembered of a workspace's reviews. Plans are named by `fingerprint`. */
export interface PlanState {
  /** What we last wrote to the plan file. Anything else in that file is a person's. */
  written?: string;
  /** The person's text that was last reviewed, and the callers' plans that it stood in for. */
  reviewed?: { edited: string; replaces: string[] };
  confirmed?: { plan: string; fingerprint: string; at: string };
}

/** Equal for texts that differ only as editors make them differ: in a BOM, line endings and space at the ends. */
export async function fingerprint(text: string): Promise<string> {
  const plain = text.replaceAll("\r\n", "\n").trim();
  return new Uint8Array(await crypto.subtle.digest("SHA-256", utf8(plain) as BufferSource)).toHex();
}

async function stateFile({ stateDir, workspace }: Settings): Promise<string> {
  return join(stateDir, "plans", `${(await fingerprint(workspace)).slice(0, 32)}.json`);
}

/** Without the state, all that the plan file holds counts as the person's, so losing it loses no text. */
export async function readState(settings: Settings): Promise<PlanState> {
  try {
    return { ...JSON.parse(await Deno.readTextFile(await stateFile(settings))) };
  } catch (error) {
    if (isMissing(error) || error instanceof SyntaxError) return {};
    throw error;
  }
}

/** Keys that a later release may add are kept. */
export async function updateState(settings: Settings, changes: PlanState): Promise<void> {
  const file = await stateFile(settings);
  const state = {
    version: STATE_VERSION,
    ...await readState(settings),
    ...changes,
    workspace: settings.workspace,
  };
  const draft = `${file}.${crypto.randomUUID()}`;
  await Deno.mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await Deno.writeTextFile(draft, JSON.stringify(state, null, 2), { mode: 0o600 });
  await Deno.rename(draft, file);
}
