import { IS_MACOS } from "#base/system/platform.ts";
import type { Environment } from "#base/files/places.ts";
import { readSystemProgram } from "../process/mod.ts";

/** Whether default labels should be Chinese. The variables rank as gettext ranks them. */
export function isChineseLocale(env: Environment): boolean {
  return /^zh(?![a-z])/i.test(env.LANGUAGE || env.LC_ALL || env.LC_MESSAGES || env.LANG || systemLocale());
}

/** Windows, and programs started from the macOS Dock, have none of those variables. */
function systemLocale(): string {
  if (!IS_MACOS) return new Intl.DateTimeFormat().resolvedOptions().locale;
  return /[a-z][\w-]+/.exec(readSystemProgram("/usr/bin/defaults", ["read", "-g", "AppleLanguages"]))?.[0] ??
    "";
}
