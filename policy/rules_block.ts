/** The name under which a rules update is journalled. */
export const RULES_TOOL = "rules";

/** Raise it with any change of wording, or two releases would keep rewriting each other's block. */
const VERSION = 3;
const MARKER = /<!--\s*codextools:auto-agent-rules(?::v(\d+))?:(start|end)\s*-->/g;

const BLOCK = `<!-- codextools:auto-agent-rules:v${VERSION}:start -->
## CodexTools

When the CodexTools MCP server is connected, use it for files and commands.

- Find with \`fs_search_text\`, then read only the lines you need with \`fs_read_text\`.
- Edit with \`fs_replace_text\` or \`fs_apply_patch\`, and across files with \`fs_replace_batch\`. Encodings and line endings are kept.
- \`fs_undo\` takes a change back, and \`fs_history\` lists them.
- Run programs with \`proc_run\` and a \`reason\`. There is no shell, so no pipes or redirection.
- Start servers and watchers with \`proc_start\`, and end them with \`proc_stop\`.

codextools maintains this block. Put your own rules outside its markers.
<!-- codextools:auto-agent-rules:v${VERSION}:end -->`;

export type RulesFileName = "AGENTS.md" | "CLAUDE.md";

/** What to do to a rules file: replace a range of its LF text, or nothing. */
export type RulesDecision =
  | { state: "current" | "newer" }
  | { state: "missing" | "outdated"; start: number; end: number; text: string };

export function rulesFileFor(hints: readonly (string | undefined)[]): RulesFileName {
  return hints.some((hint) => hint?.toLowerCase().includes("claude")) ? "CLAUDE.md" : "AGENTS.md";
}

/**
 * `text` has LF endings. `importsAgents` is for a new CLAUDE.md beside an AGENTS.md,
 * which Claude Code would otherwise stop reading.
 */
export function decideRules(text: string, importsAgents: boolean): RulesDecision {
  const markers = [...text.matchAll(MARKER)];
  // Only a start directly followed by an end is a block: an orphan marker must not claim the user's text.
  const at = markers.findIndex((marker, index) => marker[2] === "start" && markers[index + 1]?.[2] === "end");
  if (at < 0) {
    const gap = text === "" || text.endsWith("\n\n") ? "" : text.endsWith("\n") ? "\n" : "\n\n";
    const added = `${gap}${importsAgents ? "@AGENTS.md\n\n" : ""}${BLOCK}\n`;
    return { state: "missing", start: text.length, end: text.length, text: added };
  }
  const [open, close] = [markers[at], markers[at + 1]];
  const version = Math.min(Number(open[1] ?? 0), Number(close[1] ?? 0));
  if (version > VERSION) return { state: "newer" };
  const [start, end] = [open.index, close.index + close[0].length];
  // White space is not compared, so that we never fight a Markdown formatter.
  const squeezed = (block: string): string => block.replace(/\s+/g, "");
  if (squeezed(text.slice(start, end)) === squeezed(BLOCK)) return { state: "current" };
  return { state: "outdated", start, end, text: BLOCK };
}
