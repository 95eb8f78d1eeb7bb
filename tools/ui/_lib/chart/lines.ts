import * as z from "zod";
import { ToolError } from "#base/errors.ts";
import { counted } from "#base/text/strings.ts";
import { cssColour, dashesOf, type Marker, markerOf, seriesColour } from "./codes.ts";

export const MAX_POINTS = 200_000;
export const MAX_SERIES = 50;
/** With more points than this, markers would bury the line that they sit on. */
export const MAX_MARKED_POINTS = 300;

/** Bounded, so that the distance between any two is still a number. */
export const NUMBERS = z.array(z.number().min(-1e300).max(1e300)).min(1);

export const SERIES = z.object({
  name: z.string(),
  y: NUMBERS,
  x: NUMBERS.optional(),
  line_color: z.string().optional(),
  marker: z.string().optional(),
  line_style: z.string().optional(),
});

interface ChartData {
  x?: number[];
  y?: number[];
  y_label: string;
  series?: z.output<typeof SERIES>[];
  categories?: string[];
  line_color: string;
  marker: string;
  line_style: string;
}

export interface ChartLine {
  name: string;
  points: { x: number; y: number }[];
  colour: string;
  marker?: Marker;
  /** Absent when only markers are drawn. */
  dashes?: number[];
}

/** The lines to draw: `y` first, then each series, which takes what it does not set from the chart. */
export function gatherLines(chart: ChartData): ChartLine[] {
  const { categories } = chart;
  const all: z.output<typeof SERIES>[] = [
    ...chart.y ? [{ name: chart.y_label, y: chart.y }] : [],
    ...chart.series ?? [],
  ];
  if (all.length === 0) throw invalid("y is required.", "Pass y for one line, or series for several.");
  const total = all.reduce((sum, { y }) => sum + y.length, 0);
  if (total > MAX_POINTS) {
    throw new ToolError(
      "too_large",
      `${total} points are over the limit of ${MAX_POINTS}.`,
      "Sample the data.",
    );
  }
  return all.map(
    ({ name, y, x = chart.x, line_color, marker = chart.marker, line_style = chart.line_style }, index) => {
      if (x && categories) throw invalid("x and categories both place the points.", "Pass only one of them.");
      const places = x ?? categories;
      if (places && places.length !== y.length) {
        const owner = y === chart.y ? "y" : `series ${JSON.stringify(name)}`;
        const given = `${x ? "x" : "categories"} has ${counted(places.length, "value")}`;
        throw invalid(`${given} and ${owner} has ${y.length}.`, "Give both the same length.");
      }
      const [dashes, outline] = [dashesOf(line_style), markerOf(marker)];
      if (!dashes && !outline) {
        throw invalid("With no line and no marker, nothing would show.", "Set one of them.");
      }
      return {
        name,
        points: y.map((value, at) => ({ x: x?.[at] ?? (categories ? at : at + 1), y: value })),
        colour: cssColour(line_color ?? (index === 0 ? chart.line_color : seriesColour(index))),
        marker: dashes && y.length > MAX_MARKED_POINTS ? undefined : outline,
        dashes,
      };
    },
  );
}

function invalid(cause: string, next: string): ToolError {
  return new ToolError("invalid_arguments", cause, next);
}
