import { type Canvas, createCanvas } from "@napi-rs/canvas";
import {
  CategoryScale,
  Chart,
  type ChartDataset,
  type ChartItem,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Title,
} from "chart.js";
import { createPen, type Pen, requireColour } from "../../image/pen.ts";
import type { Marker } from "./codes.ts";
import type { Line } from "./lines.ts";

Chart.register(CategoryScale, Legend, LinearScale, LineController, LineElement, PointElement, Title);

const INK = "#1f2633";
const FAINT_INK = "#566072";
/** In typographic points, so that a higher dpi gives the same chart, only sharper. */
const LINE_WIDTH = 1.6;
const MARKER_RADIUS = 3;
const LEGEND_SAMPLE = 26;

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

export async function paintChart(lines: Line[], layout: ChartLayout): Promise<Canvas> {
  const { canvas, pen } = await createPen(layout.pixelWidth, layout.pixelHeight);
  for (const { colour } of lines) requireColour(pen, colour, "line_color");
  const point = layout.dpi / 72;
  const font = (size: number, weight?: "bold") => ({ family: "sans-serif", size: size * point, weight });
  const axis = (label: string, values: number[]) => ({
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
      // Whole numbers, such as years, get no ticks between them.
      ...values.every(Number.isInteger) && { precision: 0 },
      format: { useGrouping: "min2" as unknown as boolean },
    },
    grid: { display: layout.grid, drawTicks: false, color: "#e4e7ed", lineWidth: 0.6 * point },
    border: { color: "#9aa3b2", width: 0.6 * point },
  });
  const points = lines.flatMap((line) => line.points);
  const chart = new Chart(canvas as unknown as ChartItem, {
    type: "line",
    data: { labels: layout.categories, datasets: lines.map((line) => dataset(line, point)) },
    options: {
      responsive: false,
      animation: false,
      devicePixelRatio: 1,
      parsing: false,
      locale: "en-US",
      layout: { padding: { top: 8 * point, right: 20 * point, bottom: 8 * point, left: 8 * point } },
      scales: {
        x: {
          ...axis(layout.xLabel, points.map(({ x }) => x)),
          ...layout.categories ? { type: "category", offset: true } : { type: "linear", ...span(points) },
        },
        y: { ...axis(layout.yLabel, points.map(({ y }) => y)), type: "linear" },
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
            boxWidth: LEGEND_SAMPLE * point,
            pointStyleWidth: LEGEND_SAMPLE * point,
            font: font(10),
            padding: 10 * point,
            generateLabels: () =>
              lines.map((line) => ({
                text: line.name,
                fontColor: INK,
                pointStyle: sample(line, point, true),
              })),
          },
        },
      },
    },
    plugins: [{
      id: "paper",
      beforeDraw() {
        pen.fillStyle = "#ffffff";
        pen.fillRect(0, 0, canvas.width, canvas.height);
      },
    }],
  });
  // Chart.js holds on to every chart until it is destroyed, and destroying wipes its canvas.
  const copy = createCanvas(canvas.width, canvas.height);
  copy.getContext("2d").drawImage(canvas, 0, 0);
  chart.destroy();
  return copy;
}

/** Said outright, because Chart.js takes the first and last x for the extremes, and ours need not be sorted. */
function span(points: Line["points"]): { suggestedMin: number; suggestedMax: number } {
  return {
    suggestedMin: points.reduce((least, { x }) => Math.min(least, x), Infinity),
    suggestedMax: points.reduce((most, { x }) => Math.max(most, x), -Infinity),
  };
}

function dataset(line: Line, point: number): ChartDataset<"line"> {
  return {
    data: line.points,
    showLine: line.dashes !== undefined,
    borderColor: line.colour,
    borderWidth: LINE_WIDTH * point,
    borderDash: line.dashes?.map((length) => length * LINE_WIDTH * point),
    borderJoinStyle: "round",
    pointStyle: sample(line, point, false),
    pointRadius: line.marker ? MARKER_RADIUS * point : 0,
    clip: false,
  };
}

/** A line's marker as a small picture, since Chart.js knows few shapes. For the legend, a stretch of line too. */
function sample({ colour, marker, dashes }: Line, point: number, withLine: boolean): never {
  const height = 2 * Math.ceil(1.6 * MARKER_RADIUS * point);
  const canvas = createCanvas(withLine ? Math.round(LEGEND_SAMPLE * point) : height, height);
  const pen = canvas.getContext("2d");
  pen.translate(canvas.width / 2, height / 2);
  pen.fillStyle = pen.strokeStyle = colour;
  pen.lineWidth = LINE_WIDTH * point;
  if (withLine && dashes) {
    pen.setLineDash(dashes.map((length) => length * pen.lineWidth));
    pen.moveTo(-canvas.width / 2, 0);
    pen.lineTo(canvas.width / 2, 0);
    pen.stroke();
    pen.setLineDash([]);
  }
  if (marker) drawMarker(pen, marker, MARKER_RADIUS * point);
  // Chart.js types this as the DOM's canvas, which does not exist here.
  return canvas as never;
}

function drawMarker(pen: Pen, { corners, spokes }: Marker, radius: number): void {
  pen.beginPath();
  for (const [x, y] of corners) {
    if (spokes) pen.moveTo(0, 0);
    pen.lineTo(x * radius, y * radius);
  }
  pen.lineWidth = radius * 0.42;
  if (spokes) pen.stroke();
  else pen.fill();
}
