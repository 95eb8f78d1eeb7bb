import { basename, join } from "node:path";
import { ToolError } from "#base/errors.ts";
import type { Plan as Change } from "../../../_engines/transaction/plan.ts";
import { transact } from "../../../_engines/transaction/transact.ts";
import { UTF8 } from "../../../_engines/text/encoding.ts";
import { withLf } from "../../../_engines/text/splice.ts";
import { decodeForEditing, encodeFile, type TextFile } from "../../../_engines/transaction/text_file.ts";
import type { Context } from "../../../tool.ts";
import { fingerprint, type PlanRecord, readRecord, updateRecord } from "./record.ts";

/** A plan's text with its fingerprint. */
interface Version {
  text: string;
  mark: string;
}

/** The plan file: plain text with nothing of ours in it, so that any release and any editor opens it whole. */
interface PlanFile extends Version {
  bytes: Uint8Array;
  saved: TextFile;
}

/** One review of a workspace's plan, from choosing what to show to acting on the answer. */
export class Review {
  /** Whether the person's edited file is shown in place of the caller's plan. */
  readonly showsFile: boolean;
  readonly shown: Version;

  private constructor(
    readonly path: string,
    private readonly proposal: Version,
    private readonly file: PlanFile | undefined,
    private readonly record: PlanRecord,
    private readonly ctx: Context,
  ) {
    const { written, reviewed } = record;
    // Edits win until they have been reviewed. After that they yield only to a plan that is new.
    this.showsFile = file !== undefined && file.mark !== written &&
      (file.mark !== reviewed?.edited || [file.mark, written, ...reviewed.replaces].includes(proposal.mark));
    this.shown = this.showsFile ? file! : proposal;
  }

  static async begin(text: string, ctx: Context): Promise<Review> {
    const { workspace } = ctx.settings;
    const path = join(workspace, `${basename(workspace) || "workspace"}-plan.md`);
    const [file, record] = await Promise.all([peek(path, ctx), readRecord(ctx.settings)]);
    return new Review(path, { text, mark: await fingerprint(text) }, file, record, ctx);
  }

  /** When this same plan was last confirmed, if it was the last to be. */
  get confirmedBefore(): string | null {
    const { confirmed } = this.record;
    return confirmed?.fingerprint === this.shown.mark ? confirmed.at : null;
  }

  /** Records that the plan shown was confirmed, and returns when. */
  async confirm(): Promise<string> {
    const confirmed = { plan: this.shown.text, fingerprint: this.shown.mark, at: new Date().toISOString() };
    await updateRecord(this.ctx.settings, { ...this.#reviewed(), confirmed });
    if (await peek(this.path, this.ctx).then((now) => this.#editedMeanwhile(now), () => true)) {
      this.ctx.warn("The plan file changed while the question was open. That change is not confirmed.");
    }
    return confirmed.at;
  }

  /** Makes the plan file ready to edit. A person's text in it is left alone, or first copied aside whole. */
  async offerForEditing(): Promise<{ change_id: string | null; backup_path: string | null }> {
    const { path, shown, record, ctx } = this;
    const { change_id, value } = await transact(ctx, {}, async (change) => {
      const now = await readPlanFile(path, change);
      if (now?.mark === shown.mark || this.#editedMeanwhile(now)) return undefined;
      const backup = now && now.mark !== record.written ? freeName(path, change) : null;
      if (backup) await change.writeFile(backup, now!.bytes);
      await change.writeFile(path, encodeLike(now?.saved, shown.text));
      return { backup };
    });
    await updateRecord(
      ctx.settings,
      value && !this.showsFile ? { written: shown.mark, reviewed: undefined } : this.#reviewed(),
    );
    return { change_id, backup_path: value?.backup ?? null };
  }

  #editedMeanwhile(now: PlanFile | undefined): boolean {
    return now !== undefined && now.mark !== this.file?.mark;
  }

  #reviewed(): PlanRecord {
    if (!this.showsFile) return {};
    const replaces = [...new Set([...this.record.reviewed?.replaces ?? [], this.proposal.mark])];
    return { reviewed: { edited: this.shown.mark, replaces } };
  }
}

async function peek(path: string, ctx: Context): Promise<PlanFile | undefined> {
  return (await transact(ctx, { dryRun: true }, (change) => readPlanFile(path, change))).value;
}

/** Undefined when the file is missing or blank. */
async function readPlanFile(path: string, change: Change): Promise<PlanFile | undefined> {
  if (!change.exists(change.locate(path, "read"))) return undefined;
  const { bytes, real } = await change.readFile(path);
  const shown = change.paths.show(path);
  const saved = await decodeForEditing(bytes, "utf-8", real, shown).catch(() => {
    throw new ToolError("encoding", `${shown} is not UTF-8 text.`, "Ask the user to save it as UTF-8.");
  });
  const text = withLf(saved.raw);
  return text.trim() ? { text, mark: await fingerprint(text), bytes, saved } : undefined;
}

/** A new plan keeps the BOM and line endings that the person's editor gave the file. */
function encodeLike(old: TextFile | undefined, plan: string): Uint8Array {
  const lines = withLf(plan.endsWith("\n") ? plan : `${plan}\n`);
  if (!old) return UTF8.encode(lines);
  return encodeFile(
    (old.raw.includes("\r\n") ? lines.replaceAll("\n", "\r\n") : lines).toWellFormed(),
    old,
    old.shown,
  );
}

function freeName(path: string, change: Change): string {
  for (let number = 1;; number++) {
    const name = path.replace(/md$/, `${number}.md`);
    if (!change.exists(name)) return name;
  }
}
