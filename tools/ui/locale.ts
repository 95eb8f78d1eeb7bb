import type { Environment } from "../../policy/places.ts";

/** Whether default labels should be Chinese. The variables rank as gettext ranks them. */
export function isChineseLocale(env: Environment): boolean {
  // Windows, and programs started from the macOS Dock, have no such variables: there the system is asked.
  const locale = env.LANGUAGE || env.LC_ALL || env.LC_MESSAGES || env.LANG ||
    new Intl.DateTimeFormat().resolvedOptions().locale;
  return /^zh(?![a-z])/i.test(locale);
}
