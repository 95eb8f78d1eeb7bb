// Gets the edit for a rename from the server, and makes up for what servers get wrong in it.
import type { Location, TextEdit, WorkspaceEdit } from "vscode-languageserver-protocol";
import { ToolError } from "#base/errors.ts";
import {
  canOpen,
  definitionsOf,
  frameworkOf,
  isOwnFile,
  kebabCase,
  type LanguageServer,
  namePattern,
  paramsOf,
  pathOfUri,
  type ProjectEdit,
  projectEditOf,
  referencesOf,
  requireOwnFile,
  type RewrittenFile,
  SourceText,
  type Spot,
  wholeAnswer,
} from "../../_engines/lsp/mod.ts";
import { withLf } from "../../_engines/text/mod.ts";
import type { Context } from "../../tool.ts";
import { type NameTarget, unknownTarget } from "./name_target.ts";
import { relativesOf } from "./overrides.ts";
import { addUnlistedUses } from "./unlisted_uses.ts";

/** Asked at an imported name, TypeScript would only give the import an alias. */
export async function atDefinition(
  target: NameTarget,
  server: LanguageServer,
  ctx: Context,
): Promise<NameTarget> {
  await server.openAsRead([target.source], ctx);
  const [definition] = await definitionsOf(target, server, ctx.signal);
  const path = definition && pathOfUri(definition.uri);
  if (!path || path === target.source.path || ctx.paths.isDenied(path)) return target;
  if (!isOwnFile(path, server) || !canOpen(path, server)) return target;
  const source = await SourceText.read(path, ctx);
  const [offset, end] = [definition.range.start, definition.range.end].map((each) => source.offsetOf(each));
  return source.text.slice(offset, end) === target.name ? { ...target, source, offset } : target;
}

/** jdtls sends one edit from a file's first use to its last. This gives one for each word that it changes. */
function splitIntoWords(edit: TextEdit, source: SourceText): TextEdit[] {
  let offset = source.offsetOf(edit.range.start);
  const old = source.text.slice(offset, source.offsetOf(edit.range.end));
  const [before, after] = [old, edit.newText].map((text) => text.split(/([\p{ID_Continue}$]+)/u));
  if (before.length !== after.length || before.length <= 3) return [edit];
  return before.flatMap((part, index) => {
    const range = { start: source.positionOf(offset), end: source.positionOf(offset += part.length) };
    return withLf(part) === withLf(after[index]) ? [] : { range, newText: after[index] };
  });
}

/** Vue reads `:count` as `:count="count"`. Its plugin renames the prop there, and so the variable with it. */
function isShorthandProp({ range, newText }: TextEdit, source: SourceText): boolean {
  const { path, text } = source;
  const [start, end] = [source.offsetOf(range.start), source.offsetOf(range.end)];
  const isBound = /\s(v-bind)?:$/.test(text.slice(Math.max(0, start - 10), start));
  // After a colon in an expression, as in `:size="big ? 2 :count"`, it stands inside a value's quotes.
  const isInTag = () =>
    /<[\w.-]+(?:[^"'<>]|"[^"]*"|'[^']*')*$/.test(text.slice(Math.max(0, start - 4000), start));
  return frameworkOf(path)?.name === "vue" && !newText.includes("=") && isBound &&
    /^(\s*\/?>|\s+[^\s=])/.test(text.slice(end, end + 200)) && isInTag();
}

async function tidy(
  { texts }: ProjectEdit,
  oldName: string,
  server: LanguageServer,
  ctx: Context,
): Promise<void> {
  const kebab = kebabCase(oldName);
  for (const [path, edits] of texts) {
    requireOwnFile(path, server, ctx);
    const source = server.sourceOf(path) ?? await SourceText.read(path, ctx);
    texts.set(
      path,
      edits.flatMap((edit) => {
        const old = source.text.slice(source.offsetOf(edit.range.start), source.offsetOf(edit.range.end));
        // Vue's plugin puts the new name in camel case also where the template had the old one in kebab case.
        const isKebab = old === kebab && old !== oldName && frameworkOf(path);
        const spelled = isKebab ? { ...edit, newText: kebabCase(edit.newText) } : undefined;
        if (isShorthandProp(edit, source)) {
          const variable = old.replace(/-(\w)/g, (_, letter) => letter.toUpperCase());
          return { ...edit, newText: `${(spelled ?? edit).newText}="${variable}"` };
        }
        return spelled ?? splitIntoWords(edit, source);
      }),
    );
  }
}

export async function askForRename(
  target: NameTarget,
  newName: string,
  server: LanguageServer,
  ctx: Context,
): Promise<{ edit: ProjectEdit; references: Location[]; holders: string[] }> {
  const family = [target, ...(await relativesOf(target, target.name, server, ctx)).all];
  const askAt = async (spot: Spot): Promise<{ edit: ProjectEdit; references: Location[] }> => {
    const params = { ...paramsOf(spot), newName };
    const edit = projectEditOf(
      await server.connection.request<WorkspaceEdit | null>("textDocument/rename", params, ctx.signal),
    );
    const references = edit.texts.size > 0 ? await referencesOf(spot, server, ctx.signal) : [];
    if (server.profile.renamesOnlyListedFiles) {
      await addUnlistedUses(edit, references, [target.name, newName], server, ctx);
    }
    return { edit, references };
  };
  const { answer: { edit, references }, holders } = await wholeAnswer(server, {
    about: family.map(({ source }) => source),
    pattern: namePattern(target.name),
    async ask() {
      const [whole, ...rest] = await Promise.all(family.map(askAt));
      for (const { edit, references } of rest) {
        for (const [path, edits] of edit.texts) {
          whole.edit.texts.set(path, [...whole.edit.texts.get(path) ?? [], ...edits]);
        }
        whole.references = whole.references.concat(references);
      }
      return whole;
    },
    filesIn: ({ edit }) => [...edit.texts.keys()],
  }, ctx);
  if (edit.texts.size === 0) throw unknownTarget(target, server, ctx);
  await tidy(edit, target.name, server, ctx);
  return { edit, references, holders };
}

/** A server whose index is behind the disk would put the new name in the wrong place. */
export function requireOldName({ file, splices }: RewrittenFile, oldName: string, newName: string): void {
  const text = withLf(file.raw);
  const isOldName = (old: string): boolean => old.includes(oldName) || old === kebabCase(oldName);
  if (splices.every((each) => each.text !== newName || isOldName(text.slice(each.start, each.end)))) return;
  const cause = `The language server would replace text other than "${oldName}" in ${file.shown}.`;
  throw new ToolError("conflict", cause, "Nothing was changed. Its index may be out of date; try again.");
}
