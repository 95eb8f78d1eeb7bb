import { isWithin } from "#base/files/location.ts";

export interface PathMove {
  from: string;
  to: string;
}

/** Where a path is once these files and folders have moved, in order. */
export function pathAfter(path: string, moves: PathMove[]): string {
  return moves.reduce((at, { from, to }) => isWithin(at, from) ? to + at.slice(from.length) : at, path);
}
