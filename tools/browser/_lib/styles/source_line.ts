// Finds a declaration in the file that a dev server made a sheet of, when there is no source map.

/** The same text and lines, with spaces in the place of what matches. */
function blanked(text: string, pattern: RegExp): string {
  return text.replace(pattern, (match) => match.replace(/[^\n]/g, " "));
}

function declarationsIn(css: string, name: string): { line: number; column: number; value: string }[] {
  const pattern = new RegExp(`(?<![\\w$@.#&(-])${RegExp.escape(name)}\\s*:([^;{}]*)(?=[;}]|$)`, "gi");
  return blanked(css, /\/\*[^]*?\*\/|(?<!\S)\/\/.*/g).split("\n").flatMap((text, line) =>
    [...text.matchAll(pattern)].map((match) => ({
      line,
      column: match.index,
      value: match[1].replace(/\s/g, "").toLowerCase(),
    }))
  );
}

/**
 * The line, from 1, in `source` of the declaration that begins at this place in `served`. `block` says which
 * `<style>` of a component the sheet is. Undefined if the two texts do not have the same such declarations.
 */
export function sourceLineOf(
  { name, startLine, startColumn }: { name: string; startLine: number; startColumn: number },
  served: string,
  source: string,
  block?: number,
): number | undefined {
  const blocks = [...blanked(source, /<!--[^]*?-->/g).matchAll(/(?<=<style\b[^>]*>)[^]*?(?=<\/style>)/g)];
  const part = block === undefined ? { index: 0, 0: source } : blocks[block];
  if (!part) return undefined;
  const [compiled, written] = [declarationsIn(served, name), declarationsIn(part[0], name)];
  const wanted = compiled.find(({ line, column }) => line === startLine && column === startColumn);
  if (!wanted) return undefined;
  const [twins, candidates] = [compiled, written].map((all) =>
    all.filter(({ value }) => value === wanted.value)
  );
  // A variable or a function has another value once it is compiled, so it can be matched only by its order.
  const byOrder = compiled.length === written.length ? written[compiled.indexOf(wanted)] : undefined;
  const found = twins.length === candidates.length
    ? candidates[twins.indexOf(wanted)]
    : byOrder && (byOrder.value === wanted.value || /[$@(]/.test(byOrder.value)) && byOrder;
  return found ? source.slice(0, part.index).split("\n").length + found.line : undefined;
}
