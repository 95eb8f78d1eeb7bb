/** The DOM's typings lack these two entries, which only Chromium makes. */
interface LayoutShift extends PerformanceEntry {
  value: number;
  hadRecentInput: boolean;
  sources: { node: Node | null }[];
}

interface LargestPaint extends PerformanceEntry {
  element: Element | null;
}

export interface Vitals {
  /** The largest contentful paint, in milliseconds after the page was asked for. */
  lcp: { ms: number; element: string | null } | null;
  /** The cumulative layout shift, with the element that its largest shift moved. */
  cls: { score: number; element: string | null };
}

/** Runs in the page. Both figures count from the page's load, as the browser keeps their entries. */
export function measureVitals(): Vitals {
  const entriesOf = <Entry extends PerformanceEntry>(type: string): Entry[] => {
    const observer = new PerformanceObserver(() => {});
    observer.observe({ type, buffered: true });
    const entries = observer.takeRecords();
    observer.disconnect();
    return entries as Entry[];
  };
  const nameOf = (node?: Node | null): string | null => {
    const element = node && "localName" in node ? node as Element : node?.parentElement;
    if (!element) return null;
    const [id, [first]] = [element.getAttribute("id"), element.classList];
    return (element.localName + (id ? `#${id}` : first ? `.${first}` : "")).slice(0, 40);
  };
  // The score is that of the worst burst: shifts under a second apart, for at most five seconds.
  const bursts: LayoutShift[][] = [];
  for (
    const shift of entriesOf<LayoutShift>("layout-shift").filter(({ hadRecentInput }) => !hadRecentInput)
  ) {
    const burst = bursts.at(-1);
    const goesOn = burst && shift.startTime - burst.at(-1)!.startTime < 1000 &&
      shift.startTime - burst[0].startTime < 5000;
    if (goesOn) burst.push(shift);
    else bursts.push([shift]);
  }
  const scoreOf = (burst: LayoutShift[]): number => burst.reduce((sum, { value }) => sum + value, 0);
  const [worst = []] = bursts.sort((a, b) => scoreOf(b) - scoreOf(a));
  const [largest] = worst.toSorted((a, b) => b.value - a.value);
  const paint = entriesOf<LargestPaint>("largest-contentful-paint").at(-1);
  return {
    lcp: paint ? { ms: Math.round(paint.startTime), element: nameOf(paint.element) } : null,
    cls: { score: Number(scoreOf(worst).toFixed(3)), element: nameOf(largest?.sources[0]?.node) },
  };
}
