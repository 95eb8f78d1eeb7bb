import * as z from "zod";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { counted, formatBytes, utf8 } from "#base/text/strings.ts";
import { sleep, within } from "#base/async/waiting.ts";
import { encodeExactly } from "../_engines/text/mod.ts";
import { rare } from "../fields.ts";
import { type Context, defineTool } from "../tool.ts";
import { auditCommand } from "./_lib/audit.ts";
import { compilePattern, describeWait, WAIT_SECONDS, type Waited, waitOn } from "./_lib/awaiting.ts";
import {
  type Background,
  describeState,
  findProcess,
  processIdField,
  type ProcessState,
  requireScreen,
  stateOf,
} from "./_lib/background.ts";
import { secondsField, waitForField } from "./_lib/command_fields.ts";
import { MAX_QUEUED_BYTES } from "./_lib/input.ts";
import { type LogPage, pageNotes, takeUnread, withOutput } from "./_lib/output/log_page.ts";
import { inputOfKey } from "./_lib/terminal/keys.ts";
import { typing } from "./_lib/terminal/typing.ts";

const WAIT_FOR_READER_MS = 2000;
const MAX_KEYS = 200;
/** Many programs take all that one read gives them for one key, and Escape with the next key for a chord. */
const PAUSE_MS = { afterKey: 15, afterEscape: 100 };
const [INTERRUPT, ESCAPE] = [0x03, 0x1b];
const END_OF_INPUT_KEY = "Control+d";
const SIGNALS = [
  "SIGINT",
  "SIGTERM",
  "SIGHUP",
  "SIGQUIT",
  "SIGKILL",
  "SIGUSR1",
  "SIGUSR2",
  "SIGSTOP",
  "SIGCONT",
] as const;

interface Typed {
  text?: string;
  keys?: string[];
  close_stdin: boolean;
}

interface Sent extends ProcessState {
  bytes_written: number;
  pending: boolean;
  stdin_closed: boolean;
  signal_sent?: string;
}

type WriteResult = Sent | Sent & Waited & LogPage & { found: boolean };

export default defineTool({
  name: "proc_write",
  level: "L3",
  stateful: true,
  description: "Send text (no newline is added), then keys, then a signal to a background process. " +
    "With wait_for it returns the answer.",
  details: "Text that the process has not taken within 2 seconds stays queued, up to " +
    `${
      formatBytes(MAX_QUEUED_BYTES)
    }, and \`pending\` is true. On a terminal, a line break in the text is the ` +
    "Enter key, and `close_stdin` is Control+d. A signal goes to the process group. `wait_for` sees only what " +
    "follows the write, and the CLI exits with 1 when it did not appear.",
  input: z.object({
    process_id: processIdField,
    text: z.string().optional(),
    keys: z.array(z.string().min(1)).max(MAX_KEYS).optional().describe(
      "For a tty: Enter, ArrowDown, Control+c",
    ),
    signal: z.enum(SIGNALS).optional(),
    close_stdin: z.boolean().default(false),
    wait_for: waitForField("Regex"),
    timeout_sec: rare(secondsField(0).default(WAIT_SECONDS).describe("How long wait_for may take")),
  }).refine(
    (args) => args.text !== undefined || args.keys || args.signal || args.close_stdin,
    "Give text, keys, signal or close_stdin.",
  ),
  examples: [
    { process_id: "repl", text: "1 + 1\n", wait_for: ">>> " },
    { process_id: "menu", keys: ["ArrowDown", "Enter"] },
    { process_id: "repl", text: "", close_stdin: true },
  ],
  async run(args, ctx): Promise<WriteResult> {
    const process = findProcess(args.process_id, ctx);
    const { screen, log } = process;
    const pattern = await compilePattern(args.wait_for, ctx);
    await screen?.caughtUp();
    const pieces = piecesOf(args, process);
    const from = log.end;
    const rowsBefore = screen?.rows() ?? [];
    const isTaken = await send(pieces, process, ctx);
    if (args.close_stdin && !screen) process.input?.close();
    if (args.signal) process.child.signal(args.signal);
    const sent = {
      bytes_written: pieces.reduce((sum, piece) => sum + piece.length, 0),
      pending: !isTaken,
      stdin_closed: process.input?.isClosed ?? true,
      ...args.signal && { signal_sent: args.signal },
    };
    if (!pattern) return { ...stateOf(process), ...sent };
    // A prompt that was on the screen already is no answer.
    const rows = (): string[] =>
      screen!.isDrawn ? screen!.rows().filter((row) => !rowsBefore.includes(row)) : [];
    const waited = await waitOn(process, { pattern, rows, from, seconds: args.timeout_sec }, ctx);
    // A cancelled reply is never read, so its output must stay new.
    ctx.signal.throwIfAborted();
    const page = await takeUnread(process, ctx);
    return { ...stateOf(process), ...sent, ...waited, found: waited.outcome === "pattern", ...page };
  },
  cli: {
    positionals: ["process_id", "text"],
    stdin: "text",
    stdinUnless: ["keys", "signal"],
    exitCode: (result) => "found" in result && !result.found ? 1 : 0,
  },
  render(result) {
    if ("found" in result) return withOutput(`${describeState(result)}${describeWait(result)}.`, result);
    const { process_id, bytes_written, pending, stdin_closed, signal_sent } = result;
    const what = [(bytes_written > 0 || !signal_sent) && counted(bytes_written, "byte"), signal_sent];
    return `${pending ? "Queued" : "Sent"} ${what.filter(Boolean).join(" and ")} for ${process_id}` +
      `${pending ? ", which is not reading yet" : ""}${stdin_closed ? "; its stdin is closed" : ""}.`;
  },
  notes: (result, view) => "found" in result ? pageNotes(result, view) : [],
  audit: auditCommand,
});

/** The text and each key as the bytes that the process gets. Throws before anything is sent. */
function piecesOf(
  { text = "", keys = [], close_stdin }: Typed,
  process: Background,
): Uint8Array[] {
  const { screen, child: { encoding } } = process;
  if (keys.length > 0) requireScreen(process, { keys });
  const pressed = screen && close_stdin ? [...keys, END_OF_INPUT_KEY] : keys;
  const presses = pressed.map((key) => inputOfKey(key, screen!.usesApplicationKeys));
  const typed = screen ? typing(text, process, screen) : [text];
  if (presses.length > 0) process.openLineBytes = 0;
  return [...typed, ...presses]
    .filter(Boolean)
    .map((piece) => encoding ? encodeExactly(piece, encoding, `the input of ${process.id}`) : utf8(piece));
}

/** Resolves to whether the process has taken it all. The rest stays queued. */
async function send(pieces: Uint8Array[], process: Background, { signal }: Context): Promise<boolean> {
  const { id, input, child } = process;
  const unwritable = (why: string): ToolError =>
    new ToolError(
      "conflict",
      `${why}, so it takes no input.`,
      advice`${{ tool: "proc_read" }} shows its output.`,
    );
  if (process.exit) throw unwritable(describeState(stateOf(process)));
  if (pieces.length === 0) return true;
  if (!input || input.isClosed) throw unwritable(`The stdin of ${id} was closed`);
  const deliver = (piece: Uint8Array): Promise<boolean> => {
    // In Codex's sandbox the terminal's signals reach only the launcher, which would then kill the program.
    const isInterrupt = piece.length === 1 && piece[0] === INTERRUPT && child.terminalModes?.sendsSignals;
    if (child.sandbox !== "codex" || !isInterrupt) return input.send(piece);
    child.signal("SIGINT");
    return Promise.resolve(true);
  };
  let written = deliver(pieces[0]);
  for (const [index, piece] of pieces.slice(1).entries()) {
    await sleep(pieces[index].at(-1) === ESCAPE ? PAUSE_MS.afterEscape : PAUSE_MS.afterKey, signal);
    written = deliver(piece);
  }
  const isTaken = await within(WAIT_FOR_READER_MS, written);
  if (isTaken === false) throw unwritable(`${id} has closed its stdin`);
  return isTaken ?? false;
}
