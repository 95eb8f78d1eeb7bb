/** The name under which a rules update is journalled. */
export const RULES_TOOL = "rules";

/** Raise it with any change of wording, or two releases would keep rewriting each other's block. */
const VERSION = 5;
const MARKER = /<!--\s*codextools:auto-agent-rules(?::v(\d+))?:(start|end)\s*-->/g;

/** One block serves every client and every setting, so it promises nothing that a setting could take away. */
const BLOCK = `<!-- codextools:auto-agent-rules:v${VERSION}:start -->
## CodexTools

Where the CodexTools MCP server offers these tools, use them for what a shell cannot do.

- To take back a change or a turn, look at \`fs_history\` and call \`fs_undo\`. It restores deleted files and git's state, so try it before you rebuild lost work.
- Work on code by symbol with \`code_outline\`, \`code_read\`, \`code_references\` and \`code_rename\`. \`code_diagnostics\` says what your change broke.
- Start servers and interactive programs with \`proc_start\`.
- If codextools stops a command, tell the user. Do not look for another way to run it.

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

/** The edit that takes the block out again, with the blank line that was put before it. `text` has LF endings. */
export function blockRemoval(text: string): { start: number; end: number; text: string } | undefined {
  const block = findBlock(text);
  if (!block) return undefined;
  const start = block.start - Number(text.endsWith("\n\n", block.start));
  return { start, end: block.end + Number(text[block.end] === "\n"), text: "" };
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
