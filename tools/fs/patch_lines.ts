import * as z from "zod";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { pathField } from "../fields.ts";
import { counted } from "#base/text/strings.ts";
import { defineTool } from "../tool.ts";
import { openTextFile, refuseStaleLines, transact } from "../_engines/transaction/mod.ts";
import {
  diffOfSplices,
  encodingFor,
  fitSplices,
  Lines,
  linesOf,
  renderChange,
  SHORT_DIFF_LINES,
  type Splice,
  withLf,
} from "../_engines/text/mod.ts";
import { saveEdit } from "./_lib/save_edit.ts";
import { encodingField, forceField, permanentField } from "./_lib/shared_fields.ts";

/** Replaces the lines from index `from` up to `to`. Whether the text ends in a newline does not change. */
function spliceLines(lines: Lines, from: number, to: number, content: string): Splice {
  const { text } = lines;
  const lacksNewline = text !== "" && !text.endsWith("\n");
  const offsetOf = (index: number): number =>
    lines.startOf(index) + Number(lacksNewline && index === lines.length);
  const [start, end] = [offsetOf(from), offsetOf(to)];
  const whole = linesOf(content).map((line) => `${line}\n`).join("");
  if (end <= text.length) return { start, end, text: whole };
  // An empty last line exists only by its newline.
  const unterminated = /(^|\n)\n$/.test(whole) ? whole : whole.slice(0, -1);
  if (start > text.length) {
    return { start: text.length, end: text.length, text: whole && `\n${unterminated}` };
  }
  const dropsNewlineBefore = whole === "" && from > 0 && lines.at(from - 1) !== "";
  return { start: dropsNewlineBefore ? start - 1 : start, end: text.length, text: unterminated };
}

export default defineTool({
  name: "fs_patch_lines",
  level: "L2",
  description: "Replace lines start_line to end_line (1-based, inclusive). Empty content deletes them; " +
    "end_line = start_line - 1 inserts before start_line.",
  details: "Over MCP, it is refused if, since those lines were read, something else has changed the file " +
    "or an earlier edit has moved them.",
  input: z.object({
    path: pathField("write"),
    start_line: z.number().int().min(1),
    end_line: z.number().int().min(0).optional().describe("Default: start_line"),
    content: z.string().default(""),
    encoding: encodingField,
    force: forceField,
    permanent: permanentField,
  }),
  examples: [{ path: "notes.txt", start_line: 2, end_line: 3, content: "one new line" }],
  async run({ path, start_line, end_line = start_line, content, encoding, force, permanent }, ctx) {
    const { value, change_id } = await transact(ctx, { permanent }, async (plan) => {
      const file = await openTextFile(plan, path, encodingFor(path, ctx, encoding));
      const lines = new Lines(withLf(file.raw));
      if (!force) await refuseStaleLines(file, lines, [start_line, end_line]);
      if (end_line < start_line - 1 || end_line > lines.length) {
        const cause = `Lines ${start_line} to ${end_line} are not a range of ${file.shown}, which has ${
          counted(lines.length, "line")
        }.`;
        const args = { start_line: lines.length + 1, end_line: lines.length };
        throw new ToolError("invalid_arguments", cause, advice`To add lines at the end, pass ${{ args }}.`);
      }
      const splices = fitSplices(file.raw, [
        spliceLines(lines, start_line - 1, end_line, withLf(content)),
      ]);
      await saveEdit(plan, file, splices, force, ctx);
      return { file, splices, line_count_before: lines.length };
    });
    const { file, splices, line_count_before } = value;
    const removed_lines = end_line - start_line + 1;
    const added_lines = linesOf(content).length;
    return {
      path,
      encoding: file.encoding.name,
      start_line,
      end_line,
      insert_mode: removed_lines === 0,
      removed_lines,
      added_lines,
      line_count_before,
      line_count_after: line_count_before - removed_lines + added_lines,
      change_id,
      diff: diffOfSplices(file.raw, splices, SHORT_DIFF_LINES),
    };
  },
  cli: { positionals: ["path", "start_line", "end_line"], stdin: "content" },
  render(result, view) {
    const { path, removed_lines, added_lines, line_count_after } = result;
    return renderChange(
      `${view.path(path)}: -${removed_lines} +${added_lines}, now ${counted(line_count_after, "line")}`,
      result,
      view,
    );
  },
});
