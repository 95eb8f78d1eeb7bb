// Completes the ids of changes and turns, and the names of checkpoints.
import type { Origin } from "../../policy/settings.ts";
import { below } from "#base/files/location.ts";
import { printableLine } from "../../tools/_engines/ask/printable.ts";
import { type Change, listChanges } from "../../tools/_engines/history/mod.ts";
import { openScope } from "../pipeline/call.ts";
import type { Candidate } from "./candidates.ts";

const MOST_READ = 100;
/** A name that a shell would have to quote or would split is offered as its checkpoint's id. */
const PLAIN_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_./-]*$/u;

function candidateFor({ id, kind, tool, label, reason, turn, paths }: Change, workspace: string): Candidate {
  if (id === turn?.id) return { word: id, description: `turn: ${turn.prompt}` };
  if (kind !== "checkpoint") {
    const files = paths.map((path) => below(path, workspace) ?? path).join(", ");
    return { word: id, description: `${tool}: ${reason || label || files}` };
  }
  return label && PLAIN_NAME.test(label)
    ? { word: label, description: "checkpoint" }
    : { word: id, description: `checkpoint ${label ?? ""}` };
}

/** Newest first. With `onlyCheckpoints`, the starts of turns are among them. */
export function historyWords(origin: Origin, onlyCheckpoints: boolean): Candidate[] {
  const { settings, paths } = openScope(origin);
  const found = listChanges(settings).filter(({ kind }) => !onlyCheckpoints || kind === "checkpoint").take(
    MOST_READ,
  )
    .map((change) =>
      candidateFor(
        { ...change, paths: change.paths.filter((path) => !paths.isDenied(path)) },
        settings.workspace,
      )
    );
  const byWord = new Map(found.map(({ word, description }) => [word, printableLine(description!)]));
  return [...byWord].map(([word, description]) => ({ word, description }));
}
