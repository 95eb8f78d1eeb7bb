// Reads the JavaScript samples and the main thread's tasks out of a Chromium trace. Times are in microseconds.
import { type CallSite, callSiteOf } from "../sources/stack.ts";

interface ProfileNode {
  id: number;
  parent?: number;
  callFrame: { functionName: string; url?: string; lineNumber?: number; columnNumber?: number };
}

interface Thread {
  pid: number;
  tid: number;
}

interface TraceEvent extends Thread {
  name: string;
  ts: number;
  dur?: number;
  id?: string;
  args?: {
    name?: string;
    data?: {
      startTime?: number;
      cpuProfile?: { nodes?: ProfileNode[]; samples?: number[] };
      timeDeltas?: number[];
      message?: string;
      processId?: number;
      frames?: { processId: number }[];
    };
  };
}

/** A function of the page's, on one path of calls. */
export interface Call {
  site: CallSite;
  caller?: Call;
}

export interface Span extends Thread {
  start: number;
  duration: number;
}

export interface Sample extends Span {
  call: Call;
}

export interface TraceFacts {
  start: number;
  /** What ran. A built-in's time counts for the function that called it. */
  samples: Sample[];
  longTasks: Span[];
  /** A long script outlasts the last sample of its thread, so part of its time is not counted. */
  lacksSamples: boolean;
  /** Spent on styles and layout. */
  layoutTime: number;
}

/** The label of the time stamp that ends a recording. What follows it is our own work. */
export const STOP_MARK = "codextools: stop";

const LONG_TASK_US = 50_000;
const SCRIPT_EVENTS = ["EvaluateScript", "FunctionCall", "RunMicrotasks"];

export function readTrace(json: string): TraceFacts {
  const all: TraceEvent[] = JSON.parse(json).traceEvents;
  // A trace may hold other tabs' processes, and the browser's own.
  const processes = new Set(all.flatMap(({ name, args }) => {
    if (name === "TracingStartedInBrowser") {
      return args?.data?.frames?.map(({ processId }) => processId) ?? [];
    }
    return name === "FrameCommittedInBrowser" || name === "ProcessReadyInBrowser"
      ? [args?.data?.processId]
      : [];
  }));
  const byName = Map.groupBy(all.filter(({ pid }) => processes.has(pid)), ({ name }) => name);
  const named = (name: string): TraceEvent[] => byName.get(name) ?? [];
  const mainThreads = named("thread_name").filter(({ args }) => args?.name === "CrRendererMain");
  const profiles = named("Profile");
  // A process that was started during an earlier recording brings along what it has done since.
  const start = all.find(({ name }) => name === "TracingStartedInBrowser")?.ts ?? 0;
  // A busy page can set an earlier recording's mark late, so the last one counts.
  const marks = named("TimeStamp").filter(({ ts, args }) => ts > start && args?.data?.message === STOP_MARK);
  const end = marks.length > 0 ? Math.max(...marks.map(({ ts }) => ts)) : Infinity;
  const isRecorded = (span: Span): boolean => span.start >= start && span.start + span.duration <= end;
  const spansOf = (name: string): Span[] =>
    named(name).map(({ pid, tid, ts, dur = 0 }) => ({ pid, tid, start: ts, duration: dur })).filter(
      isRecorded,
    );
  // Starting the profiler is a long task itself, and none of the page's.
  const startsProfiler = (task: Span): boolean =>
    profiles.some((profile) => isSameThread(profile, task) && task.start <= profile.ts);
  const samples = profiles.flatMap((profile) =>
    samplesOf(
      profile,
      named("ProfileChunk").filter(({ pid, id }) => pid === profile.pid && id === profile.id),
    )
  );
  const isLong = (span: Span): boolean =>
    span.duration > LONG_TASK_US && mainThreads.some((thread) => isSameThread(thread, span)) &&
    !startsProfiler(span);
  const isSampled = (span: Span): boolean =>
    (samples.findLast((sample) => isSameThread(sample, span))?.start ?? 0) >= span.start + span.duration;
  return {
    start,
    samples: samples.filter((sample): sample is Sample => sample.call !== undefined && isRecorded(sample)),
    longTasks: spansOf("RunTask").filter(isLong),
    lacksSamples: !SCRIPT_EVENTS.flatMap(spansOf).filter(isLong).every(isSampled),
    layoutTime: [...spansOf("Layout"), ...spansOf("UpdateLayoutTree")]
      .reduce((sum, { duration }) => sum + duration, 0),
  };
}

function isSameThread(a: Thread, b: Thread): boolean {
  return a.pid === b.pid && a.tid === b.tid;
}

/** In order of time. A sample has no call when none of the page's functions was running. */
function samplesOf({ pid, tid, ts, args }: TraceEvent, chunks: TraceEvent[]): (Span & { call?: Call })[] {
  const calls = new Map<number | undefined, Call | undefined>();
  const ticks: { time: number; node: number }[] = [];
  let time = args?.data?.startTime ?? ts;
  for (const chunk of chunks) {
    const { cpuProfile: { nodes = [], samples = [] } = {}, timeDeltas = [] } = chunk.args?.data ?? {};
    for (const { id, parent, callFrame } of nodes) {
      const caller = calls.get(parent);
      // Built-ins, the browser's own work and Playwright's scripts have no address.
      const site = callFrame.url && callSiteOf({ lineNumber: 0, columnNumber: 0, ...callFrame });
      calls.set(id, site ? { site, caller } : caller);
    }
    for (const [index, node] of samples.entries()) ticks.push({ time: time += timeDeltas[index] ?? 0, node });
  }
  ticks.sort((a, b) => a.time - b.time);
  return ticks.map(({ time: start, node }, index) => (
    { pid, tid, start, duration: (ticks[index + 1]?.time ?? start) - start, call: calls.get(node) }
  ));
}
