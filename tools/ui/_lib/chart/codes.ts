// matplotlib's codes for colours, line styles and markers, which is how callers describe a line.
import { ToolError } from "#base/errors.ts";

const PALETTE = {
  blue: "#1f77b4",
  orange: "#ff7f0e",
  green: "#2ca02c",
  red: "#d62728",
  purple: "#9467bd",
  brown: "#8c564b",
  pink: "#e377c2",
  gray: "#7f7f7f",
  olive: "#bcbd22",
  cyan: "#17becf",
};
const LETTERS = {
  b: "#00f",
  g: "#008000",
  r: "#f00",
  c: "#00bfbf",
  m: "#bf00bf",
  y: "#bfbf00",
  k: "#000",
  w: "#fff",
};

const COLOURS = new Map([
  ...Object.entries(LETTERS),
  ...Object.entries(PALETTE).map(([name, colour]): [string, string] => [`tab:${name}`, colour]),
  ["tab:grey", PALETTE.gray],
]);

/** The CSS for a colour code: a letter, `C3`, `tab:red` or a grey such as `0.5`. Anything else is taken to be CSS. */
export function cssColour(code: string): string {
  if (/^C\d+$/.test(code)) return Object.values(PALETTE)[Number(code.slice(1)) % 10];
  if (/^(0?\.\d+|0|1(\.0*)?)$/.test(code)) return `hsl(0, 0%, ${Number(code) * 100}%)`;
  return COLOURS.get(code) ?? code;
}

/** The palette's ten colours, then hues a golden angle apart, so that no two series share one. */
export function seriesColour(index: number): string {
  return Object.values(PALETTE)[index] ??
    `hsl(${Math.round(index * 137.5) % 360}, 70%, ${index % 2 ? 30 : 68}%)`;
}

/** Lengths of dashes and gaps, in line widths. */
const DASHES = new Map([
  ["-", []],
  ["--", [4, 2]],
  ["-.", [6, 2, 1, 2]],
  [":", [1, 1.7]],
]);
const DASH_NAMES = new Map([["solid", "-"], ["dashed", "--"], ["dashdot", "-."], ["dotted", ":"]]);

/** The dashes of a line style, or undefined for no line. */
export function dashesOf(code: string): number[] | undefined {
  return lookUp(DASHES, DASH_NAMES.get(code) ?? code, "line_style");
}

export type Corner = [x: number, y: number];

/** A marker's outline around the origin, with a radius near 1. Spokes are strokes from the centre. */
export interface Marker {
  corners: Corner[];
  spokes?: boolean;
}

/** Corners around a circle, clockwise from `degrees` past twelve o'clock, with the radii taken in turn. */
function ring(count: number, degrees = 0, ...radii: number[]): Corner[] {
  return Array.from({ length: count }, (_, index) => {
    const angle = (degrees + 360 * index / count) * Math.PI / 180;
    const radius = radii[index % radii.length] ?? 1.15;
    return [radius * Math.sin(angle), -radius * Math.cos(angle)];
  });
}

function thickCross(degrees: number): Corner[] {
  const [before, after, inner] = [
    ring(4, degrees - 18, 1.2),
    ring(4, degrees + 18, 1.2),
    ring(4, degrees + 45, 0.52),
  ];
  return before.flatMap((corner, arm) => [corner, after[arm], inner[arm]]);
}

const MARKERS = new Map<string, Marker>([
  ["o", { corners: ring(32, 0, 1) }],
  [".", { corners: ring(16, 0, 0.55) }],
  [",", { corners: ring(4, 45, 0.3) }],
  ["^", { corners: ring(3, 0, 1.35) }],
  [">", { corners: ring(3, 90, 1.35) }],
  ["v", { corners: ring(3, 180, 1.35) }],
  ["<", { corners: ring(3, 270, 1.35) }],
  ["s", { corners: ring(4, 45, 1.3) }],
  ["D", { corners: ring(4, 0, 1.3) }],
  ["d", { corners: ring(4, 0, 1.35, 0.8) }],
  ["p", { corners: ring(5) }],
  ["h", { corners: ring(6) }],
  ["H", { corners: ring(6, 30) }],
  ["8", { corners: ring(8, 22.5) }],
  ["*", { corners: ring(10, 0, 1.45, 0.6) }],
  ["P", { corners: thickCross(0) }],
  ["X", { corners: thickCross(45) }],
  ["+", { corners: ring(4), spokes: true }],
  ["x", { corners: ring(4, 45, 1.3), spokes: true }],
  ["|", { corners: ring(2), spokes: true }],
  ["_", { corners: ring(2, 90), spokes: true }],
  ["1", { corners: ring(3, 180), spokes: true }],
  ["2", { corners: ring(3), spokes: true }],
  ["3", { corners: ring(3, 270), spokes: true }],
  ["4", { corners: ring(3, 90), spokes: true }],
]);

/** The marker for a code, or undefined for none. */
export function markerOf(code: string): Marker | undefined {
  return lookUp(MARKERS, code, "marker");
}

function lookUp<Value>(table: Map<string, Value>, code: string, field: string): Value | undefined {
  if (table.has(code) || /^\s*(none)?$/i.test(code)) return table.get(code);
  const next = `Use one of: ${[...table.keys(), "none"].join(" ")}`;
  throw new ToolError("invalid_arguments", `${field} ${JSON.stringify(code)} is not known.`, next);
}
