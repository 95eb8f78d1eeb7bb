import type * as RobotJs from "robotjs";
import { IS_LINUX, IS_MACOS } from "#base/system/platform.ts";
import { ToolError } from "#base/errors.ts";
import type { Environment } from "#base/files/places.ts";

export type Robot = typeof RobotJs;

/** Loads robotjs, pointed at the caller's display. */
export async function loadRobot(env: Environment): Promise<Robot> {
  const robot = (await import("robotjs")).default as Robot & { setXDisplayName(name: string): void };
  // Left alone, it tries display :0 before DISPLAY, and would drive a real desktop instead of a virtual one.
  if (env.DISPLAY && IS_LINUX) robot.setXDisplayName(env.DISPLAY);
  return robot;
}

/** Without these grants macOS drops input and blanks other programs' windows, and reports no error. */
export function requireMacPermission(robot: Robot, name: "Accessibility" | "Screen Recording"): void {
  if (!IS_MACOS) return;
  const granted = name === "Accessibility"
    ? robot.getAccessibilityPermission() || robot.requestAccessibilityPermission()
    : robot.getScreenCapturePermission() || robot.requestScreenCapturePermission();
  if (granted) return;
  throw new ToolError(
    "unavailable",
    `macOS has not given the ${name} permission to the program that started codextools.`,
    `Allow it under System Settings > Privacy & Security > ${name}, then restart that program.`,
  );
}
