// Recognises failures that come from how we run a command, and gives the cure.
import { IS_LINUX } from "#base/system/platform.ts";
import { shorten } from "#base/text/strings.ts";
import type { Context } from "../../tool.ts";
import { isOffline, type SandboxKind } from "../../_engines/process/mod.ts";
import type { Running } from "./background.ts";
import { NO_EDITOR } from "./unattended.ts";

const SEARCHED_BYTES = 64 * 1024;

const WANTS_PASSWORD =
  /terminal prompts disabled|terminal is required|Host key verification failed|Permission denied \(.*password/;
const WANTS_TERMINAL =
  /not (an? |to a |from a |an interactive )(tty|terminal)|Inappropriate ioctl|raw ?mode|\/dev\/tty|EOF when reading a line|failed tty/i;
/** Output that stops in the middle of a line, where the answer would be typed. */
const ENDS_IN_QUESTION = /[?:)\]] $/;
/** SQLite, and git when it pushes to a folder, do not pass on the system's words. */
const WROTE_OUTSIDE =
  /Read-only file system|\bEROFS\b|write a readonly database|unable to create temporary object directory/i;
const TOUCHED_GUARDED = /Permission denied(?! \()|\bEACCES\b|resource busy|\bEBUSY\b/i;
/** In the sandbox a device stands in a denied file's place. */
const GIT_MET_DENIED = /: unsupported file type|can only add regular files/;
const NEEDS_NETWORK =
  /Network is unreachable|resolve host|name resolution|Connection refused|connect to|\b(ENETUNREACH|EAI_AGAIN|ENOTFOUND|ECONNREFUSED)\b/i;
/** Codex refuses a socket in this way, and on macOS a write too. */
const NOT_PERMITTED = /Operation not permitted|\bEPERM\b/i;
const NEEDS_PRIVILEGE = /no new privileges|must be (setuid|owned by uid 0)|snap-confine|newuidmap/i;
const SANDBOX_FAILED = /^bwrap: |^sandbox-exec: |panicked at linux-sandbox/m;
const SHELL_WOULD_EXPAND = /^[^\s-]\S*(\*|\{[\w.-]*,[\w.,-]*\})|^\*|^~(\/|$)|^\$\{?\w/;

/** For a command that has failed, judged by the end of its output. */
export function failureHints({ launch: { command, terminal }, child, log }: Running, ctx: Context): string[] {
  const { settings: { allowShell }, view } = ctx;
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
    ...child.sandbox ? sandboxHints(child.sandbox, output, ctx) : [],
  ].filter((hint) => hint !== false);
}

function sandboxHints(kind: SandboxKind, output: string, { settings, view }: Context): (string | false)[] {
  const limits = settings.clientSandbox?.limits;
  const name = kind === "codex" ? "Codex's sandbox" : "The sandbox";
  const orAsk = `${view.args({ unconfined: true })} asks the user to run it outside.`;
  const writes = limits
    ? "a command can write only where Codex's own can, which by default leaves out .git and the home folder"
    : `a command can write only in the workspace${
      kind === "strict" ? " and $TMPDIR" : ", the temp folder and package caches"
    }`;
  const hasDenials = kind === "strict" || settings.deny.length > 0 ||
    (limits !== undefined &&
      (limits.deniedGlobs.length > 0 || limits.rules.some((rule) => rule.access === "deny")));
  const network = settings.sandbox === "offline" ? '"offline" cuts the network' : "it cuts the network";
  return [
    (WROTE_OUTSIDE.test(output) || (!IS_LINUX && NOT_PERMITTED.test(output))) &&
    `${name} probably caused this: ${writes}. The user can add a folder with allow_dir; ${orAsk}`,
    hasDenials && TOUCHED_GUARDED.test(output) &&
    `${name} may have caused this: it shuts denied paths${
      kind === "strict" ? ", credential stores and the settings of codextools" : ""
    }. Only the user can change that.`,
    hasDenials && GIT_MET_DENIED.test(output) &&
    `${name} probably caused this: git cannot read a denied file. Name the other paths, or have git ignore it.`,
    isOffline(settings) && (NEEDS_NETWORK.test(output) || NOT_PERMITTED.test(output)) &&
    `${name} probably caused this: ${network}, even to a server that another command started. ${orAsk}`,
    NEEDS_PRIVILEGE.test(output) &&
    `${name} probably caused this: nothing in it gains rights, as sudo does. ${orAsk}`,
    SANDBOX_FAILED.test(output) && `${name} itself may have failed to start; ${orAsk}`,
  ];
}
