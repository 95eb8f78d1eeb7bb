import { join } from "node:path";
import * as z from "zod";
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { sleep } from "#base/async/waiting.ts";
import { type Context, defineTool } from "../tool.ts";
import { rareTimeoutField, sessionField } from "./_lib/fields.ts";
import { navigate } from "./_lib/page/navigation.ts";
import { dialogInTheWay, type PageStep, read } from "./_lib/page/step.ts";
import { MAX_RECORDING_MS, Recording } from "./_lib/profile/recording.ts";
import { renderSummary, summarize, type Summary } from "./_lib/profile/summary.ts";
import { readTrace } from "./_lib/profile/trace.ts";
import { measureVitals, type Vitals } from "./_lib/profile/vitals.ts";
import { type BrowserSession, requireSession } from "./_lib/sessions.ts";

/** After its load event, a page counts as ready once it has asked for nothing for so long. */
const QUIET_MS = 500;
const MAX_AFTER_LOAD_MS = 5000;
/** The browser needs this long to turn a full buffer into JSON on a slow machine. */
const SAVING_MS = 120_000;

type Profile = Summary & Vitals & { duration_ms: number; trace_path: string };

const recordings = new WeakMap<BrowserSession, Recording>();

async function start({ session, tab }: PageStep): Promise<void> {
  const running = recordings.get(session);
  if (running && !running.tab.page.isClosed()) {
    const stop = advice`${{ tool: "browser_profile", args: { action: "stop" } }}`;
    throw new ToolError("conflict", "A profile is being recorded already.", advice`End it with ${stop}.`);
  }
  recordings.set(session, await Recording.start(tab, session.activity.exchanges.lastId));
}

async function reload(session: BrowserSession, timeout_ms: number, ctx: Context): Promise<void> {
  const { activity } = session;
  try {
    const { effects } = await navigate(session, { url: "reload", wait_until: "load", timeout_ms }, ctx);
    if (effects.errors) {
      ctx.warn(`The page logged errors as it loaded. See ${ctx.view.tool("browser_console")}.`);
    }
    if (effects.failed_requests) ctx.warn(`Requests failed. See ${ctx.view.tool("browser_network")}.`);
    const dialog = dialogInTheWay(session);
    if (dialog) throw dialog;
    for (let waited = 0; waited < MAX_AFTER_LOAD_MS; waited += QUIET_MS) {
      const last = activity.exchanges.lastId;
      const wasLoading = activity.isLoading;
      await sleep(QUIET_MS, ctx.signal);
      if (!wasLoading && activity.exchanges.lastId === last) break;
    }
  } catch (error) {
    await recordings.get(session)?.discard();
    recordings.delete(session);
    throw error;
  }
}

async function stop(step: PageStep): Promise<Profile> {
  const { session, ctx } = step;
  const recording = recordings.get(session);
  recordings.delete(session);
  if (!recording || recording.tab.page.isClosed()) {
    const next = advice`Begin one with ${{ tool: "browser_profile", args: { action: "start" } }}.`;
    const cause = recording ? "The tab that was being profiled is closed." : "No profile is being recorded.";
    throw new ToolError("not_found", cause, next);
  }
  const { tab, lastRequest } = recording;
  step.allow(SAVING_MS);
  const json = await recording.stop();
  if (recording.cutShort) ctx.warn(`The profile lacks its end, as ${recording.cutShort}.`);
  // It is a new file that nobody named, so it stays out of the journal, as a download does.
  const folder = join(ctx.settings.scratchDir, "traces");
  const trace_path = ctx.paths.resolve(join(folder, `trace-${Date.now()}.json`), "write");
  await Deno.mkdir(folder, { recursive: true, mode: 0o700 });
  await Deno.writeFile(trace_path, json, { createNew: true, mode: 0o600 });
  step.allow(0);
  const requests = session.activity.exchanges.all().filter(({ id }) => id > lastRequest);
  const trace = readTrace(json.toString());
  if (trace.lacksSamples && !recording.cutShort) {
    ctx.warn(
      "The browser gave no samples for the end of a long script, so scripts took longer than shown.",
    );
  }
  const [summary, vitals] = await Promise.all([
    summarize(trace, await session.sourcesOf(tab), requests),
    tab.page.evaluate(measureVitals),
  ]);
  return { duration_ms: recording.durationMs, ...summary, ...vitals, trace_path };
}

export default defineTool({
  name: "browser_profile",
  level: "L4",
  description: "Find why a page is slow: record from start to stop, or a reload.",
  details:
    "The reply names the functions with the most self time, long tasks, LCP, CLS and the slowest requests. " +
    "The whole trace is saved in the scratch folder, for DevTools' Performance panel. " +
    `A recording ends by itself after ${MAX_RECORDING_MS / 1000} s.`,
  input: z.object({ ...sessionField, action: z.enum(["start", "stop", "reload"]), ...rareTimeoutField }),
  examples: [{ action: "start" }, { action: "stop" }, { action: "reload" }],
  stateful: true,
  async run({ session_id, action, timeout_ms }, ctx) {
    const session = requireSession(session_id);
    // An action that was sent earlier is over before the recording begins or ends.
    await session.actions;
    if (action !== "stop") await read(session, { timeout_ms }, ctx, start);
    if (action === "reload") await reload(session, timeout_ms, ctx);
    const profile = action === "start" ? null : await read(session, { timeout_ms }, ctx, stop);
    return { session_id: session.id, action, profile };
  },
  cli: { positionals: ["action"] },
  render({ profile }, view) {
    if (!profile) return `Recording. Do what is slow, then pass ${view.args({ action: "stop" })}.`;
    const { duration_ms, script_ms, layout_ms, trace_path } = profile;
    return [
      `In ${duration_ms} ms, scripts took ${script_ms} ms, and styles and layout ${layout_ms} ms.`,
      ...renderSummary(profile),
      `Trace for DevTools: ${view.path(trace_path)}`,
    ].join("\n");
  },
});
