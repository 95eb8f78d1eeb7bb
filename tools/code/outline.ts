import * as z from "zod";
import { pathField, rare } from "../fields.ts";
import { type Context, defineTool } from "../tool.ts";
import { LANGUAGE_LIST } from "../_engines/syntax/languages.ts";
import { symbolsOf } from "../_engines/syntax/symbols.ts";
import { fileOutline } from "./_lib/file_outline.ts";
import { folderMap } from "./_lib/folder_map.ts";
import type { Outline } from "./_lib/outline_entry.ts";
import { sourceFields, SourceFiles } from "./_lib/source_files.ts";

/** A symbol keeps the text form out of the JSON form. */
const LINES = Symbol();

const input = z.object({
  path: pathField("read").default("."),
  full: rare(z.boolean().default(false).describe("Leave nothing out of a file's outline")),
  offset: rare(z.number().int().min(0).default(0).describe("A file's symbols to pass over, to continue")),
  ...sourceFields,
});

async function outlineOf(args: z.output<typeof input>, files: SourceFiles, ctx: Context): Promise<Outline> {
  if (!files.isOneFile) return await folderMap(files, ctx);
  const sources = await files.read(await files.list());
  const [symbols] = await symbolsOf(sources, { signal: ctx.signal });
  return fileOutline(sources[0], symbols, args, ctx);
}

export default defineTool({
  name: "code_outline",
  level: "L1",
  everyday: true,
  description: "List a source file's symbols with signatures and lines, or map a folder.",
  details: `It knows ${LANGUAGE_LIST}. A file's outline gives up detail to stay under a sixth of the file, ` +
    "and a folder's to fit one reply. Both say what they left out.",
  input,
  examples: [{ path: "src/cart.ts" }, { path: "src" }],
  async run(args, ctx) {
    const files = new SourceFiles(args, ctx);
    const { symbols, lines, remarks, next } = await outlineOf(args, files, ctx);
    files.warn();
    return { path: args.path, ...next && { next }, note: remarks.join(" "), symbols, [LINES]: lines };
  },
  cli: { positionals: ["path"] },
  render: (result) => result[LINES].join("\n"),
  notes: ({ note }) => note ? [`[${note}]`] : [],
});
