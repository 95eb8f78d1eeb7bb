import { advice } from "#base/advice.ts";
import { shorten } from "#base/text/strings.ts";
import { ToolError, toToolError } from "#base/errors.ts";
import type { Effects } from "../../../browser/_lib/page/effects.ts";
import type { Context } from "../../../tool.ts";
import { sleep } from "#base/async/waiting.ts";
import type { Point } from "#base/values/geometry.ts";
import type { OcrEntry } from "../../../_engines/ocr/mod.ts";
import { readCapture } from "../reading.ts";
import { deliver, type SurfaceScreenshot } from "../pictures.ts";
import type { ComputerSession } from "../sessions.ts";
import type { Hands, Place, SurfaceFacts } from "../surface.ts";
import { searchEntries } from "../text_search.ts";
import { drag, holding, typeText } from "./gestures.ts";
import type { Action } from "./schema.ts";

const RIVALS_LISTED = 8;

interface Details extends Partial<Point> {
  effects?: Effects;
  button?: string;
  keys?: string[];
  scroll_x?: number;
  scroll_y?: number;
  typed_chars?: number;
  duration_ms?: number;
  query?: string;
  match_mode?: string;
  match_count?: number;
  target_text?: string;
  target_center?: Point;
  target_bbox?: OcrEntry["bbox"];
  ocr_region?: OcrEntry["bbox"];
}

export interface ExecutedAction extends Details, SurfaceFacts {
  type: Action["type"];
  environment: Place;
}

/** One call's actions on one session. */
export class Batch {
  readonly executed: ExecutedAction[] = [];
  /** The latest one taken. */
  screenshot: SurfaceScreenshot | undefined;
  #mayBeRedrawing = false;

  constructor(
    private readonly session: ComputerSession,
    private readonly options: { wait_ms: number; full_page: boolean },
    private readonly ctx: Context,
  ) {}

  /** Stops at the first failure, and says how far it came. */
  async run(actions: Action[]): Promise<void> {
    const { surface } = this.session;
    for (const [index, action] of actions.entries()) {
      try {
        this.ctx.signal.throwIfAborted();
        this.ctx.progress(index, actions.length, action.type);
        const details = await this.#perform(action);
        this.#mayBeRedrawing = action.type !== "wait" && action.type !== "screenshot";
        const facts = await surface.describe(this.ctx);
        this.executed.push({ type: action.type, environment: surface.environment, ...details, ...facts });
      } catch (thrown) {
        const { code, message, next } = toToolError(thrown);
        const before = index === 0
          ? ""
          : index === 1
          ? " Action 1 was done."
          : ` Actions 1 to ${index} were done.`;
        const place = `action ${index + 1} of ${actions.length} (${action.type})`;
        throw new ToolError(code, `Stopped at ${place}: ${message}${before}`, next);
      }
    }
  }

  async takeScreenshot(fullPage: boolean): Promise<void> {
    await this.#letRedraw();
    const capture = await this.session.surface.capture(fullPage, this.ctx);
    this.screenshot = await deliver(this.session, capture, { fullPage }, this.ctx);
  }

  async #letRedraw(): Promise<void> {
    if (this.#mayBeRedrawing) await sleep(this.options.wait_ms, this.ctx.signal);
  }

  async #perform(action: Action): Promise<Details> {
    const { type, keys = [] } = action;
    switch (type) {
      case "wait": {
        const duration_ms = action.duration_ms ?? this.options.wait_ms;
        await sleep(duration_ms, this.ctx.signal);
        return { duration_ms };
      }
      case "screenshot":
        await this.takeScreenshot(action.full_page ?? this.options.full_page);
        return {};
      case "keypress":
        return { keys, effects: await this.#act((hands) => holding(hands, keys)) };
      case "type": {
        const interval = action.interval_seconds === undefined
          ? action.interval_ms
          : action.interval_seconds * 1000;
        const characters = [...action.text!.replace(/\r\n?/g, "\n")];
        const effects = await this.#act((hands) => typeText(hands, characters, interval, this.ctx));
        return { typed_chars: characters.length, effects };
      }
      default: {
        const aim = type.endsWith("_text") ? await this.#findTarget(action) : { x: action.x, y: action.y };
        return { ...aim, keys: action.keys, ...await this.#useMouse({ ...action, x: aim.x, y: aim.y }) };
      }
    }
  }

  #act(work: (hands: Hands) => Promise<void>): Promise<Effects | undefined> {
    return this.session.surface.act(this.ctx, work);
  }

  async #useMouse(action: Action): Promise<Details> {
    const { type, x, y, keys = [] } = action;
    const button = action.button === "wheel" ? "middle" : action.button;
    if (button === "back" || button === "forward") {
      return { button, effects: await this.#act((hands) => hands.goThroughHistory(button)) };
    }
    const path = await this.#onSurface(
      type === "drag" ? action.path! : x === undefined ? [] : [{ x, y: y! }],
    );
    const by = { x: action.scroll_x || (action.scrollX ?? 0), y: action.scroll_y || (action.scrollY ?? 0) };
    const effects = await this.#act(async (hands) => {
      if (path.length > 0) await hands.move(path[0]);
      await holding(hands, keys, async () => {
        if (type === "drag") await drag(hands, path, button);
        else if (type === "scroll") await hands.scroll(by);
        else if (type.includes("click")) await hands.click(button, type.startsWith("double") ? 2 : 1);
      });
    });
    return {
      ...path.at(-1),
      ...type === "scroll" ? { scroll_x: by.x, scroll_y: by.y } : { button },
      effects,
    };
  }

  /** A point outside would be clamped to the edge, and something else be clicked. */
  async #onSurface(given: Point[]): Promise<Point[]> {
    const { surface } = this.session;
    const { display_width: width, display_height: height } = await surface.describe(this.ctx);
    const points = given.map(({ x, y }) => ({ x: Math.round(x), y: Math.round(y) }));
    const stray = points.find(({ x, y }) => x < 0 || y < 0 || x >= width || y >= height);
    if (!stray) return points;
    const [name, next] = surface.environment === "desktop"
      ? ["screen", "Take a screenshot to see where things are."]
      : ["viewport", "Scroll first, or use click_text, which scrolls by itself."];
    throw new ToolError(
      "invalid_arguments",
      `${stray.x},${stray.y} is outside the ${width}x${height} ${name}.`,
      next,
    );
  }

  async #findTarget(action: Action): Promise<Details> {
    await this.#letRedraw();
    const capture = await this.session.surface.capture(action.full_page ?? this.options.full_page, this.ctx);
    const { entries, area } = await readCapture(capture, action, this.ctx);
    const { matches, target, miss, rivals } = searchEntries(entries, { ...action, text: action.text! });
    if (!target) {
      throw new ToolError(
        "no_match",
        miss!,
        advice`${{ tool: "computer_use_ocr" }} lists what can be read.`,
      );
    }
    if (rivals.length > 1) {
      const listed = rivals.slice(0, RIVALS_LISTED).map((match) =>
        `occurrence ${matches.indexOf(match) + 1}: ${
          JSON.stringify(shorten(match.text, 60))
        } at ${match.center.x},${match.center.y}`
      );
      throw new ToolError(
        "conflict",
        `${JSON.stringify(action.text)} matches ${rivals.length} places equally well (${listed.join("; ")}).`,
        "Give the action an occurrence, a region or a longer text.",
      );
    }
    const aim = { x: target.center.x + action.offset_x, y: target.center.y + action.offset_y };
    return {
      ...await this.session.surface.reveal(aim, capture, this.ctx),
      query: action.text,
      match_mode: action.match_mode,
      match_count: matches.length,
      target_text: target.text,
      target_center: target.center,
      target_bbox: target.bbox,
      ocr_region: area,
    };
  }
}
