/** The name under which a rules update is journalled. */
export const RULES_TOOL = "rules";

/** Raise it with any change of wording, or two releases would keep rewriting each other's block. */
const VERSION = 4;
const MARKER = /<!--\s*codextools:auto-agent-rules(?::v(\d+))?:(start|end)\s*-->/g;

/** One block serves every client and every setting, so it promises nothing that a setting could take away. */
const BLOCK = `<!-- codextools:auto-agent-rules:v${VERSION}:start -->
## CodexTools

Where the CodexTools MCP server offers these tools, prefer them: they do what a shell cannot.

- Run commands with \`proc_run\`. When its reply has a \`change_id\`, \`fs_undo\` with that id restores the files that the command changed, even after \`git reset --hard\`.
- Call \`fs_checkpoint\` before risky work. \`fs_diff\` with \`since\` shows what changed after it, whoever did it, and \`fs_undo\` with \`to\` goes back. Any named \`prompt\` in \`fs_history\` mark the start of a turn.
- Edit with \`fs_replace_text\`, \`fs_apply_patch\` or \`fs_replace_batch\`. They keep encodings and line endings, and can be undone.
- Find with \`fs_search_text\` and read with \`fs_read_text\`. A reply that was cut says how to continue.
- Work on code by symbol with \`code_outline\`, \`code_read\` and \`code_edit\`, and by syntax with \`code_search\` and \`code_rewrite\`.
- With a language server installed, use \`code_references\`, \`code_rename\` and \`code_diagnostics\`.
- Start servers, watchers and interactive programs with \`proc_start\`.

codextools maintains this block. Put your own rules outside its markers.
<!-- codextools:auto-agent-rules:v${VERSION}:end -->`;

/** What to do to a rules file: replace a range of its LF text, or nothing. */
export type RulesDecision =
  | { state: "current" | "newer" }
  | { state: "missing" | "outdated"; start: number; end: number; text: string };

function findBlock(text: string): { start: number; end: number; version: number } | undefined {
  const markers = [...text.matchAll(MARKER)];
  // Only a start directly followed by an end is a block: an orphan marker must not claim the user's text.
  const at = markers.findIndex((marker, index) => marker[2] === "start" && markers[index + 1]?.[2] === "end");
  if (at < 0) return undefined;
  const [open, close] = [markers[at], markers[at + 1]];
  const version = Math.min(Number(open[1] ?? 0), Number(close[1] ?? 0));
  return { start: open.index, end: close.index + close[0].length, version };
}

export function textOutsideBlock(text: string): string {
  const block = findBlock(text);
  return block ? text.slice(0, block.start) + text.slice(block.end) : text;
}

/** `text` has LF endings. */
export function decideRules(text: string): RulesDecision {
  const block = findBlock(text);
  if (!block) {
    const gap = text === "" || text.endsWith("\n\n") ? "" : text.endsWith("\n") ? "\n" : "\n\n";
    return { state: "missing", start: text.length, end: text.length, text: `${gap}${BLOCK}\n` };
  }
  const { start, end, version } = block;
  if (version > VERSION) return { state: "newer" };
  // White space is not compared, so that we never fight a Markdown formatter.
  const squeezed = (block: string): string => block.replace(/\s+/g, "");
  if (squeezed(text.slice(start, end)) === squeezed(BLOCK)) return { state: "current" };
  return { state: "outdated", start, end, text: BLOCK };
}
