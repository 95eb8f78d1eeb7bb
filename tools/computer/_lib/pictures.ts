import { join } from "node:path";
import { previewOf } from "../../browser/_lib/page/screenshot.ts";
import { shorten } from "#base/text/strings.ts";
import type { Context, View } from "../../tool.ts";
import type { ConsentRecord } from "./consent/consent.ts";
import type { Point } from "#base/values/geometry.ts";
import type { ComputerSession } from "./sessions.ts";
import type { Place, SurfaceCapture, SurfaceFacts } from "./surface.ts";

export interface SurfaceScreenshot extends SurfaceFacts {
  session_id: string;
  image_base64: string;
  image_url: string;
  bytes: number;
  format: "png";
  full_page: boolean;
  image_width: number;
  image_height: number;
  /** Where the viewport lies in a picture of a whole page. */
  viewport_origin?: Point;
  /** The image block's size over the picture's. The base64 and the file are never scaled. */
  preview_scale?: number;
  path?: string;
  change_id?: string | null;
}

/** Hands a capture to the caller: as an image block over MCP, and as a file for a person at a terminal. */
export async function deliver(
  session: ComputerSession,
  capture: SurfaceCapture,
  { fullPage, path }: { fullPage: boolean; path?: string },
  ctx: Context,
): Promise<SurfaceScreenshot> {
  const { entrance, format, scratchDir } = ctx.settings;
  const base64 = capture.png.toBase64();
  const screenshot: SurfaceScreenshot = {
    session_id: session.id,
    image_base64: base64,
    image_url: `data:image/png;base64,${base64}`,
    bytes: capture.png.length,
    format: "png",
    full_page: fullPage && session.surface.environment === "browser",
    image_width: capture.width,
    image_height: capture.height,
    viewport_origin: capture.viewportAt,
    ...await session.surface.describe(ctx),
  };
  if (entrance === "mcp" && !path) {
    const { picture, scale } = await previewOf(capture.png, capture);
    ctx.showPicture(picture);
    return { ...screenshot, preview_scale: scale };
  }
  if (!path && format === "json") return screenshot;
  const file = path ?? join(scratchDir, `screenshot-${Date.now()}.png`);
  const { transact } = await import("../../_engines/transaction/transact.ts");
  const { change_id } = await transact(ctx, {}, (plan) => plan.writeFile(file, capture.png));
  return { ...screenshot, path: file, change_id };
}

export type ConsentedScreenshot = SurfaceScreenshot & { environment: Place; consent: ConsentRecord };

export function takeScreenshot(
  session: ComputerSession,
  request: { task: string; force_reconfirm: boolean; full_page: boolean; path?: string },
  outer: Context,
): Promise<ConsentedScreenshot> {
  const { task, force_reconfirm: reconfirm, full_page: fullPage, path } = request;
  return session.consent.allow({ task, summary: "screenshot", reconfirm }, outer, async (ctx, consent) => ({
    ...await deliver(session, await session.surface.capture(fullPage, ctx), { fullPage, path }, ctx),
    environment: session.surface.environment,
    consent,
  }));
}

/** Coordinates in a whole page are not those that actions take. */
export function viewportAdvice(origin: Point | undefined, facts: SurfaceFacts, view: View): string {
  if (!origin) return "";
  return ` This is the whole page; actions take x,y within the ${facts.display_width}x${facts.display_height} ` +
    `viewport, which starts at ${origin.x},${origin.y} here. Use click_text, or ${
      view.args({ full_page: false })
    }.`;
}

export function renderScreenshot(shot: SurfaceScreenshot, view: View): string {
  const { image_width: width, image_height: height, preview_scale: scale = 1, path, current_url } = shot;
  const subject = current_url === null ? "the screen" : shorten(current_url, 300);
  const saved = path ? `, saved as ${view.path(path)}` : "";
  const shown = `${Math.round(width * scale)}x${Math.round(height * scale)}`;
  const scaling = ` It is shown at ${shown}: multiply what you see by ${
    Number((1 / scale).toFixed(4))
  } to get x,y.`;
  return `Screenshot of ${subject}, ${width}x${height}${saved}.${scale < 1 ? scaling : ""}` +
    viewportAdvice(shot.viewport_origin, shot, view);
}
