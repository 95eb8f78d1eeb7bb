import type { Advice } from "#base/advice.ts";
import type { ErrorCode } from "#base/errors.ts";
import type { Point, Size } from "#base/values/geometry.ts";
import { recordsOf } from "#base/text/splitter.ts";

export type MouseButton = "left" | "right" | "middle";

/** What the driver does on request. Every position and size is in pixels of the monitor's screenshot. */
export interface Operations {
  /** Chooses the monitor, counted from 1 with the primary one first. It captures nothing. */
  open(monitor: number): Size & { monitors: number };
  capture(): Size & { base64: string };
  move(to: Point): void;
  click(button: MouseButton, count: 1 | 2): void;
  setButton(button: MouseButton, down: boolean): void;
  scroll(by: Point): void;
  setKey(key: string, down: boolean): void;
  /** `following` is the text that comes next, for a keyboard that must prepare. */
  typeCharacter(character: string, following: string): void;
  /** Lets go of every key and button, and gives back what typing borrowed. */
  release(): void;
}

export interface DriverRequest {
  operation: keyof Operations;
  args: unknown[];
}

export interface DriverReply {
  value?: unknown;
  error?: { code: ErrorCode; message: string; next?: Advice };
}

/** Keys are named as in keys.ts. */
export interface Keyboard {
  setKey(key: string, down: boolean): void | Promise<void>;
  typeCharacter(character: string, following: string): void | Promise<void>;
  restore?(): Promise<void>;
}

/** Both directions carry one JSON value a line. */
export async function* readMessages<Message>(stream: ReadableStream<BufferSource>): AsyncGenerator<Message> {
  for await (const line of recordsOf(stream.pipeThrough(new TextDecoderStream()))) yield JSON.parse(line);
}
