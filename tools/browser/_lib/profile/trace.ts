// Reads the JavaScript samples and the main thread's tasks out of a Chromium trace. Times are in microseconds.
import { type CallSite, callSiteOf } from "../sources/stack.ts";

interface ProfileNode {
  id: number;
  parent?: number;
  callFrame: { functionName: string; url?: string; lineNumber?: number; columnNumber?: number };
}

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  ts: number;
  dur?: number;
  id?: string;
  args?: {
    name?: string;
    data?: {
      startTime?: number;
      cpuProfile?: { nodes?: ProfileNode[]; samples?: number[] };
      timeDeltas?: number[];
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

export interface Span {
  pid: number;
  tid: number;
  start: number;
  duration: number;
}

export interface TraceFacts {
  start: number;
  /** What ran. A built-in's time counts for the function that called it. */
  samples: (Span & { call: Call })[];
  longTasks: Span[];
  /** Spent on styles and layout. */
  layoutTime: number;
}

const LONG_TASK_US = 50_000;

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
  const isSameThread = (a: TraceEvent, b: TraceEvent): boolean => a.pid === b.pid && a.tid === b.tid;
  // Starting the profiler is a long task itself, and none of the page's.
  const startsProfiler = (task: TraceEvent): boolean =>
    profiles.some((profile) => isSameThread(profile, task) && task.ts <= profile.ts);
  return {
    start: all.find(({ name }) => name === "TracingStartedInBrowser")?.ts ?? 0,
    samples: profiles.flatMap((profile) =>
      samplesOf(
        profile,
        named("ProfileChunk").filter(({ pid, id }) => pid === profile.pid && id === profile.id),
      )
    ),
    longTasks: named("RunTask")
      .filter((task) =>
        task.dur! > LONG_TASK_US && mainThreads.some((thread) => isSameThread(thread, task)) &&
        !startsProfiler(task)
      )
      .map(({ pid, tid, ts, dur }) => ({ pid, tid, start: ts, duration: dur! })),
    layoutTime: [...named("Layout"), ...named("UpdateLayoutTree")].reduce((sum, { dur = 0 }) => sum + dur, 0),
  };
}

function samplesOf({ pid, tid, ts, args }: TraceEvent, chunks: TraceEvent[]): TraceFacts["samples"] {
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
  return ticks.flatMap(({ time: start, node }, index) => {
    const call = calls.get(node);
    return call ? [{ pid, tid, start, duration: (ticks[index + 1]?.time ?? start) - start, call }] : [];
  });
}
