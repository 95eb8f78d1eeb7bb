// Reads a record of the snapshots, or a comparison of two, as a change's body.
import { basename, join } from "node:path";
import { Pacer } from "#base/async/waiting.ts";
import { isGitFolder, isObjectName } from "../../git/state/mod.ts";
import { ABSENT, type Content, isStamp, type State, stateOf } from "../../transaction/internals.ts";
import type { ChangeBody, EntryStep, GitStep, Relocate } from "../change.ts";
import type { Difference, RepositoryChange, SnapshotBody } from "./records.ts";
import type { Store } from "./store.ts";
import { isRecorded, stateIn, type TreeEntry } from "./tree.ts";

export function bodyOfSnapshots(
  body: SnapshotBody,
  { contents, listings }: Store,
  relocate: Relocate,
): ChangeBody {
  const contentOf = (state: State) => async (): Promise<Content | undefined> =>
    state.kind === "file" ? await contents.read(state) : undefined;

  function entryStep({ path, before, after }: Difference): EntryStep {
    const linkTo = before.kind === "file" && isStamp(before)
      ? join(contents.largeFolder, before.hash)
      : undefined;
    const [oldContent, newContent] = [before, after].map(contentOf);
    return {
      op: "put",
      path: relocate(path),
      before,
      after,
      oldContent,
      newContent,
      linkTo,
      breaksLinks: true,
    };
  }

  async function storedStep(path: string, entry: TreeEntry): Promise<EntryStep> {
    if (entry.kind !== "object") {
      return { ...entryStep({ path, before: stateIn(entry), after: ABSENT }), path };
    }
    const content = contents.readObject(entry.value);
    const linkTo = content?.file as string | undefined;
    // An object that is gone is a file with no content, which the undo then names.
    const before: State = linkTo
      ? await stateOf(linkTo)
      : { kind: "file", size: 0, hash: "gone", mode: 0o444 };
    const oldContent = (): Promise<Content | undefined> => Promise.resolve(content);
    return { op: "put", path, before, after: ABSENT, oldContent, newContent: contentOf(ABSENT), linkTo };
  }

  function gitStep({ path, files, whole, objects, ...rest }: RepositoryChange): GitStep {
    const folderOf = (entry: TreeEntry | undefined) => {
      const folder = entry?.kind === "directory" ? listings.gitFolder(entry.value) : undefined;
      return folder && isGitFolder(folder.names("")) ? folder : undefined;
    };
    async function stored(isWanted: (path: string, isObject: boolean) => boolean): Promise<EntryStep[]> {
      const steps: EntryStep[] = [];
      const pacer = new Pacer();
      const own = whole?.before ? listings.walk("", [{ ...whole.before, name: relocate(path) }]) : [];
      const isShared = objects && (!whole || objects.path !== path);
      const shared = isShared ? listings.walk(relocate(objects.path), listings.read(objects.listing)) : [];
      for (const entries of [own, shared]) {
        for (const [each, entry] of entries) {
          if (pacer.isOver) await pacer.pass();
          // The shared half of a split index is named by its hash too.
          const isObject = isObjectName(basename(each)) || basename(each).startsWith("sharedindex.");
          if (!isRecorded(entry) || (entries === shared && !isObject) || !isWanted(each, isObject)) continue;
          steps.push(await storedStep(each, entry));
        }
      }
      return steps;
    }
    return {
      ...rest,
      path: relocate(path),
      files: files.map(entryStep),
      whole: whole && { before: folderOf(whole.before), after: folderOf(whole.after) },
      stored,
    };
  }

  const { differences, repositories = [], writtenLater = [], repositoriesWrittenLater = [], tree } = body;
  const hasLater = writtenLater.length + repositoriesWrittenLater.length > 0;
  return {
    steps: differences.map(entryStep),
    git: repositories.map(gitStep),
    later: hasLater
      ? { steps: writtenLater.map(entryStep), git: repositoriesWrittenLater.map(gitStep) }
      : undefined,
    unrecorded: body.unrecorded?.map(relocate),
    lostCaches: body.lostCaches?.map(relocate),
    onlyCopies: body.onlyCopies?.map(relocate),
    movedHeads: body.movedHeads?.map(relocate),
    tree,
  };
}
