// What passes between `showPage` and the script in its window.

/** What the script starts with. */
export interface PageInput<Data = unknown> {
  title: string;
  style: string;
  isChinese: boolean;
  data: Data;
  /** In CSS pixels, inside the frame. */
  width: number;
  /** When absent, the window is as tall as its content. */
  height?: number;
}

/** Of a window with its frame, in the screen's CSS pixels. What is left out stays as it is. */
export type Bounds = Partial<Record<"left" | "top" | "width" | "height", number>>;

export type PageRequest =
  | { kind: "place"; bounds: Bounds }
  /** The window is in its place, and the person can see it. */
  | { kind: "shown" }
  | { kind: "query"; query: unknown }
  | { kind: "finish"; value: unknown };

/** Each request gets one reply with its id, as the detail of an event of this name. */
export const REPLY_EVENT = "codextools-reply";

export interface PageReply {
  id: number;
  result?: unknown;
  error?: string;
}

/** What a window starts with. Our script builds the page in it. */
export const BLANK_PAGE = "data:text/html,<!doctype html><title>codextools</title>";
