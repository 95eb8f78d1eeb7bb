// The steps of a change. They are stored in the journal, so their shape is part of its format.
import { basename, dirname } from "node:path";
import { lstat } from "#base/files/entries.ts";
import { GROUP_ID, USER_ID } from "#base/system/platform.ts";
import { type Content, type Digest, digestOf, headHash, isStamp, sameDigest, stampOf } from "./content.ts";
import type { RefChanges } from "../git/state/mod.ts";
import { type ExtendedAttributes, extendedAttributesOf } from "./access_lists.ts";
import { MAX_EDITED_FILE } from "./limits.ts";
import { attributesOf } from "./windows_files.ts";

export interface FileState extends Digest {
  kind: "file";
  mode: number;
  /** User and group, when they are not ours. */
  owner?: [number, number];
  /** In milliseconds. Absent where the time of writing is right. */
  mtime?: number;
  /** It has other names, by hard links. */
  shared?: boolean;
  /** Windows's attributes, such as hidden. */
  attributes?: number;
  extended?: ExtendedAttributes;
  /** The encoding in which an edit wrote it, if that is not UTF-8. A diff reads it so. */
  encoding?: string;
}

/** What is at a path. */
export type State =
  | { kind: "absent" }
  | { kind: "special" }
  | { kind: "directory"; mode: number }
  | { kind: "link"; target: string }
  | FileState;

/** Replaces one folder entry atomically. */
export interface Put {
  op: "put";
  path: string;
  before: State;
  after: State;
  /** A folder made only to hold something else. Undo leaves it if others have moved in. */
  incidental?: boolean;
  /** The record holds the new bytes too. */
  keepsNew?: boolean;
  /** The old bytes are a file in the change's links folder, and not in the record. */
  held?: boolean;
  /** An object added to a repository. Later commits may rely on it, so it is never removed again. */
  stays?: boolean;
}

/** Changes a file in place from `offset` to its end: an append, or an edit that all hard links must see. */
export interface Rewrite {
  op: "rewrite";
  path: string;
  offset: number;
  /** `headHash` of what lies before the offset. */
  head: string;
  before: Digest;
  after: Digest;
}

export interface Rename {
  op: "rename";
  from: string;
  path: string;
  /** See `fingerprintOf`. */
  fingerprint: string;
  /** Tells recovery whether the entry has left `from`. */
  ino?: number;
}

/** Moves refs and sets the stash of the git folder at `path`, through git itself. */
export interface MoveRefs extends RefChanges {
  op: "refs";
  path: string;
}

export type Step = Put | Rewrite | Rename | MoveRefs;

/** A step with what it takes to carry it out. */
export interface PlannedStep {
  step: Step;
  /** The bytes of `after`. */
  content?: Content;
  /** Where the bytes of `before` are until the first step is taken, if that is not at the step's path. */
  old?: Content;
  /** Another name of the very file to put there, used instead of `content` where a link can be made. */
  linkTo?: string;
  /** The entry as planning found it on disk; null for none, and absent if an earlier step decides it. */
  seen?: Deno.FileInfo | null;
}

export const ABSENT: State = { kind: "absent" };

export function modeOf(info: Deno.FileInfo): number {
  return (info.mode ?? 0o666) & 0o7777;
}

/** `bytes` spares reading a file again. */
export async function stateOf(path: string, info = lstat(path), bytes?: Uint8Array): Promise<State> {
  if (!info) return ABSENT;
  if (info.isSymlink) return { kind: "link", target: Deno.readLinkSync(path) };
  if (info.isDirectory) return { kind: "directory", mode: modeOf(info) };
  if (!info.isFile) return { kind: "special" };
  const { size, hash } = await digestOrStamp(path, info, bytes);
  const state: FileState = { kind: "file", size, hash, mode: modeOf(info), mtime: info.mtime?.getTime() };
  if (USER_ID !== null && (info.uid !== USER_ID || info.gid !== GROUP_ID)) {
    state.owner = [info.uid!, info.gid!];
  }
  if ((info.nlink ?? 1) > 1 && !isStamp(state)) state.shared = true;
  const attributes = attributesOf(path);
  if (attributes) state.attributes = attributes;
  const extended = extendedAttributesOf(path);
  if (extended) state.extended = extended;
  return state;
}

async function digestOrStamp(path: string, info: Deno.FileInfo, bytes?: Uint8Array): Promise<Digest> {
  try {
    if (bytes || info.size <= MAX_EDITED_FILE) {
      return await digestOf(bytes ?? { file: path, offset: 0, size: info.size });
    }
  } catch (error) {
    if (!(error instanceof Deno.errors.PermissionDenied)) throw error;
  }
  return { size: info.size, hash: stampOf(info.ino, info.mtime?.getTime()) };
}

/** Whether two states hold the same thing, whatever their modes. */
export function sameContent(a: State, b: State): boolean {
  if (a.kind === "file" && b.kind === "file") return sameDigest(a, b);
  return a.kind === "link" && b.kind === "link" ? a.target === b.target : a.kind === b.kind;
}

export function sameMode(a: State, b: State): boolean {
  return !("mode" in a && "mode" in b) || a.mode === b.mode;
}

export function sameState(a: State, b: State): boolean {
  return sameContent(a, b) && sameMode(a, b);
}

/** Tells cheaply whether a moved entry is still what was moved. */
export async function fingerprintOf(path: string, info = lstat(path)): Promise<string> {
  if (info?.isFile) return `file ${info.size} ${await headHash(path, info.size)}`;
  return info?.isSymlink ? `link ${Deno.readLinkSync(path)}` : (await stateOf(path, info)).kind;
}

/** A name as a volume that ignores case compares it. */
export function folded(name: string): string {
  return name.normalize().toLowerCase();
}

/** Whether both names of the rename lead to one entry, as they do on a volume that ignores case. */
export function onlyChangesCase({ from, path }: Pick<Rename, "from" | "path">): boolean {
  if (from === path || folded(from) !== folded(path) || !lstat(from) || !lstat(path)) return false;
  // One system has volumes of both kinds, so only the folder can tell.
  const [source, target] = [from, path].map((each) => Deno.realPathSync(dirname(each)));
  const spellings = [...Deno.readDirSync(source)].filter(({ name }) =>
    folded(name) === folded(basename(from))
  );
  return source === target && spellings.length === 1;
}

/** The bytes that a step destroys, if any. */
export function oldBytesOf(step: Step): Digest | undefined {
  if (step.op === "rewrite") return step.before;
  return step.op === "put" && step.before.kind === "file" && !sameContent(step.before, step.after)
    ? step.before
    : undefined;
}

/** The bytes that a step writes, if its record keeps them. */
export function newBytesOf(step: Step): Digest | undefined {
  if (step.op === "rewrite") return step.after;
  return step.op === "put" && step.keepsNew && step.after.kind === "file" ? step.after : undefined;
}

export function isHeld(step: Step): boolean {
  return step.op === "put" && step.held === true;
}

/** The sizes of the old and the new bytes that the journal keeps for a step. */
export function storedSizes(step: Step): [before: number, after: number] {
  return [isHeld(step) ? 0 : oldBytesOf(step)?.size ?? 0, newBytesOf(step)?.size ?? 0];
}
