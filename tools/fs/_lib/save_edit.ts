import type { Context } from "../../tool.ts";
import type { Plan } from "../../_engines/transaction/plan.ts";
import { invalidBytesWarning, saveSplices, type TextFile } from "../../_engines/transaction/text_file.ts";
import type { RawSplice } from "../../_engines/text/splice.ts";
import { refuseElision } from "../../_engines/transaction/refusals.ts";

/** Plans to write a caller's text into a file. Without `force`, a placeholder in it is refused. */
export async function saveEdit(
  plan: Plan,
  file: TextFile,
  splices: Iterable<RawSplice>,
  force: boolean,
  ctx: Context,
): Promise<void> {
  if (!force) refuseElision(file, splices);
  await saveSplices(plan, file, splices, ctx.signal);
  const warning = invalidBytesWarning(file);
  if (warning) ctx.warn(warning);
}
