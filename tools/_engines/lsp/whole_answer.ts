import { stat } from "#base/files/entries.ts";
import { isWithin } from "#base/files/location.ts";
import type { Context } from "../../tool.ts";
import { filesHolding, wordPattern } from "../search/mod.ts";
import { kebabCase } from "./components.ts";
import { DeclinedRequest } from "./connection.ts";
import { languageIdOf } from "./languages.ts";
import { warnOfLoadErrors } from "./load_errors.ts";
import { componentObstacle } from "./project.ts";
import type { LanguageServer } from "./server.ts";
import { isTooLargeToOpen, SourceText } from "./source_text.ts";

interface ProjectQuestion<Answer> {
  /** The files that it is about. */
  about: SourceText[];
  /** A pattern that every file in the answer is likely to match. */
  pattern: string;
  ask(): Promise<Answer>;
  filesIn(answer: Answer): string[];
}

/** Matches a name, also as a Vue template spells it. */
export function namePattern(name: string): string {
  const kebab = kebabCase(name);
  return wordPattern(name) +
    (kebab.includes("-") ? `|(?<=[<:@# \\t])${wordPattern(kebab)}(?=[=\\s/>.])` : "");
}

export function canOpen(path: string, { project }: Pick<LanguageServer, "project">): boolean {
  return isWithin(path, project.root) && !!languageIdOf(path, project.language) && !isTooLargeToOpen(path);
}

/** Says how to bring the component files among these within the server's reach. */
export function adviseOnComponents(
  paths: string[],
  { project }: LanguageServer,
  { warn, view }: Context,
): void {
  const obstacles = paths.flatMap((path) => componentObstacle(path, project) ?? []);
  for (const text of new Set(obstacles.map(({ message, next }) => `${message} ${view.advice(next)}`))) {
    warn(text);
  }
}

/**
 * Asks about the whole project. A server answers only for the files that it has loaded, which leaves out other
 * packages of a monorepo and tests that the build does not list. So files that match the pattern but are missing
 * from the answer are opened, and it is asked again. `holders` are the repository's matching files, of any type.
 */
export async function wholeAnswer<Answer>(
  server: LanguageServer,
  { about, pattern, ask, filesIn }: ProjectQuestion<Answer>,
  ctx: Context,
): Promise<{ answer: Answer; holders: string[] }> {
  const { project, profile, connection } = server;
  const askAfterOpening = async (paths: string[]): Promise<Answer> => {
    await server.openAsRead(about, ctx, paths);
    const answer = await ask();
    // A server whose compiler has just crashed may send an empty answer before it says so.
    await connection.ping(ctx.signal);
    return answer;
  };
  if (profile.isUnknown) {
    ctx.warn(`It is not known how ${profile.name} says that it is ready, so a first answer may be partial.`);
  }
  const warnIfNotLoaded = (): Promise<void> => warnOfLoadErrors(about.map(({ path }) => path), server, ctx);
  const first = await askAfterOpening([]).catch(async (error) => {
    if (error instanceof DeclinedRequest) await warnIfNotLoaded();
    throw error;
  });
  await warnIfNotLoaded();
  const answered = new Set(filesIn(first));
  const isClosed = (path: string): boolean => !server.sourceOf(path);
  const miscounted: string[] = [];
  for (const path of answered) {
    if (!isClosed(path) || ctx.paths.isDenied(path) || !stat(path) || !canOpen(path, server)) continue;
    if ((await SourceText.read(path, ctx)).mayBeMiscounted) miscounted.push(path);
  }
  const holders = await filesHolding(pattern, { path: project.top }, ctx);
  const missing = holders.filter((path) => !answered.has(path) && canOpen(path, server));
  const further = [...miscounted, ...spreadOverFolders(missing).slice(0, server.maxOpened)];
  if (!further.some(isClosed)) return { answer: first, holders };
  return {
    answer: await askAfterOpening([...holders.filter((path) => !isClosed(path)), ...further]),
    holders,
  };
}

/** Puts one file of each folder first, as opening one file loads all of its package. */
function spreadOverFolders(paths: string[]): string[] {
  const folders = Map.groupBy(paths, (path) => path.replace(/[^\\/]*$/, ""));
  const ranked = [...folders.values()].flatMap((files) => files.map((path, rank) => ({ path, rank })));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ path }) => path);
}
