// Valid code that a grammar is known to misread. It is blanked before the parser sees it.
import type { Grammar } from "./languages.ts";
import { hasPreprocessor, splittingConditionals } from "./preprocessor.ts";
import { Source } from "./source.ts";

const TYPESCRIPT = [
  // The grammar lacks variance annotations, as in `interface Box<out T>`, and `export type *`.
  /(?<=[<,]\s*(?:\/\*(?:(?!\*\/).)*\*\/\s*)?)(?:in out|in|out)(?= [A-Z_]\w*\s*(?:[,>=]|extends\b))/g,
  /(?<=^export )type(?= \*)/gm,
  // Nor does it know type arguments after an import, as in `import("a").B<C>`.
  /\bimport\(["'][^"'\n]*["']\)\.(?=[\w.]+<)/g,
];

const MISLEADING: Partial<Record<Grammar, RegExp[]>> = {
  typescript: TYPESCRIPT,
  tsx: TYPESCRIPT,
  cpp: [
    // The macro in `class API_EXPORT Name {` makes a class look like a function.
    /(?<=\b(?:class|struct)[ \t]+)[A-Z][A-Z\d_]+(?=[ \t]+(?!final\b)\w+(?:\s+final)?\s*(?:\{|:[^:]))/g,
    // The macro in `void lock() LOCKS(mutex) {` is taken for the function's name.
    /(?<=\)(?: const)? )[A-Z][A-Z\d_]+\([^()\n]*\)(?=\s*\{)/g,
  ],
  kotlin: [
    // `actual open class` may be read as an infix call.
    /(?<=\b(?:actual|expect|internal|public) )open(?= (?:\w+ )?class )/g,
    // A line break before the primary constructor ends the class.
    /(?<=\bclass \w+(?:<.*>)?)\n(?:[ \t]*\/\/.*\n)*(?=[ \t]*(?:@?\w+\s+){0,4}constructor\()/g,
  ],
};

/** A source in which the same definitions stand at the same offsets. */
export function withoutMisleadingCode(source: Source): Source {
  let { text } = source;
  for (const { start, end } of hasPreprocessor(source) ? splittingConditionals(text) : []) {
    text = text.slice(0, start) + text.slice(start, end).replace(/[^\n]/g, " ") + text.slice(end);
  }
  for (const pattern of MISLEADING[source.grammar] ?? []) {
    text = text.replace(pattern, (code) => " ".repeat(code.length));
  }
  return text === source.text ? source : new Source(source.path, source.grammar, text);
}
