import type { Context } from "../../tool.ts";
import {
  invalidBytesWarning,
  type Plan,
  refuseElision,
  saveSplices,
  type TextFile,
} from "../../_engines/transaction/mod.ts";
import type { RawSplice } from "../../_engines/text/mod.ts";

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
