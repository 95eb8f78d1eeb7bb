// A source map knows positions, not functions. These find the name that a function was written with.

const NAME = String.raw`[\p{L}_$#][\p{L}\d_$]*`;
const PARAMETERS = String.raw`\((?:[^()]|\([^()]*\))*\)`;
const FUNCTION_VALUE = String
  .raw`(?:async\s*)?(?:function\b|[\w$]+\s*=>|(?:<[^<>]*>)?${PARAMETERS}(?::[^=]*)?\s*=>)`;
const MODIFIERS = "(?:(?:export|default|public|private|protected|static|override|async|get|set) )*";

/** A declaration, a function that is given to a name (perhaps through a wrapper such as useCallback), a method. */
const HEADER = new RegExp(
  [
    String.raw`${MODIFIERS}\bfunction\b\s*\*?\s*(${NAME})`,
    String.raw`(?<![\p{L}\d_$])(${NAME})(?:: [\w.<>\[\]]+ =|\s*[=:])\s*(?:\{|\w+\()?${FUNCTION_VALUE}`,
    String.raw`^\s*${MODIFIERS}\*?(?!(?:if|for|while|switch|catch|with|function|return)\b)(${NAME})` +
    String.raw`(?:<[^<>]*>)?${PARAMETERS}(?::[^=;]*)?\s*\{`,
  ].join("|"),
  "gu",
);
/** The first line of a method or an arrow function whose parameters have lines of their own. */
const OPEN_HEADER = new RegExp(
  String
    .raw`(?<![\p{L}\d_$])(?!(?:if|for|while|switch|async)\b)(${NAME})(?:\s*=\s*(?:async\s*)?)?(?:<[^<>]*>)?\(\{?\s*$`,
  "u",
);

const MAX_LINE_CHARS = 500;
const MAX_LINES_UP = 2000;
/** How far before a position in compiled code its function's declaration is looked for. */
const MAX_FUNCTION_CHARS = 50_000;

/**
 * The innermost named function around a position in a source, going by indentation. A minifier moves a function
 * that is called once into its caller, so the running code may know no such function any more.
 */
export function functionAround(lines: string[], line: number, column: number): string | undefined {
  const headerIn = (text: string, end = Infinity): string | undefined =>
    [...text.trimEnd().matchAll(HEADER)].findLast(({ index }) => index <= end)?.slice(1).find(Boolean);
  const own = lines[line - 1] ?? "";
  if (own.length > MAX_LINE_CHARS) return undefined;
  let name = headerIn(own, column);
  let depth = own.search(/\S/);
  let isInParameters = false;
  for (let at = line - 2; !name && depth > 0 && at >= Math.max(0, line - MAX_LINES_UP); at--) {
    const text = lines[at].slice(0, MAX_LINE_CHARS);
    const indent = text.search(/\S/);
    if (indent < 0 || indent >= depth || /^\s*(\/[/*]|\*)/.test(text)) continue;
    name = headerIn(text) ?? (isInParameters ? text.match(OPEN_HEADER)?.[1] : undefined);
    // The end of a long list of parameters, whose header is further up at the same depth.
    isInParameters = /^\s*(\}[^()]*)?\).*\{\s*$/.test(text);
    depth = isInParameters ? indent + 1 : indent;
  }
  return name;
}

/** Where the function that runs under this name was last declared before a position. Columns count from 0. */
export function declarationOf(
  lines: string[],
  { name, line, column }: { name: string; line: number; column: number },
): { line: number; column: number } | undefined {
  const short = name.replace(/ \[as .*/, "").match(/[\w$]+$/)?.[0];
  if (!short) return undefined;
  const word = `${short.replaceAll("$", "\\$")}(?![\\w$])`;
  const declaration = new RegExp(
    String
      .raw`(?<=\b(?:function\*?|class) ?)${word}|(?<![\w$.])${word}(?=\s*=\s*(?:class\b|${FUNCTION_VALUE}))`,
    "g",
  );
  for (let at = line, room = MAX_FUNCTION_CHARS; at >= 1 && room > 0; at--) {
    const text = lines[at - 1] ?? "";
    const end = at === line ? column : text.length;
    const start = Math.max(0, end - room);
    // A profile's position lies inside the declaration, so the text must go on past it.
    const found = [...text.slice(start, end + MAX_LINE_CHARS).matchAll(declaration)]
      .findLast(({ index }) => start + index < end);
    if (found) return { line: at, column: start + found.index };
    room -= end - start + 1;
  }
}
