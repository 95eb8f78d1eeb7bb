// Recognises failures that come from how we run a command, and gives the cure.
import { shorten } from "#base/text/strings.ts";
import type { Context } from "../../tool.ts";
import type { CommandLaunch } from "./command_fields.ts";
import type { Log } from "./output/log.ts";
import { NO_EDITOR } from "./unattended.ts";

const SEARCHED_BYTES = 64 * 1024;

const WANTS_PASSWORD =
  /terminal prompts disabled|terminal is required|Host key verification failed|Permission denied \(.*password/;
const WANTS_TERMINAL =
  /not (an? |to a |from a |an interactive )(tty|terminal)|Inappropriate ioctl|raw ?mode|\/dev\/tty|EOF when reading a line|failed tty/i;
/** Output that stops in the middle of a line, where the answer would be typed. */
const ENDS_IN_QUESTION = /[?:)\]] $/;
const WROTE_OUTSIDE = /Read-only file system|\bEROFS\b/i;
const TOUCHED_GUARDED = /Permission denied(?! \()|\bEACCES\b|resource busy|\bEBUSY\b/i;
/** In the sandbox a device stands in a denied file's place. */
const GIT_MET_DENIED = /: unsupported file type|can only add regular files/;
const NEEDS_NETWORK =
  /Network is unreachable|resolve host|name resolution|Connection refused|connect to|\b(ENETUNREACH|EAI_AGAIN|ENOTFOUND|ECONNREFUSED)\b/i;
const SHELL_WOULD_EXPAND = /^[^\s-]\S*(\*|\{[\w.-]*,[\w.,-]*\})|^\*|^~(\/|$)|^\$\{?\w/;

/** For a command that has failed, judged by the end of its output. */
export function failureHints({ command, terminal }: CommandLaunch, log: Log, ctx: Context): string[] {
  const { settings: { sandbox, allowShell }, view } = ctx;
  const output = log.text(log.end - SEARCHED_BYTES);
  const onTerminal = `use ${view.tool("proc_start")} with ${view.args({ tty: true })}`;
  const unexpanded = command.slice(1).find((word) =>
    SHELL_WOULD_EXPAND.test(word) && !/\s/.test(word) && output.includes(word)
  );
  const withoutTerminal = output.includes(NO_EDITOR)
    ? "It wanted an editor, and nobody is there. Pass the text (git commit -m, -F or --no-edit), " +
      `name a script in env as GIT_EDITOR, GIT_SEQUENCE_EDITOR or EDITOR, or ${onTerminal}.`
    : WANTS_PASSWORD.test(output)
    ? "It wanted to ask for credentials, and nobody is there. The user can sign in or set up a credential " +
      `helper; or name a script in env as GIT_ASKPASS, or ${onTerminal}.`
    : (WANTS_TERMINAL.test(output) || ENDS_IN_QUESTION.test(output)) &&
      `It seems to need a terminal: pass its answers as flags or stdin, or ${onTerminal}.`;
  return [
    !terminal && withoutTerminal,
    unexpanded !== undefined &&
    `No shell ran it, so globs, ~ and $NAME are not expanded: it got ${
        shorten(unexpanded, 60)
      } as written. ` +
      (allowShell
        ? `Pass ${view.args({ shell: true })}.`
        : `Spell it out; ${view.tool("fs_list")} finds files.`),
    sandbox !== "off" && WROTE_OUTSIDE.test(output) &&
    "The sandbox probably caused this: a command can write only in the workspace and $TMPDIR. " +
      "The user can add a folder with allow_dir.",
    sandbox !== "off" && TOUCHED_GUARDED.test(output) &&
    "The sandbox may have caused this: it shuts denied paths, credential stores and the settings of codextools. " +
      "Only the user can change that, with deny, allow_credentials or allow_dir.",
    sandbox !== "off" && GIT_MET_DENIED.test(output) &&
    "The sandbox probably caused this: git cannot read a denied file. Name the other paths, or have git ignore it.",
    sandbox === "offline" && NEEDS_NETWORK.test(output) &&
    'The sandbox probably caused this: "offline" cuts the network, and servers that other commands started.',
  ].filter((hint) => hint !== false);
}
