import { counted } from "#base/text/strings.ts";
import type { Context, View } from "../../tool.ts";
import type { ConsentRecord } from "./consent/consent.ts";
import type { Point } from "#base/values/geometry.ts";
import {
  type Area,
  coveredArea,
  inRows,
  OCR_ENGINE,
  type OcrEntry,
  plainText,
  type Region,
  renderEntries,
} from "../../_engines/ocr/mod.ts";
import { deliver, renderScreenshot, type SurfaceScreenshot, viewportAdvice } from "./pictures.ts";
import type { ComputerSession } from "./sessions.ts";
import type { Place, SurfaceCapture, SurfaceFacts } from "./surface.ts";

export interface OcrOptions {
  region?: Region;
  min_confidence: number;
  upscale_factor: number;
}

export async function readCapture(
  capture: SurfaceCapture,
  options: OcrOptions,
  ctx: Context,
): Promise<{ entries: OcrEntry[]; area: Area }> {
  const area = coveredArea(options.region, capture);
  const [{ loadImage }, { recognize }] = await Promise.all([
    import("@napi-rs/canvas"),
    import("../../_engines/ocr/recognize.ts"),
  ]);
  const settings = {
    area,
    minConfidence: options.min_confidence,
    upscale: options.upscale_factor,
    progress: ctx.progress,
  };
  return { entries: await recognize(await loadImage(capture.png), settings, ctx.signal), area };
}

export interface ReadingRequest extends OcrOptions {
  task: string;
  force_reconfirm: boolean;
  full_page: boolean;
  include_screenshot: boolean;
}

export interface Reading extends SurfaceFacts {
  session_id: string;
  environment: Place;
  consent: ConsentRecord;
  entries: OcrEntry[];
  region: Area;
  min_confidence: number;
  upscale_factor: number;
  ocr_engine: string;
  elapsed_seconds: number;
  viewport_origin?: Point;
  screenshot?: SurfaceScreenshot;
}

/** Captures a session with consent, and reads the text in it. */
export function readSession(
  session: ComputerSession,
  request: ReadingRequest,
  outer: Context,
): Promise<Reading> {
  const { task, force_reconfirm: reconfirm, full_page: fullPage, min_confidence, upscale_factor } = request;
  return session.consent.allow({ task, summary: "ocr", reconfirm }, outer, async (ctx, consent) => {
    const started = performance.now();
    const capture = await session.surface.capture(fullPage, ctx);
    const facts = await session.surface.describe(ctx);
    const { entries, area } = await readCapture(capture, request, ctx);
    return {
      session_id: session.id,
      environment: session.surface.environment,
      consent,
      ...facts,
      entries,
      region: area,
      min_confidence,
      upscale_factor,
      ocr_engine: OCR_ENGINE,
      elapsed_seconds: Math.round(performance.now() - started) / 1000,
      viewport_origin: capture.viewportAt,
      screenshot: request.include_screenshot ? await deliver(session, capture, { fullPage }, ctx) : undefined,
    };
  });
}

export interface Transcript extends Reading {
  entry_count: number;
  recognized_text: string;
  /** The region that holds the entries for which the reply had no room. */
  next_region?: Region;
}

/** The reading's rows from the top, as many as fit the reply. */
export function transcribe(reading: Reading, ctx: Context): Transcript {
  const rows = inRows(reading.entries);
  const isJson = ctx.settings.format === "json";
  const cut = ctx.page().take(rows, (row) => isJson ? [row, plainText(row)] : renderEntries(row)).length;
  const entries = rows.slice(0, cut).flat();
  const transcript = {
    ...reading,
    entries,
    entry_count: reading.entries.length,
    recognized_text: plainText(entries),
  };
  if (cut === rows.length) return transcript;
  const gap = [
    Math.max(...rows[cut - 1].map(({ bbox }) => bbox.bottom)),
    Math.min(...rows[cut].map(({ bbox }) => bbox.top)),
  ];
  const { left, right, bottom } = reading.region;
  const top = Math.min(gap[1], Math.floor((gap[0] + gap[1]) / 2));
  return { ...transcript, next_region: { left, top, right, bottom } };
}

export function renderTranscript(transcript: Transcript, view: View): string {
  const { entries, entry_count, screenshot, display_width, display_height, current_url } = transcript;
  const subject = current_url ?? `the ${display_width}x${display_height} screen`;
  const heading = entry_count === 0
    ? `No text found on ${subject}.`
    : `${counted(entry_count, "text")} on ${subject}, each after the x,y of its centre.` +
      viewportAdvice(transcript.viewport_origin, transcript, view);
  return [heading, renderEntries(entries), screenshot && renderScreenshot(screenshot, view)].filter(Boolean)
    .join("\n");
}

export function transcriptNotes({ entries, entry_count, next_region }: Transcript, view: View): string[] {
  return next_region
    ? [`Showing ${entries.length} of ${entry_count}. Continue with ${view.args({ region: next_region })}.`]
    : [];
}
