import { counted } from "#base/text/strings.ts";
import { stat } from "#base/files/entries.ts";
import type { Context } from "../../tool.ts";
import { projectFiles } from "./file_stamps.ts";
import { languageIdOf, sourceGlobs } from "./languages.ts";
import type { LanguageServer } from "./server.ts";
import { SourceText } from "./source_text.ts";

/**
 * Matches a name as a whole word, in JavaScript and in PCRE2. Only ASCII continues a word here,
 * because Chinese comments put no spaces around a name.
 */
export function wordPattern(name: string): string {
  return `(?<![A-Za-z0-9_])${name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}(?![A-Za-z0-9_])`;
}

interface ProjectQuestion<Answer> {
  /** The files that it is about. */
  about: SourceText[];
  /** A word that every file in the answer is likely to hold. */
  word: string;
  ask(): Promise<Answer>;
  filesIn(answer: Answer): string[];
}

/**
 * Asks about the whole project. A server answers only for the files that it has loaded, which leaves out other
 * packages of a monorepo and tests that the build does not list. So files that hold the word but are missing
 * from the answer are opened, and it is asked again.
 */
export async function wholeAnswer<Answer>(
  server: LanguageServer,
  { about, word, ask, filesIn }: ProjectQuestion<Answer>,
  ctx: Context,
): Promise<Answer> {
  const { project: { root, language }, profile, connection } = server;
  const askAfterOpening = async (paths: string[]): Promise<Answer> => {
    await server.openAsRead(about, ctx, paths);
    const answer = await ask();
    // A server whose compiler has just crashed may send an empty answer before it exits.
    if (filesIn(answer).length === 0) await connection.ping(ctx.signal);
    return answer;
  };
  if (profile.isUnknown) {
    ctx.warn(`It is not known how ${profile.name} says that it is ready, so a first answer may be partial.`);
  }
  const first = await askAfterOpening([]);
  const answered = new Set(filesIn(first));
  const isClosed = (path: string): boolean => !server.sourceOf(path);
  const miscounted: string[] = [];
  for (const path of answered) {
    if (!isClosed(path) || ctx.paths.isDenied(path) || !languageIdOf(path, language) || !stat(path)) continue;
    if ((await SourceText.read(path, ctx)).mayBeMiscounted) miscounted.push(path);
  }
  const holders = await projectFiles(
    root,
    { names: sourceGlobs([language]), holding: wordPattern(word) },
    ctx,
  );
  const missing = holders.filter((path) => !answered.has(path));
  const chosen = spreadOverFolders(missing).slice(0, server.maxOpened);
  if (chosen.length < missing.length) {
    ctx.warn(
      `"${word}" also stands in ${
        counted(missing.length - chosen.length, "file")
      } beyond the limit for opening. ` +
        `Uses in them are found only if ${profile.name} counts them as part of the project.`,
    );
  }
  const further = [...miscounted, ...chosen];
  if (!further.some(isClosed)) return first;
  return await askAfterOpening([...holders.filter((path) => !isClosed(path)), ...further]);
}

/** Puts one file of each folder first, as opening one file loads all of its package. */
function spreadOverFolders(paths: string[]): string[] {
  const folders = Map.groupBy(paths, (path) => path.replace(/[^\\/]*$/, ""));
  const ranked = [...folders.values()].flatMap((files) => files.map((path, rank) => ({ path, rank })));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ path }) => path);
}
