import type { Effects } from "../../browser/_lib/page/effects.ts";
import type { Context } from "../../tool.ts";
import type { MouseButton } from "./driver/protocol.ts";
import type { Point, Size } from "#base/values/geometry.ts";
import type { Queue } from "#base/async/queue.ts";

export type Place = "desktop" | "browser";

/** The size within which actions take place, and on a page what it shows. */
export interface SurfaceFacts {
  display_width: number;
  display_height: number;
  current_url: string | null;
  title: string | null;
}

export interface SurfaceCapture extends Size {
  png: Uint8Array;
  /** Where the viewport lies in it, when it shows more of a page than the viewport. */
  viewportAt?: Point;
}

/** A mouse and a keyboard. Points are pixels of the screen or the viewport; keys are named as in keys.ts. */
export interface Hands {
  move(to: Point): Promise<void>;
  click(button: MouseButton, count: 1 | 2): Promise<void>;
  setButton(button: MouseButton, down: boolean): Promise<void>;
  scroll(by: Point): Promise<void>;
  setKey(key: string, down: boolean): Promise<void>;
  typeCharacter(character: string, following: string): Promise<void>;
  goThroughHistory(direction: "back" | "forward"): Promise<void>;
  pause(ms: number): Promise<void>;
}

/** What a session looks at and acts on: a monitor or a browser page. */
export interface Surface {
  readonly environment: Place;
  /** Keeps one call's actions from falling between another's. */
  readonly turns: Queue;
  describe(ctx: Context): Promise<SurfaceFacts>;
  capture(fullPage: boolean, ctx: Context): Promise<SurfaceCapture>;
  /** Scrolls a point of a capture into view, and returns where it then is. */
  reveal(point: Point, capture: SurfaceCapture, ctx: Context): Promise<Point>;
  /** Lends the hands for one action, and then lets go of whatever they hold. A page says what it caused. */
  act(ctx: Context, work: (hands: Hands) => Promise<void>): Promise<Effects | undefined>;
}
