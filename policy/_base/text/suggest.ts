import { closest, distance } from "fastest-levenshtein";

/** The known name that a mistyped one most likely means, if any is near. */
export function nearestName(given: string, known: readonly string[]): string | undefined {
  if (known.length === 0) return undefined;
  const wanted = given.slice(0, 100).replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase();
  const near = closest(wanted, known);
  if (distance(wanted, near) <= Math.max(1, wanted.length / 3)) return near;
  const words = wanted.split(/[-_]/);
  return known.find((name) => words.includes(name)) ??
    known.find((name) => name.includes(wanted) || wanted.includes(name));
}

/** "Did you mean x? " or nothing, ready to stand before another sentence. */
export function didYouMean(given: string, known: readonly string[]): string {
  const near = nearestName(given, known);
  return near ? `Did you mean ${near}? ` : "";
}
