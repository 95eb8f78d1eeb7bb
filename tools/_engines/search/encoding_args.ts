import { isAscii } from "#base/text/strings.ts";
import type { View } from "../../tool.ts";
import { encodingKey, webNameOf } from "../text/mod.ts";

/** Python's names for what the Encoding Standard, and so ripgrep, knows by others. */
const LABELS = new Map(Object.entries({
  cp932: "shift_jis",
  cp936: "gbk",
  cp949: "euc-kr",
  cp950: "big5",
  utf16: "utf-16le",
  utf16le: "utf-16le",
  utf16be: "utf-16be",
}));

/** Those that iconv-lite reads as the standard does. */
const READ_ALIKE =
  /^(gbk|gb18030|big5|shift_jis|euc-(jp|kr)|utf-16[lb]e|windows-\d+|iso-8859-\d+|koi8-r|ibm866)$/;

/** Only ripgrep can read this one. It has shift states, so no part of a file can be read or edited alone. */
export const SEARCH_ONLY_ENCODING = "iso-2022-jp";

/**
 * The arguments with which ripgrep reads files as our own reads do, or undefined if it cannot.
 * A BOM of UTF-16 overrides the encoding in both.
 */
export function encodingArgs(name: string): string[] | undefined {
  const key = encodingKey(name);
  if (key === "utf8" || key === "utf8sig" || key === "u8") return [];
  const webName = webNameOf(LABELS.get(key) ?? name) ?? "";
  // On the web, names such as "latin1" and "ascii" stand for a Windows code page.
  const isStandIn = webName.startsWith("windows-") && !key.endsWith(webName.slice("windows-".length));
  const canRead = (READ_ALIKE.test(webName) && !isStandIn) || webName === SEARCH_ONLY_ENCODING;
  return canRead ? ["--encoding", webName] : undefined;
}

/** ripgrep would read such a file in the encoding that it is given, although its BOM says otherwise. */
export function startsWithUtf8Bom(path: string): boolean {
  try {
    using file = Deno.openSync(path);
    const start = new Uint8Array(3);
    file.readSync(start);
    return start[0] === 0xef && start[1] === 0xbb && start[2] === 0xbf;
  } catch {
    // Whoever reads the file reports it.
    return false;
  }
}

/** What to say when text that depends on the encoding was not found. */
export function otherEncodingAdvice(
  encoding: string | undefined,
  sought: string[],
  view: View,
): string | undefined {
  if ((encoding ?? "utf-8") !== "utf-8" || sought.every(isAscii)) return undefined;
  return `Files in another encoding need it named, as in ${
    view.args({ encoding: "gbk" })
  }, or in the setting encodings.`;
}
