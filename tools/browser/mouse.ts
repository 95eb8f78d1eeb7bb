import * as z from "zod";
import type { Point } from "#base/values/geometry.ts";
import { rare } from "../fields.ts";
import { defineTool } from "../tool.ts";
import {
  allRare,
  buttonFields,
  elementTimeoutField,
  frameFields,
  type Pacing,
  pointerFields,
  selectorField,
  sessionField,
} from "./_lib/fields.ts";
import { act } from "./_lib/page/action.ts";
import { drag } from "./_lib/page/dragging.ts";
import { withEffects } from "./_lib/page/effects.ts";
import { clickAt, moveTo } from "./_lib/page/pointer.ts";
import {
  elementAt,
  pointIn,
  requireWithin,
  type ScrollPosition,
  turnWheel,
  viewportOf,
} from "./_lib/page/points.ts";
import type { PageStep } from "./_lib/page/step.ts";
import { locate } from "./_lib/page/targets.ts";
import { touch } from "./_lib/page/touch.ts";
import { requireSession } from "./_lib/sessions.ts";

const input = z.object({
  ...sessionField,
  action: z.enum(["click", "move", "drag", "scroll"]),
  selector: selectorField.optional(),
  x: z.number().optional(),
  y: z.number().optional(),
  dx: z.number().optional(),
  dy: z.number().optional(),
  button: rare(buttonFields.button),
  click_count: rare(buttonFields.click_count),
  ...allRare(frameFields),
  ...pointerFields,
  ...elementTimeoutField,
}).refine(({ x, y }) => (x === undefined) === (y === undefined), "Give both x and y, or neither.")
  .refine(
    ({ action, selector, x }) => action === "scroll" || (selector ?? x) !== undefined,
    "Give x and y, a selector, or both.",
  ).refine(
    ({ action, dx, dy }) => Boolean(dx || dy) === (action === "drag" || action === "scroll"),
    "drag and scroll need dx or dy, and click and move take neither.",
  );

type Arguments = z.output<typeof input>;

async function startingPoint(step: PageStep, args: Arguments): Promise<Point> {
  const { action, selector, x, y, dx = 0, dy = 0 } = args;
  const viewport = await viewportOf(step);
  const given = x === undefined ? undefined : { x, y: y! };
  const point = selector
    ? await pointIn(step, (await locate(step, selector, args, "visible")).element, given, viewport)
    : given ?? { x: viewport.width / 2, y: viewport.height / 2 };
  requireWithin(point, viewport, "the viewport");
  if (action === "drag") requireWithin({ x: point.x + dx, y: point.y + dy }, viewport, "the viewport");
  return point;
}

async function perform(
  step: PageStep,
  { action, dx = 0, dy = 0, button, click_count }: Arguments,
  from: Point,
  pacing: Pacing,
): Promise<ScrollPosition | undefined> {
  const towards = { x: from.x + dx, y: from.y + dy };
  await step.tab.holdFileChoosers();
  if (step.tab.device?.hasTouch && action === "drag") return void await touch(step, from, towards);
  step.isCommitted = action === "move";
  await moveTo(step, from, pacing);
  if (action === "click") await clickAt(step, from, pacing, { button, clickCount: click_count });
  if (action === "drag") await drag(step, { from, towards }, pacing);
  if (action === "scroll") return await turnWheel(step, from, { x: dx, y: dy });
}

function renderScroll(position: ScrollPosition | null): string {
  if (!position) return "Nothing around that point changed its scroll position.";
  const { scrolled, left, top, max_left, max_top } = position;
  return `Now ${scrolled} is at ${left},${top} of ${max_left},${max_top}.`;
}

export default defineTool({
  name: "browser_mouse",
  level: "L4",
  description: "Use the mouse at x,y in selector or the viewport. drag and scroll go by dx,dy.",
  details: "Positions are CSS pixels from the top left corner. Without x and y, the middle is used. " +
    "The reply gives the point in the viewport and the element that lay there.",
  input,
  examples: [
    { action: "click", selector: "canvas", x: 120, y: 80 },
    { action: "drag", selector: "#map", dx: -200 },
    { action: "scroll", dy: 600 },
  ],
  stateful: true,
  async run(args, ctx) {
    const { action, dx = 0, dy = 0 } = args;
    const session = requireSession(args.session_id);
    let start: Point & { element: string };
    const { value, place, delays, effects } = await act(session, args, ctx, async (step, pacing) => {
      const point = await startingPoint(step, args);
      start = { x: Math.round(point.x), y: Math.round(point.y), element: await elementAt(step, point) };
      return await perform(step, args, point, pacing);
    });
    const position = value ?? null;
    return { session_id: session.id, action, ...start!, dx, dy, position, ...place, ...delays, effects };
  },
  cli: { positionals: ["action", "selector"] },
  render({ action, x, y, dx, dy, element, position, effects }, view) {
    const where = `${x},${y} on ${element}`;
    const headline = {
      click: `Clicked at ${where}.`,
      move: `Moved to ${where}.`,
      drag: `Dragged from ${where} to ${x + dx},${y + dy}.`,
      scroll: `Turned the wheel at ${where}. ${renderScroll(position)}`,
    }[action];
    return withEffects(headline, effects, view);
  },
});
