import { basename, join } from "node:path";
import { ToolError } from "#base/errors.ts";
import {
  decodeForEditing,
  encodeFile,
  type Plan as Change,
  type TextFile,
  transact,
} from "../../../_engines/transaction/mod.ts";
import { encodingFor, formOf, withLf } from "../../../_engines/text/mod.ts";
import type { Context } from "../../../tool.ts";
import { fingerprint, type PlanState, readState, updateState } from "./state.ts";

/** A plan's text with its fingerprint. */
interface Version {
  text: string;
  digest: string;
}

/** The plan file: plain text with nothing of ours in it, so that any release and any editor opens it whole. */
interface PlanFile extends Version {
  bytes: Uint8Array;
  saved: TextFile;
}

/** One review of a workspace's plan, from choosing what to show to acting on the answer. */
export class PlanReview {
  /** Whether the person's edited file is shown in place of the caller's plan. */
  readonly showsFile: boolean;
  readonly shown: Version;

  private constructor(
    readonly path: string,
    private readonly proposal: Version,
    private readonly file: PlanFile | undefined,
    private readonly state: PlanState,
    private readonly ctx: Context,
  ) {
    const { written, reviewed } = state;
    // Edits win until they have been reviewed. After that they yield only to a plan that is new.
    this.showsFile = file !== undefined && file.digest !== written &&
      (file.digest !== reviewed?.edited ||
        [file.digest, written, ...reviewed.replaces].includes(proposal.digest));
    this.shown = this.showsFile ? file! : proposal;
  }

  static async begin(text: string, ctx: Context): Promise<PlanReview> {
    const { workspace } = ctx.settings;
    const path = join(workspace, `${basename(workspace) || "workspace"}-plan.md`);
    const [file, state] = await Promise.all([peek(path, ctx), readState(ctx.settings)]);
    return new PlanReview(path, { text, digest: await fingerprint(text) }, file, state, ctx);
  }

  /** When this same plan was last confirmed, if it was the last to be. */
  get confirmedBefore(): string | null {
    const { confirmed } = this.state;
    return confirmed?.fingerprint === this.shown.digest ? confirmed.at : null;
  }

  /** Records that the plan shown, or what the person made of it in the window, was confirmed. Returns when. */
  async confirm(edited: string | undefined): Promise<string> {
    const plan = edited ?? this.shown.text;
    const confirmed = { plan, fingerprint: await fingerprint(plan), at: new Date().toISOString() };
    await updateState(this.ctx.settings, { ...this.#reviewed(), confirmed });
    if (await peek(this.path, this.ctx).then((now) => this.#editedMeanwhile(now), () => true)) {
      this.ctx.warn("The plan file changed while the question was open. That change is not confirmed.");
    }
    return confirmed.at;
  }

  /**
   * Makes the plan file ready to edit, with what the person wrote in the window if they did. A person's text in
   * the file is left alone, or first copied aside whole.
   */
  async offerForEditing(
    edited: string | undefined,
  ): Promise<{ change_id: string | null; backup_path: string | null }> {
    const { path, shown, state, ctx } = this;
    const { change_id, value } = await transact(ctx, {}, async (change) => {
      const now = await readPlanFile(path, change, ctx);
      if (edited === undefined && (now?.digest === shown.digest || this.#editedMeanwhile(now))) {
        return undefined;
      }
      const backup = now && ![state.written, shown.digest].includes(now.digest)
        ? freeName(path, change)
        : null;
      if (backup) await change.writeFile(backup, now!.bytes);
      const form = now?.saved ?? await formOf(new Uint8Array(), encodingFor(path, ctx));
      await change.writeFile(
        path,
        encodeFile(linesLike(now?.saved, edited ?? shown.text), form, basename(path)),
      );
      return { backup };
    });
    // Text from the window is the person's, so it is not noted as written by us, and the next review shows it.
    const isOurs = value && !this.showsFile && edited === undefined;
    await updateState(
      ctx.settings,
      isOurs ? { written: shown.digest, reviewed: undefined } : this.#reviewed(),
    );
    return { change_id, backup_path: value?.backup ?? null };
  }

  #editedMeanwhile(now: PlanFile | undefined): boolean {
    return now !== undefined && now.digest !== this.file?.digest;
  }

  #reviewed(): PlanState {
    if (!this.showsFile) return {};
    const replaces = [...new Set([...this.state.reviewed?.replaces ?? [], this.proposal.digest])];
    return { reviewed: { edited: this.shown.digest, replaces } };
  }
}

async function peek(path: string, ctx: Context): Promise<PlanFile | undefined> {
  return (await transact(ctx, { dryRun: true }, (change) => readPlanFile(path, change, ctx))).value;
}

/** Undefined when the file is missing or blank. */
async function readPlanFile(path: string, change: Change, ctx: Context): Promise<PlanFile | undefined> {
  if (!change.exists(change.locate(path, "read"))) return undefined;
  const { bytes, real } = await change.readFile(path);
  const shown = change.paths.show(path);
  const encoding = encodingFor(path, ctx);
  const saved = await decodeForEditing(bytes, encoding, real, shown).catch(() => {
    const name = encoding.toUpperCase();
    throw new ToolError("encoding", `${shown} is not ${name} text.`, `Ask the user to save it as ${name}.`);
  });
  const text = withLf(saved.raw);
  return text.trim() ? { text, digest: await fingerprint(text), bytes, saved } : undefined;
}

/** A new plan keeps the line endings that the person's editor gave the file. */
function linesLike(old: TextFile | undefined, plan: string): string {
  const lines = withLf(plan.endsWith("\n") ? plan : `${plan}\n`).toWellFormed();
  return old?.raw.includes("\r\n") ? lines.replaceAll("\n", "\r\n") : lines;
}

function freeName(path: string, change: Change): string {
  for (let number = 1;; number++) {
    const name = path.replace(/md$/, `${number}.md`);
    if (!change.exists(name)) return name;
  }
}
