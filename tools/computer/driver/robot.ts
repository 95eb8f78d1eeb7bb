import type * as RobotJs from "robotjs";
import { ToolError } from "../../../policy/errors.ts";
import type { Environment } from "../../../policy/places.ts";

export type Robot = typeof RobotJs;

/** Loads robotjs, pointed at the caller's display. */
export async function loadRobot(env: Environment): Promise<Robot> {
  const robot = (await import("robotjs")).default as Robot & { setXDisplayName(name: string): void };
  // Left alone, it tries display :0 before DISPLAY, and would drive a real desktop instead of a virtual one.
  if (env.DISPLAY && Deno.build.os === "linux") robot.setXDisplayName(env.DISPLAY);
  return robot;
}

/** Without these grants macOS drops input and blanks other programs' windows, and reports no error. */
export function requireMacPermission(robot: Robot, name: "Accessibility" | "Screen Recording"): void {
  if (Deno.build.os !== "darwin") return;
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
