import { spellAdvice } from "#base/advice.ts";
import { toToolError } from "#base/errors.ts";
import type { Environment } from "#base/files/places.ts";
import { counted } from "#base/text/strings.ts";
import { Driver } from "./driver/client.ts";

export interface DesktopSupport {
  available: boolean;
  /** The screen's size, or why there is none to drive. */
  detail: string;
  next?: string;
}

/** Loads the addons and measures the screen. It captures nothing and sends no input, so it needs no consent. */
export async function probeDesktop(env: Environment): Promise<DesktopSupport> {
  let driver: Driver | undefined;
  try {
    driver = await Driver.start(env);
    const { width, height, monitors } = await driver.call("open", 1);
    return { available: true, detail: `${counted(monitors, "monitor")}, the primary one ${width}x${height}` };
  } catch (thrown) {
    const { message, next } = toToolError(thrown);
    return { available: false, detail: message, next: spellAdvice(next, "cli") || undefined };
  } finally {
    await driver?.close();
  }
}
