import * as z from "zod";
import { pathField, rare } from "../fields.ts";
import { type Context, defineTool } from "../tool.ts";
import { LANGUAGE_LIST, MARKDOWN_ENDINGS } from "../_engines/syntax/mod.ts";
import { fileOutline } from "./_lib/file_outline.ts";
import { folderMap } from "./_lib/folder_map.ts";
import type { Outline } from "./_lib/outline_entry.ts";
import { sourceFields, SourceFiles } from "./_lib/source_files.ts";

/** A symbol keeps the text form out of the JSON form. */
const LINES = Symbol();

const input = z.object({
  path: pathField("read").default("."),
  full: rare(
    z.boolean().default(false).describe(
      "Leave nothing out of a file's outline, and map a folder's tests too",
    ),
  ),
  offset: rare(z.number().int().min(0).default(0).describe("A file's symbols to pass over, to continue")),
  ...sourceFields,
});

/** A folder's Markdown files are mapped only if it holds no code. */
async function filesOf(args: z.output<typeof input>, ctx: Context): Promise<[SourceFiles, string[]]> {
  const code = new SourceFiles(args, ctx);
  const listed = await code.list();
  if (listed.length > 0) return [code, listed];
  const documents = new SourceFiles({ ...args, endings: MARKDOWN_ENDINGS }, ctx);
  return [documents, await documents.list()];
}

async function outlineOf(args: z.output<typeof input>, ctx: Context): Promise<Outline> {
  const [files, listed] = await filesOf(args, ctx);
  const sources = files.isOneFile ? await files.read(listed) : undefined;
  const outline = sources
    ? fileOutline(sources[0], (await files.symbolsOf(sources))[0], args, ctx)
    : await folderMap(files, listed, args.full, ctx);
  files.warn();
  return outline;
}

export default defineTool({
  name: "code_outline",
  level: "L1",
  everyday: true,
  description: "List a source file's symbols with signatures and lines, or map a folder.",
  details:
    `It knows ${LANGUAGE_LIST}, and Markdown headings. A file's outline gives up detail to stay under a sixth of the file, ` +
    "and a folder's to fit one reply. Both say what they left out.",
  input,
  examples: [{ path: "src/cart.ts" }, { path: "src" }],
  async run(args, ctx) {
    const { symbols, lines, remarks, next } = await outlineOf(args, ctx);
    return { path: args.path, ...next && { next }, note: remarks.join(" "), symbols, [LINES]: lines };
  },
  cli: { positionals: ["path"] },
  render: (result) => result[LINES].join("\n"),
  notes: ({ note }) => note ? [`[${note}]`] : [],
});
