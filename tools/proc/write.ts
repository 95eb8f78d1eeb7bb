import * as z from "zod";
import { ToolError } from "../../policy/_base/errors.ts";
import { encodeExactly } from "../_engines/text/encoding.ts";
import { counted, formatBytes, utf8 } from "../../policy/_base/text.ts";
import { defineTool } from "../tool.ts";
import { within } from "../../policy/_base/waiting.ts";
import { describeState, findProcess, processIdField, stateOf } from "./_lib/background.ts";
import { auditCommand } from "./_lib/audit.ts";

const MAX_QUEUED_BYTES = 64 * 1024 * 1024;
const WAIT_FOR_READER_MS = 2000;

export default defineTool({
  name: "proc_write",
  level: "L3",
  stateful: true,
  description: "Send text to a background process's stdin. No newline is added.",
  details: "stdin is a pipe, not a terminal. Text that the process has not taken within 2 seconds stays " +
    `queued, up to ${formatBytes(MAX_QUEUED_BYTES)}, and \`pending\` is true.`,
  input: z.object({
    process_id: processIdField,
    text: z.string().optional(),
    close_stdin: z.boolean().default(false),
  }).refine((args) => args.text !== undefined || args.close_stdin, "Give text, close_stdin or both."),
  examples: [{ process_id: "repl", text: "1 + 1\n" }, { process_id: "repl", text: "", close_stdin: true }],
  async run({ process_id, text = "", close_stdin }, ctx) {
    const process = findProcess(process_id, ctx.view);
    const { stdin } = process;
    const { encoding } = process.launch;
    const bytes = encoding ? encodeExactly(text, encoding, `the input of ${process_id}`) : utf8(text);
    const unwritable = (why: string): ToolError =>
      new ToolError(
        "conflict",
        `${why}, so it takes no input.`,
        `${ctx.view.tool("proc_read")} shows its output.`,
      );
    if (process.exit) throw unwritable(describeState(stateOf(process)));
    if (stdin.closed && bytes.length > 0) throw unwritable(`The stdin of ${process_id} was closed`);
    if (stdin.queuedBytes + bytes.length > MAX_QUEUED_BYTES) {
      const cause = `At most ${formatBytes(MAX_QUEUED_BYTES)} may wait for a process to read them.`;
      throw new ToolError("too_large", cause, "Send less, or pass a file as an argument.");
    }
    stdin.queuedBytes += bytes.length;
    const written = (bytes.length > 0 ? stdin.writer.write(bytes) : Promise.resolve())
      .then(() => true, () => false)
      .finally(() => stdin.queuedBytes -= bytes.length);
    if (close_stdin && !stdin.closed) stdin.writer.close().catch(() => {});
    stdin.closed ||= close_stdin;
    const taken = await within(WAIT_FOR_READER_MS, written);
    if (taken === false) throw unwritable(`${process_id} has closed its stdin`);
    return { ...stateOf(process), bytes_written: bytes.length, pending: !taken, stdin_closed: stdin.closed };
  },
  cli: { positionals: ["process_id", "text"], stdin: "text" },
  render: ({ process_id, bytes_written, pending, stdin_closed }) =>
    `${pending ? "Queued" : "Sent"} ${counted(bytes_written, "byte")} for ${process_id}` +
    `${pending ? ", which is not reading yet" : ""}${stdin_closed ? "; its stdin is closed" : ""}.`,
  audit: auditCommand,
});
