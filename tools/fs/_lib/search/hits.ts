import type { Span } from "../../../_engines/search/mod.ts";

/** The part of a match that lies in its first line. */
export interface LineSpan extends Span {
  /** Present if the match goes on beyond that line. */
  whole?: { text: string; endLine: number; endColumn: number };
}

/** A line that matched, or one of context. */
export interface HitLine {
  number: number;
  text: string;
  /** What ripgrep found, in UTF-16 units; empty for context. */
  ranges: [start: number, end: number][];
  /** In place of `ranges`, where it is known which query matched. */
  spans?: LineSpan[];
  /** A match from an earlier line reaches into it. */
  continuesMatch?: boolean;
  holdsCrEndings: boolean;
  holdsInvalidBytes: boolean;
}

export interface FileHits {
  relative: string;
  /** Matching lines. It holds only for a scan that shows none. */
  count: number;
  /** Made on demand: most files beyond a cap are never looked at. */
  lines(): HitLine[];
}

/** Gives the files with hits in path order, and then knows what it has covered. */
export interface Scan {
  scanned: number;
  /** Known only when the whole tree was searched before the first file was given. */
  filesWithHits?: number;
  stoppedAtMaxFiles: boolean;
  skipped: Skipped[];
  files(): AsyncGenerator<FileHits>;
}

export interface Skipped {
  relative: string;
  reason: string;
}

export interface ScanOptions {
  /** Without one, the `encodings` setting decides for each file. */
  encoding?: string;
  /** Otherwise only the counts are needed. */
  showsLines: boolean;
  before: number;
  after: number;
  /** In each file, no more hits than this need be found. */
  maxHits: number;
  maxFiles: number;
  maxFileBytes: number;
  /** A file with very many hits may come in several parts. */
  splitsFiles: boolean;
  signal: AbortSignal;
}
