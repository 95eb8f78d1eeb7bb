// A Windows program gets one line of text, and splits it by itself. There are two ways of reading it.

/** Backslashes are letters, except before a quote, the closing one included. */
function inQuotes(word: string, quote: string): string {
  const escaped = word.replace(/(?<!\\)(\\*)("|$)/g, (_, run, end) => run + run + (end && quote));
  return `"${escaped}"`;
}

/** A word as the C runtime reads it, and with that nearly every program. */
export function quoteForProgram(word: string): string {
  return /^$|[\s"]/.test(word) ? inQuotes(word, '\\"') : word;
}

/**
 * A word as a batch file reads it, and a program to which that passes it on. A plain word stays bare, as
 * `if "%1"=="build"` would see the quotes. A doubled quote keeps cmd.exe within quotes, where `&` is a letter.
 */
export function quoteForBatchFile(word: string): string {
  return /^$|[\s"&|<>^(),;=%!]/.test(word) ? inQuotes(word, '""') : word;
}

/** What follows `cmd /c`. One word is a whole script. Among several, only a word of its own is an operator. */
export function cmdScript(words: string[]): string {
  if (words.length === 1) return words[0];
  const isOperator = (word: string): boolean => /^(&&?|\|\|?|\d?(>>?|<)(&\d|nul)?)$/i.test(word);
  return words.map((word) => /^$|[\s"&|<>^]/.test(word) && !isOperator(word) ? inQuotes(word, '""') : word)
    .join(" ");
}
