/** Takes off the rounding noise of Chart.js's sums, as in 0.30000000000000004. */
const DIGITS = 15;

/** Labels for an axis's ticks: equally many decimals each, or scientific notation for extreme sizes. */
export function tickLabels(values: number[]): string[] {
  const largest = Math.max(...values.map(Math.abs));
  if (largest !== 0 && (largest < 1e-4 || largest >= 1e15)) {
    return values.map((value) => value === 0 ? "0" : Number(value.toPrecision(DIGITS)).toExponential());
  }
  const format = (options: Intl.NumberFormatOptions): string[] =>
    values.map(new Intl.NumberFormat("en-US", { signDisplay: "negative", ...options }).format);
  const decimals = Math.max(
    ...format({ maximumSignificantDigits: DIGITS }).map((text) => text.split(".")[1]?.length ?? 0),
  );
  // Four digits stay together, or a year would read "2,026".
  const useGrouping = largest >= 10_000;
  return format({ minimumFractionDigits: decimals, maximumFractionDigits: decimals, useGrouping });
}
