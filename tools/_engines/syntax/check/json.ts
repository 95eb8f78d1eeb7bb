import { type ParseError, printParseErrorCode, visit } from "jsonc-parser";
import type { Problem } from "./new_errors.ts";

/** The programs that read these allow comments and trailing commas. */
const LENIENT =
  /\.jsonc$|[\\/](\.vscode[\\/].*|\.?([jt]sconfig.*|devcontainer|deno|eslintrc|babelrc|appsettings.*))\.json$/;

function problemsIn(text: string, isLenient: boolean): Problem[] {
  const problems: Problem[] = [];
  const onError = (error: ParseError["error"], offset: number): void =>
    void problems.push({
      offset,
      cause: printParseErrorCode(error).replace(/\B(?=[A-Z])/g, " ").toLowerCase(),
    });
  visit(text, { onError }, {
    disallowComments: !isLenient,
    allowTrailingComma: isLenient,
    allowEmptyContent: true,
  });
  return problems;
}

/** The problems of a JSON file before and after an edit. A file that had comments or trailing commas may have more. */
export function jsonProblems(path: string, before: string, after: string): [Problem[], Problem[]] {
  const isLenient = LENIENT.test(path) || problemsIn(before, true).length < problemsIn(before, false).length;
  return [problemsIn(before, isLenient), problemsIn(after, isLenient)];
}
