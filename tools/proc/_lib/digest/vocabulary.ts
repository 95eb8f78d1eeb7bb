// What a line of a build or a test run says, judged by the words and signs that such programs share.
// No pattern here belongs to one program: each is a way of saying "passed", "failed" or "here".

export type Kind =
  /** Something went well, or is under way. */
  | "routine"
  /** A test is about to run. */
  | "start"
  /** A test has failed. */
  | "verdict"
  /** A title between two rules. */
  | "banner"
  | "error"
  /** The name of an exception, with its message. */
  | "exception"
  | "warning"
  /** Totals. */
  | "summary"
  /** It starts with a file and a line, and no word says how grave it is. */
  | "remark"
  | "other";

/** What a runner of runners puts before each line, such as "[gw0] [ 12%] " or "web:test: ". */
const LEAD = String.raw`^[\s│├└─|+'-]*(?:\[[^\]]{1,20}\] +){0,2}(?:[\w@/.-]+:[\w:-]+: +)?`;
/** A duration or a percentage. */
const TRAIL = String.raw`(?: +[(\[][^()[\]]{1,30}[)\]])?\s*$`;

const leading = (words: string): RegExp => new RegExp(`${LEAD}(?:${words})`);
const trailing = (words: string): RegExp => new RegExp(`[ .](?:${words})${TRAIL}`);

const FAILED_FIRST = leading(
  String.raw`not ok\b(?: \d+)?(?!.*# TODO)|FAIL(?:ED|URE)?\b:?|[✖✗✘×✕❌●] |\[ *FAILED *\]|\d+\) (?=\S)`,
);
const FAILED_LAST = trailing(String.raw`FAIL(?:ED|URE)?!?|ERROR!?|[✖✗✘]|\[X\]`);
const PASSED_FIRST = leading(String.raw`ok\b|PASS(?:ED)?\b|SKIP(?:PED)?\b|[✓✔√] |\[ *OK *\]`);
const PASSED_LAST = trailing(String.raw`ok|OK|PASS(?:ED)?|Passed|SKIPPED|XFAIL|ignored|[✓✔]|\[OK\]`);
/** "Checking" with an outcome after it is a finding, not progress. */
const PROGRESS = leading(
  String
    .raw`(?:Compiling|Checking(?!.*(?::|\.\.\.) +\S)|Building|Download(?:ing|ed)|Collecting|Requirement already) |\[ *\d+(?:%|/\d+)\] `,
);
const START = leading(String.raw`=== (?:RUN|CONT|NAME|PAUSE) |# Subtest: |\[ RUN +\] `);
const LIST_HEADING = /^\W*(?:fail(?:ing|ed) tests|failures)(?: \(\d+\))?:$/i;
const BANNER = /^\s*(?:_+|[=⎯─*-]{3,}) .*\p{L}.* (?:_+|[=⎯─*-]{3,})\s*$/u;
const SUMMARY = new RegExp(
  String.raw`(?:^[\s=[]*|[:,;|] +|^\s*(?:Tests?|Test Files|Found|Ran) +|\. |due to )` +
    String.raw`\d+ (?:previous )?(?:passed|passing|failed|failing|(?:tests?|errors?|examples|problems?)\b)|` +
    String
      .raw`^\W*(?:tests|pass|fail)(?: run:)? \d+\b|^(?:FAILED|OK) \(\w+=\d|^(?:FAIL|PASS|OK)$|^FAIL\s+\S+\s+[\d.]+s$`,
  "i",
);
const ERROR =
  /(?:^|: |\) |- |^npm )(?:fatal error|error|fatal|panic|错误)(?: ?\[?[A-Z]+\d+\]?)?[:：] ?|^\W*(?:ERROR|FATAL)\b|^npm (?:error|ERR!)|^Traceback \(|\bpanicked at |: \*\*\* |undefined reference|Segmentation fault|^\s*\d+:\d+ +error /;
const EXCEPTION =
  /^\W*(?:E +|Caused by: |Uncaught |Exception in thread ".*" )?[\w.$]*(?:Error|Exception|Failure)\b(?: \[\w+\])?(?:: |:?$)/;
const WARNING = /(?:^|: |\) )(?:warning|警告)(?: ?\[?[A-Z]+\d+\]?)?[:：]|^\W*WARN(?:ING)?\b|\wWarning: /;

/** `file.ext:12`, `file.ext(12,5)` or `"file.ext", line 12`. A host with its port is no file. */
const LOCATION = /(?<!:\/\/[\w.-]{1,60})[\w>)\]\p{L}]\.[A-Za-z]\w{0,5}(?::\d+|\(\d+,\d+\)|", line \d+)/u;
const STARTS_WITH_LOCATION = /^\s*(?:[A-Z]:)?[^\s:("']+\.[A-Za-z]\w{0,5}(?::\d+){1,2}: +(?!note:|in )\S/;
/** Frames of a runtime, a test framework or a dependency. */
const FOREIGN =
  /\bnode:[a-z_/]+:\d|\(<anonymous>\)|node_modules|(?:site|dist)-packages|[\\/]lib[\\/]python\d|<frozen |\/rustc\/|\.cargo[\\/]registry|\/usr\/(?:include|lib)\/|\/src\/(?:runtime|testing)\/|\/pkg\/mod\/|^\s*(?:at )?(?:java\.base\/|(?:java|jdk|sun|org\.(?:junit|gradle|apache\.maven))\.)/;
const COMPARISON =
  /^\s*(?:[E>+-] |[+-]\s)|\b(?:assert\w*|expect\w*|actual|received|got|want|left|right)\b|[!=]==? /i;
/** Source that is quoted around the failing line, which has a mark before its number. */
const NUMBERED_SOURCE = /^\s*\d+ ?\|/;

/** Only the ends of a long line can hold a marker. */
const EXAMINED = 300;

export function kindOf(line: string): Kind {
  const text = line.length > EXAMINED * 2 ? line.slice(0, EXAMINED) + line.slice(-EXAMINED) : line;
  if (START.test(text)) return "start";
  if (PASSED_FIRST.test(text) || LIST_HEADING.test(text)) return "routine";
  if (PROGRESS.test(text) && !FAILED_LAST.test(text) && !ERROR.test(text)) return "routine";
  if (SUMMARY.test(text) && !EXCEPTION.test(text) && !LOCATION.test(text)) return "summary";
  if (FAILED_FIRST.test(text)) return "verdict";
  if (EXCEPTION.test(text)) return "exception";
  if (ERROR.test(text)) return "error";
  if (PASSED_LAST.test(text)) return "routine";
  if (FAILED_LAST.test(text)) return "verdict";
  if (BANNER.test(text)) return "banner";
  if (WARNING.test(text)) return "warning";
  return STARTS_WITH_LOCATION.test(text) ? "remark" : "other";
}

export const isForeignFrame = (text: string): boolean => FOREIGN.test(text);

/** Whether it names a line of the project's own code. */
export const isLocated = (text: string): boolean => LOCATION.test(text) && !FOREIGN.test(text);

/** Whether it tells what was expected, or what came instead. */
export const isComparison = (text: string): boolean => COMPARISON.test(text) && !NUMBERED_SOURCE.test(text);

/** Whether it is a line of a diff, other than the legend. */
export const isDifference = (text: string): boolean =>
  /^\s*[+-] /.test(text) && !/^\s*(?:[+-] (?:actual|expected|received)\b[\s\d+-]*)+$/i.test(text);

/** The words of a test's name, from a line that announces it or gives its verdict. */
export function nameIn(text: string): string {
  const marker = [START, FAILED_FIRST, /^[\W_]*ERROR:? (?:at \w+ of )?/, FAILED_LAST].find((each) =>
    each.test(text)
  );
  const name = text.replace(marker ?? "", "").replace(/ \(?[\d.]+ ?m?s\)?$| stdout -+$/, "");
  // A dash or a colon may bring the message after the name.
  return (name.replace(/(?<=\S::\S+) - .*/, "").match(/[\p{L}\p{N}]+/gu) ?? []).join(" ");
}

/** What similar lines have in common: all up to the end of the first word, whatever the numbers in it. */
export function shapeOf(text: string): string {
  return text.match(/^\P{L}{0,60}\p{L}{0,30}/u)![0].replace(/\d+/g, "0").replace(/\s+/g, " ");
}
