import * as z from "zod";
import { pathField, rare } from "../fields.ts";
import { defineTool } from "../tool.ts";
import { binaryEncodingField, rangeFields, readRange } from "./_lib/read/read_range.ts";
import { describeRead, lineNumberer, renderRead } from "./_lib/read/read_view.ts";
import { encodingField } from "./_lib/shared_fields.ts";

export default defineTool({
  name: "fs_read_text",
  level: "L1",
  everyday: true,
  description:
    "Read a text file of any size as numbered lines. A zip or jar gives its entries; read one as a.zip!/entry.",
  details: "A BOM decides the encoding, then `encoding`, then the `encodings` setting. " +
    "CRLF is given as LF. `line_count` is null when a file over 64 MB " +
    "was not read to its end. An archive entry may be 64 MB.",
  input: z.object({
    path: pathField("read"),
    ...rangeFields,
    encoding: encodingField,
    binary_encoding: rare(binaryEncodingField.default("base64")),
    line_numbers: rare(z.boolean().default(true).describe("Number the lines of a text reply")),
  }),
  examples: [{ path: "README.md", start_line: 1, end_line: 40 }, { path: "server.log", start_line: -100 }],
  async run(args, ctx) {
    const { stream, view } = ctx;
    const isArchive = args.jar_entry !== undefined || /\.(zip|jar)$|![\\/]/i.test(args.path);
    let numberer: ((text: string) => string) | undefined;
    let ending = "\n";
    const emit = stream && !isArchive && ((text: string, firstLine: number) => {
      ending = text.at(-1) ?? ending;
      return stream("stdout", args.line_numbers ? (numberer ??= lineNumberer(firstLine, view))(text) : text);
    });
    const { read } = await readRange(args, ctx.page().room, ctx, emit || undefined);
    if (ending !== "\n" && args.line_numbers) await stream!("stdout", "\n");
    return { ...read, line_numbers: args.line_numbers };
  },
  cli: { positionals: ["path"] },
  render: (read, view) => read.line_numbers ? renderRead(read, view) : read.content,
  notes: (read, view) => describeRead(read, view),
});
