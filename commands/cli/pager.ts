import type { Environment } from "#base/files/places.ts";
import { utf8 } from "#base/text/strings.ts";
import { startPager } from "../../tools/_engines/process/mod.ts";
import { onStopSignal } from "../signals.ts";
import { print } from "./output.ts";

const INTERRUPTED = 130;
const NO_SUCH_COMMAND = 127;

/** Shows the text in the user's pager until they leave it. Without a pager that starts, it is printed. */
export async function printInPager(text: string, env: Environment): Promise<void> {
  const pager = text === "" ? undefined : startPager(env);
  if (!pager) return print(text);
  // Ctrl+C is the pager's own key for ending a search.
  onStopSignal((exitCode) => exitCode !== INTERRUPTED && pager.kill());
  // The pipe breaks when the person leaves before the end.
  new Blob([utf8(text.endsWith("\n") ? text : `${text}\n`) as BlobPart]).stream().pipeTo(pager.stdin).catch(
    () => {},
  );
  if ((await pager.status).code === NO_SUCH_COMMAND) print(text);
}
