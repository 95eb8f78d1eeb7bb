import { dirname, join } from "node:path";
import { USER_ID } from "#base/system/platform.ts";
import type { Settings } from "../../../policy/settings.ts";

/**
 * Where the whole output of commands is kept. It is not in the state folder, which no tool may read, nor in the
 * scratch folder, where a command in the strict sandbox could put a link in a log's way.
 */
export function logFolder({ scratchDir }: Settings): string {
  return join(dirname(scratchDir), `codextools-logs-${USER_ID ?? "user"}`);
}
