import { SEARCH_ONLY_ENCODING } from "../../../_engines/search/mod.ts";
import { formOf, SNIFFED_BYTES, type TextForm, webNameOf } from "../../../_engines/text/mod.ts";
import { fileSource } from "../read/source.ts";

/** Enough of a searched file to tell whether it is text. */
export async function startOfFile(
  path: string,
  encoding: string,
): Promise<{ start: Uint8Array; form: TextForm }> {
  using source = fileSource(path, Deno.statSync(path));
  const start = source.slice(0, SNIFFED_BYTES);
  return {
    start,
    form: await formOf(start, webNameOf(encoding) === SEARCH_ONLY_ENCODING ? "utf-8" : encoding),
  };
}
