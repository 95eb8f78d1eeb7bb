import { shorten } from "#base/text/strings.ts";
import type { Source } from "./source.ts";
import type { CodeSymbol } from "./symbols.ts";

const MAX_SIGNATURE_CHARS = 200;

/** Comments and strings come first, so that what they hold is passed over. */
const TOKEN = /\/\/.*|\/\*[^]*?\*\/|"(?:\\.|[^"\n])*"|'(?:\\.|[^'\n])'|=>|->|[=!<>]=|[^\w\s]|\n/g;
const PYTHON_TOKEN = /#.*|"(?:\\.|[^"\n])*"|'(?:\\.|[^'\n])*'|[^\w\s]/g;

/** What follows a Kotlin property on a line of its own. */
const ACCESSOR = /^\s*(@|(\w+ )?[gs]et\b(?! *:))/;

/** A definition's head on one line: all that comes before its body or its value. */
export function signatureOf(source: Source, symbol: CodeSymbol): string {
  const { text, grammar } = source;
  const { headStart, nameSpan, kind } = symbol;
  if (kind === "heading") {
    return shorten(text.slice(headStart, source.endOfLine(headStart)).trim(), MAX_SIGNATURE_CHARS);
  }
  if (kind === "test") {
    return shorten(
      `${text.slice(headStart).match(/^[\w.]+/)}(${source.slice(nameSpan)})`.replace(/\s+/g, " "),
      MAX_SIGNATURE_CHARS,
    );
  }
  // A typedef has its name after its body.
  const opening = text.slice(headStart, nameSpan.end).replace(/\{[^]*\}/, "{...}");
  const rest = text.slice(nameSpan.end, Math.min(symbol.end, nameSpan.end + 10 * MAX_SIGNATURE_CHARS));
  const isCallable = kind === "function" || kind === "method";
  let [head, copied, depth, hasParameters] = ["", 0, 0, false];
  let end = rest.length;
  for (const { 0: token, index } of rest.matchAll(grammar === "python" ? PYTHON_TOKEN : TOKEN)) {
    if (/^(\/[/*]|#.)/.test(token)) {
      head += rest.slice(copied, index);
      copied = index + token.length;
      continue;
    }
    // After these, a brace opens a type.
    const opensBody = token === "{" && !/[:|&<,=]\s*$|\binterface$/.test(rest.slice(0, index));
    const endsHead = opensBody || token === ";" || (token === "=>" && kind !== "field") ||
      (token === "=" && (!isCallable || hasParameters) && !/<[^>]*$/.test(rest.slice(0, index))) ||
      (token === "\n" && (kind === "macro" || (grammar === "kotlin" && ACCESSOR.test(rest.slice(index))))) ||
      (token === ":" && (grammar === "python" ? isCallable || kind === "class" : kind === "constructor"));
    if (depth <= 0 && endsHead) {
      end = index;
      break;
    }
    if ("([{".includes(token)) depth++;
    if (")]}".includes(token)) depth--;
    hasParameters ||= token === ")";
  }
  const line = (opening + head + rest.slice(copied, end)).replace(/\s+/g, " ").trim();
  return shorten(line.replace(/([([]) /g, "$1").replace(/,? ([)\]])/g, "$1"), MAX_SIGNATURE_CHARS);
}
