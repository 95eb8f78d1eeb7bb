import { median } from "./sampling.ts";

type Unit = "ms" | "MB" | "bytes" | "calls" | "handles";

/** One line of the table. `most` bounds the ratio to `beside`, or without that, our own figure. */
export interface Measurement {
  work: string;
  unit: Unit;
  ours: number[];
  beside?: { name: string; samples: number[] };
  most?: number;
}

export const TABLE_HEAD = [
  "| Row | Work | codextools | Beside | Its figure | Ratio | Target | Result |",
  "|---|---|--:|---|--:|--:|--:|---|",
].join("\n");

function figure(value: number): string {
  const digits = value < 100 && !Number.isInteger(value) ? { maximumSignificantDigits: 3 } : {};
  return value.toLocaleString("en-US", { maximumFractionDigits: 0, ...digits });
}

export function tableLine(row: string, { work, unit, ours, beside, most }: Measurement): string {
  const amount = (value: number): string =>
    `${figure(value)} ${value === 1 && unit === "calls" ? "call" : unit}`;
  const judged = median(ours) / (beside ? median(beside.samples) : 1);
  const cells = [
    `\`${row}\``,
    work,
    amount(median(ours)),
    ...beside ? [beside.name, amount(median(beside.samples)), `${figure(judged)}×`] : ["", "", ""],
    ...most === undefined
      ? ["", ""]
      : [`≤ ${beside ? `${most}×` : amount(most)}`, judged <= most ? "met" : "**missed**"],
  ];
  return `| ${cells.join(" | ")} |`;
}
