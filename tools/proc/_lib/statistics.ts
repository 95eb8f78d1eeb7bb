export interface Timings {
  min_ms: number;
  max_ms: number;
  mean_ms: number;
  median_ms: number;
  p95_ms: number;
  stddev_ms: number;
}

/** Whole milliseconds, but for the sample standard deviation, which is often below one. */
export function summarise(durations: number[]): Timings {
  const sorted = durations.length > 0 ? durations.toSorted((a, b) => a - b) : [0];
  const last = sorted.length - 1;
  const mean = sorted.reduce((sum, each) => sum + each) / sorted.length;
  const squares = sorted.reduce((sum, each) => sum + (each - mean) ** 2, 0);
  return {
    min_ms: sorted[0],
    max_ms: sorted[last],
    mean_ms: Math.round(mean),
    median_ms: Math.round((sorted[Math.floor(last / 2)] + sorted[Math.ceil(last / 2)]) / 2),
    p95_ms: sorted[roundHalfToEven(last * 0.95)],
    stddev_ms: Number(Math.sqrt(squares / Math.max(1, last)).toFixed(2)),
  };
}

/** As Python rounds, so that p95 is the same sample as in the Python server. */
function roundHalfToEven(value: number): number {
  return value % 1 === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
}
