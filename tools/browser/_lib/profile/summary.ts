// Boils a trace down to the few facts that say why a page is slow.
import { counted, replySize, takeBytes } from "#base/text/strings.ts";
import type { Exchange } from "../session/activity_log.ts";
import { exchangeFacts } from "../network/exchange_facts.ts";
import type { SourcePlace } from "../sources/stack.ts";
import type { TabSources } from "../sources/tab_sources.ts";
import type { Call, Sample, Span, TraceFacts } from "./trace.ts";
import type { Vitals } from "./vitals.ts";

// These and the lengths below keep a reply under 3 KB.
const MAX_FUNCTIONS = 6;
const MAX_TASKS = 3;
const MAX_REQUESTS = 3;
const NAME_BYTES = 40;
const ADDRESS_BYTES = 80;

export interface FunctionTime {
  self_ms: number;
  /** Null for library code that none of the app's functions called. */
  function: string | null;
  location: string | null;
  /** The time was spent in this package, on behalf of the function. */
  library?: string;
}

export interface Summary {
  script_ms: number;
  layout_ms: number;
  functions: FunctionTime[];
  /** Why a function's place is a compiled one, although its script names a source map. */
  map_problem?: string;
  long_task_count: number;
  long_tasks: { start_ms: number; duration_ms: number; mostly: string | null }[];
  request_count: number;
  slowest_requests: { request_id: number; url: string; duration_ms: number | null }[];
}

/** Whom a sample's time is charged to. */
interface Account {
  place?: SourcePlace;
  library?: string;
}

const inMs = (microseconds: number): number => Math.round(microseconds / 1000);
const total = (spans: Span[]): number => spans.reduce((sum, { duration }) => sum + duration, 0);

/** The end of an address says the most. */
function ending(address: string): string {
  if (replySize(address) <= ADDRESS_BYTES) return address;
  const backwards = (text: string): string => [...text].reverse().join("");
  return `...${backwards(takeBytes(backwards(address), ADDRESS_BYTES - 3))}`;
}

export async function summarize(
  trace: TraceFacts,
  sources: TabSources,
  requests: Exchange[],
): Promise<Summary> {
  const accounts = await accountsOf(trace.samples.map(({ call }) => call), sources);
  const heaviest = (samples: Sample[]): [Account, number][] =>
    [...Map.groupBy(samples, ({ call }) => accounts.get(call)!)]
      .map(([account, spans]): [Account, number] => [account, total(spans)]).sort((a, b) => b[1] - a[1]);
  const top = heaviest(trace.samples).slice(0, MAX_FUNCTIONS).filter(([, time]) => inMs(time) > 0);
  const long_tasks = trace.longTasks.toSorted((a, b) => b.duration - a.duration).slice(0, MAX_TASKS).map(
    (task) => {
      const during = trace.samples.filter(({ pid, tid, start }) =>
        pid === task.pid && tid === task.tid && start >= task.start && start < task.start + task.duration
      );
      const [account, time = 0] = heaviest(during)[0] ?? [];
      const mostly = time > task.duration / 2 ? account.library ?? nameOf(account.place!) : null;
      return {
        start_ms: Math.max(0, inMs(task.start - trace.start)),
        duration_ms: inMs(task.duration),
        mostly,
      };
    },
  );
  const waitedFor = ({ request, isOver }: Exchange): number =>
    isOver ? request.timing().responseEnd : Infinity;
  return {
    script_ms: inMs(total(trace.samples)),
    layout_ms: inMs(trace.layoutTime),
    functions: top.map(([{ place, library }, time]) => ({
      self_ms: inMs(time),
      function: place ? nameOf(place) : null,
      location: place
        ? ending(`${place.url}:${place.line}${place.isMapped ? "" : `:${place.column}`}`)
        : null,
      library,
    })),
    map_problem: top.map(([{ place }]) => place?.mapProblem).find(Boolean),
    long_task_count: trace.longTasks.length,
    long_tasks,
    request_count: requests.length,
    slowest_requests: requests.filter((each) => waitedFor(each) >= 0)
      .sort((a, b) => waitedFor(b) - waitedFor(a) || 0).slice(0, MAX_REQUESTS).map(exchangeFacts)
      .map(({ request_id, url, duration_ms }) => ({
        request_id,
        url: ending(url.replace(/\?.*/, "")),
        duration_ms,
      })),
  };
}

function nameOf({ name }: SourcePlace): string {
  return takeBytes(name, NAME_BYTES) || "(anonymous)";
}

/** A function of the app's has one account, and one more for each library that it calls. */
async function accountsOf(sampled: Call[], sources: TabSources): Promise<Map<Call, Account>> {
  const calls = new Set<Call>();
  for (let call of sampled as (Call | undefined)[]) {
    for (; call && !calls.has(call); call = call.caller) calls.add(call);
  }
  const keyOf = ({ site }: Call): string => `${site.url}:${site.line}:${site.column}`;
  const sites = new Map([...calls].map((call) => [keyOf(call), call.site]));
  const found = await sources.functionPlaces([...sites.values()]);
  const places = new Map([...sites.keys()].map((key, index) => [key, found[index]]));
  const byKey = new Map<string, Account>();
  return new Map([...new Set(sampled)].map((call) => {
    const library = places.get(keyOf(call))!.library;
    let own: Call | undefined = call;
    while (own && places.get(keyOf(own))!.library) own = own.caller;
    const key = `${library} ${own && keyOf(own)}`;
    if (!byKey.has(key)) {
      byKey.set(key, {
        place: own && places.get(keyOf(own)),
        library: library && takeBytes(library, NAME_BYTES),
      });
    }
    return [call, byKey.get(key)!];
  }));
}

export function renderSummary(summary: Summary & Vitals): string[] {
  const { functions, map_problem, long_tasks, long_task_count, slowest_requests, request_count, lcp, cls } =
    summary;
  const section = (heading: string, lines: string[]): string[] =>
    lines.length > 0 ? [heading, ...lines.map((line) => `  ${line}`)] : [];
  return [
    ...section(
      `Most self time${map_problem ? ` (with compiled places, as a source map ${map_problem})` : ""}:`,
      functions.map(({ self_ms, function: name, location, library }) =>
        `${self_ms} ms ${
          [library && `in ${library}`, name && `${name} (${location})`].filter(Boolean).join(", called from ")
        }`
      ),
    ),
    ...long_task_count === 0 ? ["No task took over 50 ms."] : section(
      `${counted(long_task_count, "task")} took over 50 ms${
        long_task_count > MAX_TASKS ? "; the longest" : ""
      }:`,
      long_tasks.map(({ start_ms, duration_ms, mostly }) =>
        `${duration_ms} ms at ${start_ms} ms${mostly ? `, mostly in ${mostly}` : ""}`
      ),
    ),
    ...section(
      `Slowest of ${counted(request_count, "request")}:`,
      slowest_requests.map(({ request_id, url, duration_ms }) =>
        `${duration_ms === null ? "unfinished" : `${duration_ms} ms`} #${request_id} ${url}`
      ),
    ),
    `Since the page loaded: LCP ${lcp ? `${lcp.ms} ms` : "unknown"}${
      lcp?.element ? ` (${lcp.element})` : ""
    }, ` +
    `CLS ${cls.score}${cls.element ? ` (${cls.element} moved most)` : ""}.`,
  ];
}
