import { diffArrays } from "diff";

/** Texts that differ too much to be compared in this time count as changed throughout. */
const MAX_COMPARING_MS = 500;

export interface LineRegions {
  /** For each line, a name that it shares with its counterpart: the same line, or the lines that replaced it. */
  before: string[];
  after: string[];
  /** The lines of the later text, from 1, that are new or that follow a deletion. */
  touched: number[];
}

export function lineRegions(earlier: string, later: string): LineRegions {
  const [old, now] = [earlier, later].map((text) => text.split(/\r?\n/));
  const parts = diffArrays(old, now, { timeout: MAX_COMPARING_MS }) ??
    [{ value: old, removed: true, added: false }, { value: now, removed: false, added: true }];
  const regions: LineRegions = { before: [], after: [], touched: [] };
  let kept = 0;
  for (const { value, added, removed } of parts) {
    if (removed) regions.touched.push(regions.after.length + 1);
    for (let left = value.length; left > 0; left--) {
      const region = added || removed ? `after ${kept}` : `line ${++kept}`;
      if (!added) regions.before.push(region);
      if (!removed) regions.after.push(region);
      if (added) regions.touched.push(regions.after.length);
    }
  }
  return regions;
}
