// Groups lines into reports, each of one thing that went wrong, and tells which of those are the failures.
import { hasWords, isAlarm, type Line } from "./lines.ts";
import { isComparison, isLocated, nameIn } from "./vocabulary.ts";

/** A remark belongs to the test that was announced at most this many lines before it. */
const MAX_LINES_FROM_START = 50;
const MAX_NAME_WORDS = 15;
const MAX_NAMESAKES = 100;
const NAMES_FILE = /^\W*FAIL\s+\S+\.\w+(?: \(.*\))?$/;
const SUITE_FAILED = /\b\d+ subtests? failed/;

export interface Report {
  /** The line that opened it. */
  head: Line;
  /** The line that names the test, if that came before. */
  title?: Line;
  /** A line that stands alone just above a verdict, and may say where the test is. */
  lead?: Line;
  body: Line[];
  /** The runner has called it a failed test. */
  isVerdict: boolean;
  /** Reports of other tests that say just the same. */
  twins: Report[];
}

export interface Findings {
  failures: Report[];
  /** Errors besides those, which a test that passed may have printed. */
  others: Report[];
  /** Verdicts with no details beside some that have them. Most are of suites, so they are not counted. */
  bare: Report[];
  /** Reports that repeat one of the above. */
  repeats: Report[];
  warnings: Report[];
}

export function findFailures(lines: Line[]): Findings {
  const reports = reportsIn(lines);
  const located = new Set(reports.filter((report) => linesOf(report).some(({ text }) => isLocated(text))));
  const repeats = mentionsAmong(reports, located);
  const left = reports.filter((report) => !repeats.has(report));
  const hasDetails = (report: Report): boolean =>
    located.has(report) || report.body.some(NAMES_FILE.test(report.head.text) ? isAlarm : hasWords);
  const tests = left.filter((report) => report.isVerdict && hasDetails(report));
  const errors = left.filter((report) => !report.isVerdict && linesOf(report).some(isAlarm));
  const bare = left.filter((report) => report.isVerdict && !hasDetails(report));
  const remarks = left.filter((report) => !report.isVerdict && report.head.kind === "remark");
  const [failures = [], ...rest] = [
    tests,
    errors.filter((report) => located.has(report)),
    // Beside a test's verdict, these are the logs of the tests that passed.
    tests.length > 0 ? [] : remarks.filter((report) => !linesOf(report).some(isAlarm)),
    errors.filter((report) => !located.has(report)),
    tests.length > 0 ? [] : bare,
  ].filter((group) => group.length > 0).map((group) => distinct(group, repeats));
  const warnings = reports.filter(({ head }) => head.kind === "warning");
  return {
    failures,
    others: rest.flat(),
    bare: tests.length > 0 ? bare : [],
    repeats: [...repeats],
    warnings,
  };
}

/**
 * The reports that only name a failure of which another has the details. Runners name a failed test up to three
 * times: as it runs, above its details and in a closing list. Being named makes that other report a verdict.
 */
function mentionsAmong(reports: Report[], located: Set<Report>): Set<Report> {
  const byName = Map.groupBy(located, nameOf);
  const byEnding = new Map(
    [...located].flatMap((report) => endingsOf(nameOf(report)).map((end) => [end, [report]])),
  );
  return new Set(reports.filter((report) => {
    if (!report.isVerdict && report.head.kind !== "error") return false;
    if (report.body.some(({ text }) => SUITE_FAILED.test(text))) return true;
    if (located.has(report)) return false;
    const name = nameOf(report);
    const detailed = endingsOf(name).map((end) => byName.get(end)).find(Boolean) ?? byEnding.get(name) ?? [];
    for (const each of detailed.slice(0, MAX_NAMESAKES)) each.isVerdict ||= report.isVerdict;
    // Two tests may share a name, so one with a message of its own stays.
    return detailed.length > 0 && !(report.isVerdict && report.body.some(({ kind }) => kind === "exception"));
  }));
}

export const linesOf = ({ head, body, lead }: Report): Line[] => [head, ...body, ...lead ? [lead] : []];

const indentOf = ({ text }: Line): number => text.length - text.trimStart().length;
const nameOf = ({ title, head }: Report): string => nameIn((title ?? head).text);

/** One line may give a test's name with its file and suite, and another without. */
function endingsOf(name: string): string[] {
  const words = name.split(" ").slice(-MAX_NAME_WORDS);
  return name === "" ? [] : [name, ...words.map((_, at) => words.slice(at).join(" "))];
}

function reportsIn(lines: Line[]): Report[] {
  const reports: Report[] = [];
  let open: Report | undefined;
  let start: { line: Line; at: number } | undefined;
  for (const [at, line] of lines.entries()) {
    const { kind } = line;
    const isQuoted = open !== undefined && kind !== "start" && isInside(line, open);
    if (kind === "start") start = { line, at };
    if (!isQuoted && (kind === "routine" || kind === "start" || kind === "summary")) open = undefined;
    else if (line.count) continue;
    else if (isQuoted || kind === "other") open?.body.push(line);
    else {
      const title = kind === "remark" && start && at - start.at <= MAX_LINES_FROM_START
        ? start.line
        : undefined;
      const [above, aboveThat] = [lines[at - 1], lines[at - 2]];
      const isVerdict = kind === "verdict" || (kind === "error" && /^={10,}$/.test(above?.text ?? "")) ||
        (kind === "banner" && /\b(ERROR|FAIL)\b/.test(line.text));
      const standsAlone = kind === "verdict" && above?.kind === "other" &&
        indentOf(above) <= indentOf(line) &&
        aboveThat?.text === "";
      // Such a line, or one that ends in a colon, introduces this report and is no part of the last.
      if (above && open?.body.at(-1) === above && (standsAlone || above.text.endsWith(":"))) open.body.pop();
      open = { head: line, title, lead: standsAlone ? above : undefined, body: [], isVerdict, twins: [] };
      reports.push(open);
    }
  }
  return reports;
}

/** Whether a line that could open a report, or end one, only goes on with the one that is open. */
function isInside(line: Line, report: Report): boolean {
  const { head, isVerdict, title } = report;
  const isDeeper = indentOf(line) > indentOf(head);
  const isOfTest = isVerdict || head.kind === "banner" || title !== undefined;
  switch (line.kind) {
    case "exception":
      return isOfTest || isDeeper || /^Caused by/.test(line.text) ||
        (head.text.startsWith("Traceback") && !report.body.some(isAlarm));
    case "error":
    case "warning":
      // A test's report has one error of its own at any depth.
      return isDeeper || head.kind === "banner" || (isVerdict && /^Traceback/.test(line.text));
    case "remark":
      return isOfTest || isDeeper;
    case "routine":
    case "summary":
      // Source code and values that a report quotes may end in "ok", or count errors.
      return /^[E>] /.test(line.text) ||
        (isDeeper && /^\s*(?:[+-] |\d+ *\||error: |(?:expected|actual): )/.test(line.text));
    default:
      return false;
  }
}

/** Keeps the first of the reports that have the same message at the same place. */
function distinct(reports: Report[], repeats: Set<Report>): Report[] {
  const firsts = new Map<string, Report>();
  for (const report of reports) {
    const isNamed = report.title === undefined && (report.isVerdict || report.head.kind === "banner");
    const said = (isNamed ? report.body : linesOf(report)).filter(hasWords);
    const [place, message] = [said.find(({ text }) => isLocated(text)), said.filter(isAlarm)];
    const values = said.filter((line, at) =>
      (isComparison(line.text) || (at > 0 && isAlarm(said[at - 1]))) && !line.text.startsWith(">")
    );
    const essence = [place, ...message, ...values];
    const key = (message.length > 0 ? essence : isNamed ? [report.head, place] : said.slice(0, 1))
      .map((line) => line?.text.trim()).join("\n");
    const first = firsts.get(key);
    if (!first) firsts.set(key, report);
    else {
      repeats.add(report);
      if (nameOf(first) !== nameOf(report)) first.twins.push(report);
    }
  }
  return [...firsts.values()];
}
