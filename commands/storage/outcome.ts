/** What an action of `storage` prints: `result` with --json, and otherwise `lines`. */
export interface Outcome {
  result: object;
  lines: string[];
  /** The exit code, if it is not 0. */
  code?: number;
}
