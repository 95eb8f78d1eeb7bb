import { IS_MACOS, IS_WINDOWS } from "./platform.ts";
import type { Environment } from "../files/places.ts";

/** Why no window can be shown with this environment, or undefined when one can. It does not connect. */
export function whyNoDisplay(env: Environment): string | undefined {
  if (IS_WINDOWS || IS_MACOS) {
    return env.SSH_CONNECTION ? "this is an SSH session" : undefined;
  }
  return env.DISPLAY || env.WAYLAND_DISPLAY ? undefined : "neither DISPLAY nor WAYLAND_DISPLAY is set";
}
