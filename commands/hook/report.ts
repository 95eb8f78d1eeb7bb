// What the model is told after a call of its client's own tools.
import { toToolError } from "#base/errors.ts";
import { counted, shorten } from "#base/text/strings.ts";
import type { RecordedCall } from "../../tools/_engines/history/mod.ts";
import { announceEdit } from "../../tools/_engines/transaction/mod.ts";
import type { Context } from "../../tools/tool.ts";

const NAMES_SHOWN = 3;

/** One line if the command destroyed anything. A model that only built or added something is told nothing. */
export function describeCommand(
  { change_id, deleted, overwritten, movedRefs }: RecordedCall,
  { view }: Context,
): string[] {
  const part = (verb: string, names: string[], noun: string): string[] => {
    if (names.length === 0) return [];
    const shown = names.slice(0, NAMES_SHOWN).map((name) => shorten(name, 100)).join(", ");
    return [
      `${verb} ${names.length > NAMES_SHOWN ? `${counted(names.length, noun)}, such as ` : ""}${shown}`,
    ];
  };
  const parts = [
    ...part("deleted", deleted.map(view.path), "file"),
    ...part("overwrote", overwritten.map(view.path), "file"),
    ...part("moved or dropped git's", movedRefs, "ref"),
  ];
  if (parts.length === 0) return [];
  const undo = view.advice([{ tool: "fs_undo", args: { change_id } }]);
  return [`codextools: this command ${parts.join("; ")}. If that was not meant, ${undo} takes it back.`];
}

/** Warns of the errors that an edit brought in: those of syntax, and those that a running language server finds. */
export async function checkEdit({ files }: RecordedCall, ctx: Context): Promise<void> {
  try {
    const edits = await Promise.all(
      files.map(async ({ path, before, after }) => ({
        path,
        before: await before?.read(),
        after: await after?.read(),
      })),
    );
    const { newSyntaxErrors } = await import("../../tools/_engines/syntax/mod.ts");
    const written = edits.flatMap(({ after, ...edit }) => after ? [{ ...edit, after }] : []);
    const [errors] = await Promise.all([newSyntaxErrors(written, ctx), announceEdit(edits, ctx)]);
    errors.forEach(ctx.warn);
  } catch (error) {
    ctx.warn(`The edit could not be checked for errors: ${toToolError(error).message}`);
  }
}
