import { ToolError } from "#base/errors.ts";
import { IS_LINUX, IS_MACOS, SYSTEM } from "#base/system/platform.ts";
import type { Environment } from "#base/files/places.ts";
import type { Keyboard, MouseButton, Operations } from "./protocol.ts";
import type { Point } from "#base/values/geometry.ts";
import { loadRobot, requireMacPermission, type Robot } from "./robot.ts";
import { RobotKeyboard } from "./robot_keyboard.ts";
import { countRealPixels, findScreen, pointerPosition } from "./screen.ts";
import { connectToX11 } from "./x11.ts";
import { X11Keyboard } from "./x11_keyboard.ts";

export type Desktop = {
  [Name in keyof Operations]: (
    ...args: Parameters<Operations[Name]>
  ) => ReturnType<Operations[Name]> | Promise<ReturnType<Operations[Name]>>;
};

/** About what one notch of a wheel scrolls in a browser on X11. */
const NOTCH_PIXELS = 120;

/** robotjs counts up and left as positive: in notches on X11, and in about a pixel elsewhere. */
export function wheelUnits(pixels: number, os: string): number {
  if (pixels === 0) return 0;
  const size = Math.abs(pixels) / (os === "linux" ? NOTCH_PIXELS : 1);
  return -Math.sign(pixels) * Math.max(1, Math.round(size));
}

/** The real screen, mouse and keyboard. Only the driver process may call this: the addons can crash. */
export async function openDesktop(env: Environment): Promise<Desktop> {
  countRealPixels();
  const x11 = IS_LINUX ? connectToX11(env.DISPLAY ?? "") : undefined;
  const robot = await loadRobot(env);
  const keyboard: Keyboard = x11 ? new X11Keyboard(x11) : new RobotKeyboard(robot);
  const heldKeys = new Set<string>();
  const heldButtons = new Set<MouseButton>();
  let monitorNumber = 1;

  const requireInput = (): void => requireMacPermission(robot, "Accessibility");
  const withMouse = (use: (robot: Robot) => void): void => {
    requireInput();
    use(robot);
    // A round trip, so that keys sent over our own connection to X11 cannot overtake the mouse.
    robot.getMousePos();
  };

  /** On macOS a mouse event must carry its own modifiers, and robotjs sends none: Cmd-click would be a click. */
  const pressMouse = (press: (robot: Robot) => void): void => {
    if (IS_MACOS && heldKeys.size > 0) {
      throw new ToolError(
        "unsupported",
        "On the macOS desktop a key cannot be held during a click, a drag or a scroll, so none was made.",
        "Use the keyboard, or a browser session.",
      );
    }
    withMouse(press);
  };

  const desktop: Desktop = {
    async open(monitor) {
      const { geometry: { width, height }, monitors } = await findScreen(monitorNumber = monitor);
      return { width, height, monitors };
    },
    async capture() {
      requireMacPermission(robot, "Screen Recording");
      const image = (await findScreen(monitorNumber)).monitor.captureImageSync();
      return { width: image.width, height: image.height, base64: image.toPngSync(true).toString("base64") };
    },
    async move(to: Point) {
      const { x, y } = pointerPosition((await findScreen(monitorNumber)).geometry, to);
      const [held] = heldButtons;
      robot.updateScreenMetrics();
      // macOS has separate events for moving with a button down. The typings omit the button.
      const drag = robot.dragMouse as (x: number, y: number, button: string) => void;
      withMouse(() => held ? drag(x, y, held) : robot.moveMouse(x, y));
    },
    click: (button, count) => pressMouse(() => robot.mouseClick(button, count === 2)),
    setButton(button, down) {
      (down ? pressMouse : withMouse)(() => robot.mouseToggle(down ? "down" : "up", button));
      heldButtons[down ? "add" : "delete"](button);
    },
    scroll: ({ x, y }) => pressMouse(() => robot.scrollMouse(wheelUnits(x, SYSTEM), wheelUnits(y, SYSTEM))),
    async setKey(key, down) {
      requireInput();
      await keyboard.setKey(key, down);
      heldKeys[down ? "add" : "delete"](key);
    },
    async typeCharacter(character, following) {
      requireInput();
      await keyboard.typeCharacter(character, following);
    },
    async release() {
      for (const button of [...heldButtons]) await desktop.setButton(button, false);
      for (const key of [...heldKeys].reverse()) await desktop.setKey(key, false);
      await keyboard.restore?.();
    },
  };
  return desktop;
}
