import type { Canvas, SKRSContext2D } from "@napi-rs/canvas";
import { ToolError } from "#base/errors.ts";
import { shorten } from "#base/text/strings.ts";

export type CanvasContext = SKRSContext2D;

/** The drawing context of a new, transparent canvas. */
export async function createCanvasContext(
  width: number,
  height: number,
): Promise<{ canvas: Canvas; context: CanvasContext }> {
  const canvas = (await import("@napi-rs/canvas")).createCanvas(width, height);
  const context = canvas.getContext("2d");
  // Fonts that cover all of CJK would otherwise give characters such as 门 their Japanese shapes.
  context.lang = "zh-CN";
  return { canvas, context };
}

/** Returns a CSS colour as it is, and throws for anything else, which a canvas would silently ignore. */
export function requireColour(context: CanvasContext, colour: string, field: string): string {
  const [overBlack, overWhite] = ["#000000", "#ffffff"].map((before) => {
    context.fillStyle = before;
    context.fillStyle = colour;
    return context.fillStyle;
  });
  if (overBlack === overWhite) return colour;
  const cause = `${field} ${JSON.stringify(shorten(colour, 40))} is not a colour.`;
  throw new ToolError("invalid_arguments", cause, "Use a CSS name, #rrggbb, rgb() or hsl().");
}

/** A warning if the texts hold Chinese and the system's fonts would draw it as empty boxes. */
export async function missingFontWarning(texts: string[]): Promise<string | undefined> {
  if (!texts.some((text) => /\p{Script=Han}/u.test(text))) return undefined;
  const [one, other] = await Promise.all(["中", "文"].map(async (character) => {
    const { canvas, context } = await createCanvasContext(16, 16);
    context.font = "14px sans-serif";
    context.fillText(character, 0, 13);
    return canvas.data();
  }));
  return one.equals(other) ? "No installed font has Chinese characters. Install Noto Sans CJK." : undefined;
}
