import type { Monitor } from "node-screenshots";
import { IS_WINDOWS, SYSTEM } from "#base/system/platform.ts";
import { ToolError } from "#base/errors.ts";
import { counted } from "#base/text/strings.ts";
import type { Point, Size } from "#base/values/geometry.ts";

/** A monitor as the system reports it: X11 and macOS divide by the scale, and Windows does not. */
export interface Reported extends Point, Size {
  scale: number;
}

/** Where a monitor's screenshot lies in the space in which the pointer moves. */
export interface MonitorGeometry extends Size {
  origin: Point;
  /** Screenshot pixels to one step of the pointer. */
  density: number;
}

export function geometryOf({ x, y, width, height, scale }: Reported, os: string): MonitorGeometry {
  if (os === "windows" || scale === 1) return { origin: { x, y }, width, height, density: 1 };
  // The division was rounded down. Real monitors have even sizes, which recovers what it lost.
  const pixels = (units: number): number => Math.ceil(units * scale / 2) * 2;
  const size = { width: pixels(width), height: pixels(height) };
  return os === "darwin"
    ? { ...size, origin: { x, y }, density: scale }
    : { ...size, origin: { x: pixels(x), y: pixels(y) }, density: 1 };
}

export function pointerPosition({ origin, density }: MonitorGeometry, pixel: Point): Point {
  return { x: origin.x + Math.floor(pixel.x / density), y: origin.y + Math.floor(pixel.y / density) };
}

const PER_MONITOR_AWARE_V2 = -4n;

/** Windows shows scaled sizes to a process that has not declared that it counts real pixels. */
export function countRealPixels(): void {
  if (!IS_WINDOWS) return;
  const user32 = Deno.dlopen("user32.dll", {
    SetProcessDpiAwarenessContext: { parameters: ["isize"], result: "i32" },
    SetThreadDpiAwarenessContext: { parameters: ["isize"], result: "isize" },
  }).symbols;
  // The first fails when the executable's manifest has already chosen; the second always holds for this thread.
  user32.SetProcessDpiAwarenessContext(PER_MONITOR_AWARE_V2);
  user32.SetThreadDpiAwarenessContext(PER_MONITOR_AWARE_V2);
}

export interface Screen {
  monitor: Monitor;
  monitors: number;
  geometry: MonitorGeometry;
}

/** Looks the monitor up anew, as it may have been moved, rescaled or unplugged. */
export async function findScreen(number: number): Promise<Screen> {
  const { Monitor } = await import("node-screenshots");
  const all = Monitor.all().sort((a, b) => Number(b.isPrimary()) - Number(a.isPrimary()) || a.x() - b.x());
  const monitor = all[number - 1];
  if (!monitor) {
    const cause = `There is no monitor ${number}: the desktop has ${counted(all.length, "monitor")}.`;
    throw new ToolError("not_found", cause, "The primary monitor is 1.");
  }
  const reported = {
    x: monitor.x(),
    y: monitor.y(),
    width: monitor.width(),
    height: monitor.height(),
    scale: monitor.scaleFactor(),
  };
  return { monitor, monitors: all.length, geometry: geometryOf(reported, SYSTEM) };
}
