import { createHash } from "node:crypto";
import { join } from "node:path";
import { type Browser, chromium } from "playwright-core";
import { CHROMIUM, OFFLINE_BROWSER_FLAGS } from "../../tests/support/machine.js";
import type { Box } from "../../tools/_engines/ocr/boxes.ts";
import type { OcrEntry } from "../../tools/_engines/ocr/entry.ts";
import { findText, type MatchMode } from "../../tools/computer/_lib/match_text.ts";

/** A label as the DOM knows it. `box` is its element's, in the screenshot's pixels. */
export interface Label {
  text: string;
  kind: string;
  size: string;
  box: Box;
}

/** Whether clicking by this label's text can land on its element. */
export function isFound(
  { text, box }: Label,
  entries: OcrEntry[],
  match_mode: MatchMode = "contains",
): boolean {
  return findText(entries, { text, match_mode }).some(({ center: { x, y } }) =>
    x >= box.left && x < box.right && y >= box.top && y < box.bottom
  );
}

const VISIBLE_LABELS = `[...document.querySelectorAll("[data-kind]")].flatMap((element) => {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  if (right > innerWidth || bottom > innerHeight) return [];
  const box = Object.fromEntries(Object.entries({ left, top, right, bottom }).map(([side, at]) => [side, at * devicePixelRatio]));
  return { text: element.textContent, kind: element.dataset.kind, size: getComputedStyle(element).fontSize, box };
})`;

/** Shoots pages in Chromium at 1280×800, and keeps the pictures in a folder so that a second run needs no browser. */
export class Camera {
  #browser?: Browser;

  constructor(private readonly folder: string) {}

  async shoot(html: string, scale = 1): Promise<{ path: string; labels: Label[] }> {
    const stem = join(this.folder, createHash("sha256").update(`${scale}${html}`).digest("hex").slice(0, 12));
    const path = `${stem}.png`;
    const known = await Deno.readTextFile(`${stem}.json`).catch(() => undefined);
    if (known) return { path, labels: JSON.parse(known) };
    await Deno.mkdir(this.folder, { recursive: true });
    this.#browser ??= await chromium.launch({ executablePath: CHROMIUM, args: OFFLINE_BROWSER_FLAGS });
    const page = await this.#browser.newPage({
      viewport: { width: 1280, height: 800 },
      deviceScaleFactor: scale,
    });
    await page.setContent(html, { timeout: 0 });
    await page.screenshot({ path, timeout: 0 });
    const labels: Label[] = await page.evaluate(VISIBLE_LABELS);
    await page.close();
    await Deno.writeTextFile(`${stem}.json`, JSON.stringify(labels));
    return { path, labels };
  }

  async close(): Promise<void> {
    await this.#browser?.close();
  }
}
