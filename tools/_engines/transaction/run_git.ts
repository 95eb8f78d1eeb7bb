// The part of an undo that git itself must do, as only it knows how to lock and write its refs and its index.
import { join } from "node:path";
import { ToolError } from "#base/errors.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import {
  gitFolderOnDisk,
  type IndexEntries,
  readRefs,
  type RefChanges,
  type RefMove,
  STASH,
  type StashEntry,
} from "../git/state/mod.ts";
import { runProgram } from "../process/mod.ts";

const TIMEOUT_MS = 60_000;
const REASON = ["-m", "codextools: undo"];
/** Otherwise git would run the programs that the repository names. */
const NO_PROGRAMS = [
  "-c",
  `core.hooksPath=${IS_WINDOWS ? "NUL" : "/dev/null"}`,
  "-c",
  "core.fsmonitor=false",
];

async function git(folder: string, words: string[], stdin?: string, variables = {}): Promise<string> {
  // Inside a git hook, such variables would point git at another repository.
  const own = Object.entries(Deno.env.toObject()).filter(([name]) => !/^GIT_(?!CONFIG|EXEC)/.test(name));
  // A submodule's own work tree may be gone, and none is needed.
  const command = ["git", `--git-dir=${folder}`, `--work-tree=${folder}`, ...NO_PROGRAMS, ...words];
  const env = { ...Object.fromEntries(own), ...variables };
  const { code, stdout, stderr } = await runProgram({ command, cwd: folder, env }, {
    timeoutMs: TIMEOUT_MS,
    stdin,
  });
  if (code !== 0) throw new ToolError("conflict", `git ${words[0]} failed: ${stderr.trim().split("\n")[0]}`);
  return stdout;
}

const isSymbolic = (value: string | undefined): boolean => value?.startsWith("ref: ") === true;

/** Git checks that each ref still has its old value. If this fails half way, `rollRefsBack` mends it. */
export async function writeRefs(folder: string, { refs, stash }: RefChanges): Promise<void> {
  // Git takes neither "a" and "a/b", nor HEAD and its branch, in one transaction.
  const { deleted = [], moved = [], alone = [] } = Object.groupBy(
    refs,
    ({ name, after }) => !after ? "deleted" : name === "HEAD" || isSymbolic(after) ? "alone" : "moved",
  );
  for (const moves of [deleted, moved, ...alone.map((move) => [move])]) {
    if (moves.length === 0) continue;
    const [{ name, after }] = moves;
    if (isSymbolic(after)) await git(folder, ["symbolic-ref", ...REASON, name, after!.slice("ref: ".length)]);
    else {await git(
        folder,
        ["update-ref", ...REASON, "--no-deref", "--stdin"],
        moves.map(instruction).join(""),
      );}
  }
  if (stash) await writeStash(folder, stash.before, stash.after);
}

function instruction({ name, before, after }: RefMove): string {
  if (!before) return `create ${name} ${after}\n`;
  const old = isSymbolic(before) ? "" : ` ${before}`;
  return after ? `update ${name} ${after}${old}\n` : `delete ${name}${old}\n`;
}

/** The stash is a log, which git can only add to or delete. */
async function writeStash(folder: string, now: StashEntry[], wanted: StashEntry[]): Promise<void> {
  const onlyAdds = now.every(({ id }, index) => wanted[index]?.id === id);
  if (!onlyAdds) await git(folder, ["update-ref", "-d", STASH]);
  for (const { id, time, message } of wanted.slice(onlyAdds ? now.length : 0)) {
    const words = ["update-ref", "--create-reflog", "-m", message || "stash", STASH, id];
    await git(folder, words, undefined, { GIT_COMMITTER_DATE: `@${time} +0000` });
  }
}

/** Takes back as much of `writeRefs` as has run. False if someone else has moved one of the refs since. */
export async function rollRefsBack(folder: string, { refs, stash }: RefChanges): Promise<boolean> {
  const now = await readRefs(gitFolderOnDisk(folder));
  const written = refs.filter(({ name, after }) => now.values.get(name) === after);
  const known = new Set([...stash?.before ?? [], ...stash?.after ?? []].map(({ id }) => id));
  await writeRefs(folder, {
    refs: written.map(({ name, before, after }) => ({ name, before: after, after: before })),
    stash: stash &&
      { before: now.stash, after: [...stash.before, ...now.stash.filter(({ id }) => !known.has(id))] },
  });
  return refs.every(({ name, before, after }) => [before, after].includes(now.values.get(name)));
}

/** A copy of an index in which these paths have other entries, or none. The repository's own index is not touched. */
export async function indexWith(
  folder: string,
  index: Uint8Array | undefined,
  changes: Map<string, ReturnType<IndexEntries["get"]>>,
  hashBytes: number,
): Promise<Uint8Array> {
  const scratch = Deno.makeTempDirSync({ prefix: "codextools-index-" });
  const file = join(scratch, "index");
  try {
    if (index) Deno.writeFileSync(file, index);
    const removal = `0 ${"00".repeat(hashBytes)} 0`;
    const lines = [...changes].flatMap(([path, entry]) =>
      [removal, ...entry?.split(",") ?? []].map((each) => `${each}\t${path}\0`)
    );
    await git(folder, ["update-index", "--no-split-index", "-z", "--index-info"], lines.join(""), {
      GIT_INDEX_FILE: file,
    });
    return Deno.readFileSync(file);
  } finally {
    Deno.removeSync(scratch, { recursive: true });
  }
}

/** Those of these objects that the repository does not have. */
export async function missingObjects(folder: string, ids: string[]): Promise<string[]> {
  const answer = await git(folder, ["cat-file", "--batch-check"], `${ids.join("\n")}\n`, {
    GIT_NO_LAZY_FETCH: "1",
  });
  return answer.split("\n").filter((line) => line.endsWith(" missing")).map((line) => line.split(" ")[0]);
}

/** The remote-tracking branches that have a commit which a branch loses by moving from `from` to `to`. */
export async function remotesWithLostCommits(folder: string, from: string, to: string): Promise<string[]> {
  // A remote that has any of the lost commits has one of the oldest too.
  const oldest = (await git(folder, ["rev-list", "--reverse", from, `^${to}`])).split("\n", 1)[0];
  if (!oldest) return [];
  const words = ["for-each-ref", "--format=%(refname:lstrip=2)", "--contains", oldest, "refs/remotes"];
  return (await git(folder, words)).split("\n").filter((name) => name && !name.endsWith("/HEAD"));
}
