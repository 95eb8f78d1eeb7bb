import { ToolError } from "#base/errors.ts";
import { counted, shorten } from "#base/text/strings.ts";
import { endsLinesWithCr } from "../../../_engines/text/mod.ts";
import { parseCodexPatch } from "./codex_format.ts";
import type { FilePatch } from "./model.ts";
import { parseUnifiedDiff } from "./unified_format.ts";

/** Reads either format. What stands around the patch, such as a heredoc or a commit message, is passed over. */
export function parsePatch(patch: string): FilePatch[] {
  const lines = patch.replace(/^\ufeff/, "").split(endsLinesWithCr(patch) ? "\r" : "\n");
  if (lines.at(-1) === "") lines.pop();
  const first = lines.find((line) =>
    /^(\s*\*\*\* Begin Patch|\*\*\* (Add|Update|Delete) File:|diff --git |--- )/.test(line)
  );
  if (first === undefined) {
    const next = lines.length === 1
      ? "Give the patch's text, not the name of its file."
      : patch.includes("\x1b[")
      ? "It holds colour codes; make it again with --color=never."
      : 'Start with "*** Begin Patch", or with the "--- a/file" and "+++ b/file" lines of a unified diff.';
    throw new ToolError("invalid_arguments", "This is neither a Codex patch nor a unified diff.", next);
  }
  const isCodex = first.trimStart().startsWith("***");
  // In a diff with LF headers a CR belongs to the patched file; otherwise the patch itself was saved with CRLF.
  const plain = isCodex || first.endsWith("\r") ? lines.map((line) => line.replace(/\r$/, "")) : lines;
  const files = isCodex ? parseCodexPatch(plain) : parseUnifiedDiff(plain);
  if (files.length === 0) {
    const next = isCodex ? undefined : 'A "+++" line must follow each "---" line, as diff -u writes them.';
    throw new ToolError("invalid_arguments", "The patch changes no file.", next);
  }
  return files;
}

/** A warning about the files of which `diff -r` only says that they are on one side. */
export function leftOutOf(patch: string): string | undefined {
  const notices = patch.match(/^Only in .*: .*/gm);
  if (!notices) return undefined;
  return `The diff has no content for ${counted(notices.length, "file")}, so none was added or deleted ` +
    `(${shorten(notices.join("; "), 300)}). diff -N includes them.`;
}
