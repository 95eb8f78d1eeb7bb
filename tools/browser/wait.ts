import * as z from "zod";
import { advice } from "#base/advice.ts";
import { within } from "#base/async/waiting.ts";
import { ToolError } from "#base/errors.ts";
import { defineTool } from "../tool.ts";
import { frameFields, selectorField, sessionField, timeoutField, wholeNumber } from "./_lib/fields.ts";
import { maskUrl } from "./_lib/network/masking.ts";
import { collectEffects, withEffects } from "./_lib/page/effects.ts";
import { firstLine } from "./_lib/page/failures.ts";
import { Settling } from "./_lib/page/settling.ts";
import { type PageStep, read } from "./_lib/page/step.ts";
import { chooseFrame, locate, refSelector } from "./_lib/page/targets.ts";
import { ignore } from "./_lib/session/tab.ts";
import { requireSession } from "./_lib/sessions.ts";

const POLL_MS = 50;
const LOOK_MS = 2000;

const input = z.object({
  ...sessionField,
  selector: selectorField.optional(),
  text: z.string().min(1).optional(),
  url_contains: z.string().min(1).optional(),
  expression: z.string().min(1).optional(),
  gone: z.boolean().default(false).describe("Wait for the opposite"),
  duration_ms: wholeNumber(0, 600_000).optional().describe("Or just wait"),
  ...frameFields,
  ...timeoutField,
}).refine(
  (args) =>
    (args.selector ?? args.text ?? args.url_contains ?? args.expression ?? args.duration_ms) !== undefined,
  "Give selector, text, url_contains, expression or duration_ms.",
);

type Arguments = z.output<typeof input>;

/** For each condition given: what to say if it is unmet, and whether it holds now. */
async function check(step: PageStep, args: Arguments): Promise<[string, boolean][]> {
  const { selector, text, url_contains, expression } = args;
  const frame = await chooseFrame(step, args);
  const is = args.gone ? "is still" : "is not";
  const states: [string, boolean][] = [];
  if (selector) {
    const ref = refSelector(selector);
    const matches = ref ? step.page.locator(ref) : frame.locator(selector);
    states.push([`${selector} ${is} visible`, await matches.visible().count() > 0]);
  }
  if (text) states.push([`"${text}" ${is} shown`, await frame.getByText(text).visible().count() > 0]);
  if (url_contains) {
    states.push([
      `"${url_contains}" ${is} in the URL ${maskUrl(frame.url())}`,
      frame.url().includes(url_contains),
    ]);
  }
  if (expression) {
    const test = `(async () => (${expression.replace(/;\s*$/, "")}\n))()` +
      `.then((value) => typeof value === "function" ? value() : value).then(Boolean)`;
    states.push([`${expression} ${is} truthy`, await frame.evaluate<boolean>(test)]);
  }
  return states;
}

async function waitFor(step: PageStep, args: Arguments): Promise<void> {
  await step.pause(args.duration_ms ?? 0);
  // A dead ref is gone, but will never appear.
  if (args.selector && refSelector(args.selector) && !args.gone) await locate(step, args.selector, args);
  step.selector = undefined;
  const started = performance.now();
  while (true) {
    const unmet = await check(step, args).then(
      (states) => states.filter(([, holds]) => holds === args.gone).map(([complaint]) => complaint),
      (error) => {
        const cause = firstLine(error);
        if (args.gone && cause.includes("Invalid frame in aria-ref")) return [];
        if (args.expression && cause.startsWith("SyntaxError")) {
          const next = "Give one expression, or a function.";
          throw new ToolError("invalid_arguments", `expression fails with ${cause}.`, next);
        }
        // What a script waits for is often not even defined yet, and a page may be left in mid-check.
        if (!/TypeError|ReferenceError|context was destroyed/.test(cause)) throw error;
        return [`the check fails with ${cause}`];
      },
    );
    const waited = performance.now() - started;
    if (unmet.length === 0) return;
    if (waited >= args.timeout_ms) {
      const next = advice`${{ tool: "browser_snapshot" }} shows what is there.`;
      throw new ToolError("timeout", `After ${args.timeout_ms} ms, ${unmet.join(", and ")}.`, next);
    }
    step.ctx.progress(Math.round(waited), args.timeout_ms, "waiting");
    await step.pause(POLL_MS);
  }
}

export default defineTool({
  name: "browser_wait",
  level: "L4",
  description: "Wait until an element or text is visible, the URL matches or JavaScript is truthy.",
  details:
    "Every condition given must hold. A dialog that opens meanwhile ends the wait with an error that shows it.",
  input,
  examples: [{ text: "Saved" }, { selector: ".spinner", gone: true, timeout_ms: 10000 }],
  hints: { destructive: false },
  stateful: true,
  async run(args, ctx) {
    const session = requireSession(args.session_id);
    const started = performance.now();
    await read(session, args, ctx, (step) => waitFor(step, args));
    const waited_ms = Math.round(performance.now() - started);
    const settling = new Settling(session);
    await within(LOOK_MS, settling.look().catch(ignore));
    const place = { url: maskUrl(session.page.url()), title: settling.title ?? session.tab.lastTitle };
    return {
      session_id: session.id,
      waited_ms,
      ...place,
      effects: await collectEffects(session, settling, place, ctx),
    };
  },
  cli: { positionals: ["selector"] },
  render: ({ waited_ms, effects }, view) => withEffects(`Ready after ${waited_ms} ms.`, effects, view),
});
