import type { Canvas } from "@napi-rs/canvas";
import {
  CategoryScale,
  Chart,
  type ChartItem,
  Legend,
  LinearScale,
  LineController,
  type Tick,
  Title,
} from "chart.js";
import { createCanvasContext, Pace, requireColour } from "../../../_engines/canvas/mod.ts";
import type { Context } from "../../../tool.ts";
import type { Corner } from "./codes.ts";
import type { ChartLine } from "./lines.ts";
import { LEGEND_SAMPLE_WIDTH, legendSample, paintLine } from "./strokes.ts";
import { tickLabels } from "./ticks.ts";

Chart.register(CategoryScale, Legend, LinearScale, LineController, Title);

const POINTS_PER_INCH = 72;
const INK = "#1f2633";
const FAINT_INK = "#566072";

export interface ChartLayout {
  pixelWidth: number;
  pixelHeight: number;
  dpi: number;
  title: string;
  xLabel: string;
  yLabel: string;
  grid: boolean;
  legend: boolean;
  categories?: string[];
}

/**
 * Chart.js lays out the axes, titles and legend. The lines are ours to draw, because it knows few of
 * matplotlib's markers and would hold the server for minutes over a long, tangled line.
 */
export async function paintChart(lines: ChartLine[], layout: ChartLayout, ctx: Context): Promise<Canvas> {
  const { canvas: frame, context: frameContext } = await createCanvasContext(
    layout.pixelWidth,
    layout.pixelHeight,
  );
  for (const { colour } of lines) requireColour(frameContext, colour, "line_color");
  const chart = drawFrame(frame, lines, layout);
  try {
    if (isLegendCut(chart)) ctx.warn("The legend has no room for every series. Raise width or height.");
    // Destroying a chart wipes its canvas, so the picture gets another.
    const { canvas, context } = await createCanvasContext(frame.width, frame.height);
    context.fillStyle = "#ffffff";
    context.fillRect(0, 0, canvas.width, canvas.height);
    context.drawImage(frame, 0, 0);
    const toPixels = ({ x, y }: ChartLine["points"][number]): Corner => [
      chart.scales.x.getPixelForValue(x),
      chart.scales.y.getPixelForValue(y),
    ];
    const pace = new Pace(context, ctx.signal);
    for (const line of lines) {
      await paintLine(context, line, line.points.map(toPixels), layout.dpi / POINTS_PER_INCH, pace);
    }
    return canvas;
  } finally {
    chart.destroy();
  }
}

/** Chart.js gives a legend at most half of the picture, and silently clips the rest. */
function isLegendCut({ legend }: Chart): boolean {
  const { legendHitBoxes, bottom } = legend as unknown as {
    legendHitBoxes: { top: number; height: number }[];
    bottom: number;
  };
  return legendHitBoxes.some(({ top, height }) => top + height > bottom);
}

function labelNumbers({ ticks }: { ticks: Tick[] }): void {
  tickLabels(ticks.map(({ value }) => value)).forEach((label, index) => ticks[index].label = label);
}

function drawFrame(canvas: Canvas, lines: ChartLine[], layout: ChartLayout): Chart {
  const point = layout.dpi / POINTS_PER_INCH;
  const font = (size: number, weight?: "bold") => ({ family: "sans-serif", size: size * point, weight });
  const axis = (label: string, values: number[]) => ({
    suggestedMin: values.reduce((least, value) => Math.min(least, value)),
    suggestedMax: values.reduce((most, value) => Math.max(most, value)),
    title: {
      display: label !== "",
      text: label.split(/\r?\n/),
      color: INK,
      font: font(10.5),
      padding: 4 * point,
    },
    ticks: {
      color: FAINT_INK,
      font: font(9.5),
      padding: 5 * point,
      sampleSize: 200,
      // Whole numbers, such as years, get no ticks between them.
      ...values.every(Number.isInteger) && { precision: 0 },
    },
    grid: { display: layout.grid, drawTicks: false, color: "#e4e7ed", lineWidth: 0.6 * point },
    border: { color: "#9aa3b2", width: 0.6 * point },
  });
  const linear = { type: "linear", afterTickToLabelConversion: labelNumbers } as const;
  const points = lines.flatMap((line) => line.points);
  return new Chart(canvas as unknown as ChartItem, {
    type: "line",
    data: { labels: layout.categories, datasets: [] },
    options: {
      responsive: false,
      animation: false,
      devicePixelRatio: 1,
      layout: { padding: { top: 8 * point, right: 20 * point, bottom: 8 * point, left: 8 * point } },
      scales: {
        x: {
          ...axis(layout.xLabel, points.map(({ x }) => x)),
          ...layout.categories ? { type: "category", offset: true } : linear,
        },
        y: { ...axis(layout.yLabel, points.map(({ y }) => y)), ...linear },
      },
      plugins: {
        title: {
          display: layout.title !== "",
          text: layout.title.split(/\r?\n/),
          color: INK,
          font: font(13, "bold"),
          padding: { top: 2 * point, bottom: (layout.legend ? 0 : 8) * point },
        },
        legend: {
          display: layout.legend,
          labels: {
            usePointStyle: true,
            boxWidth: LEGEND_SAMPLE_WIDTH * point,
            pointStyleWidth: LEGEND_SAMPLE_WIDTH * point,
            font: font(10),
            padding: 10 * point,
            generateLabels: () =>
              lines.map((line) => ({
                text: line.name,
                fontColor: INK,
                pointStyle: legendSample(line, point) as never,
              })),
          },
        },
      },
    },
  });
}
