// Windows gives some names a meaning of their own, by which a path would get past a rule that reads its text.
import { basename, dirname } from "node:path";
import { ToolError } from "#base/errors.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";

const DEVICE = /^(con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[1-9¹²³]) *(\.|$)/i;
// deno-lint-ignore no-control-regex
const FORBIDDEN = /[<>"|?*\x00-\x1f]/;

/** Why Windows would not take one name of a path as that of an ordinary file, and what to do instead. */
export function faultOfName(name: string): [cause: string, next: string] | undefined {
  const sign = name.match(FORBIDDEN)?.[0];
  if (sign) {
    const next = "*?".includes(sign)
      ? "A path takes no wildcards. To search or list, pass the folder as path, and the glob as pattern."
      : "Choose another name.";
    return [`Windows does not allow ${JSON.stringify(sign)} in a name`, next];
  }
  if (name.includes(":")) {
    return ['on Windows a ":" names a hidden stream of another file', "Name the file without it."];
  }
  if (/[. ]$/.test(name)) {
    return [`Windows drops a dot or space at the end of a name, as in "${name}"`, "Leave it out."];
  }
  const device = name.match(DEVICE)?.[1].toUpperCase();
  return device ? [`Windows keeps the name ${device} for a device`, "Choose another name."] : undefined;
}

/** Windows 11 allows names such as aux.c, which earlier versions take for a device. */
function isFileNamedLikeDevice(path: string): boolean {
  if (!/^\w+\.[\w.-]*\w$/.test(basename(path))) return false;
  try {
    return basename(Deno.realPathSync(path)).toLowerCase() === basename(path).toLowerCase();
  } catch {
    return false;
  }
}

/** Refuses an absolute path that Windows would not take as written. `show` spells it for the message. */
export function requirePlainNames(path: string, show: (path: string) => string): void {
  if (!IS_WINDOWS) return;
  const refuse = (cause: string, next: string): never => {
    throw new ToolError("refused", `${show(path)} cannot be used: ${cause}.`, next);
  };
  if (/^\\\\[.?]\\/.test(path)) refuse("it is the path of a device", "Start it with a drive letter.");
  for (let at = path; at !== dirname(at); at = dirname(at)) {
    const fault = faultOfName(basename(at));
    if (fault && !isFileNamedLikeDevice(at)) refuse(...fault);
  }
}
