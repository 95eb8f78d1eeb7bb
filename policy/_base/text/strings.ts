const encoder = new TextEncoder();

export function utf8(text: string): Uint8Array {
  return encoder.encode(text);
}

/** ASCII has the same bytes in every encoding whose unit is one byte. */
export function isAscii(text: string): boolean {
  return !/[^\0-\x7f]/.test(text);
}

/** The size of the text in UTF-8. */
export function byteLength(text: string): number {
  return isAscii(text) ? text.length : encoder.encode(text).length;
}

/**
 * What the text costs of the reply budget: its bytes after JSON escaping, which is what clients measure.
 * Pass "text" for what stands in the reply as it is, and "json" for the value of a string in a JSON reply,
 * which is escaped twice.
 */
export function replySize(text: string, format: "text" | "json" = "text"): number {
  const escaped = JSON.stringify(text);
  // The quotes around it do not count.
  return format === "json" ? byteLength(JSON.stringify(escaped)) - 6 : byteLength(escaped) - 2;
}

/** A control character becomes `\\u0000` when it is escaped twice. */
export const MAX_COST_PER_UNIT = 7;

/** Counts characters as Python and people do: an emoji is one. */
export function countChars(text: string): number {
  return text.length - (text.match(/[\ud800-\udbff][\udc00-\udfff]/g)?.length ?? 0);
}

/** The first `count` characters. */
export function takeChars(text: string, count: number): string {
  if (text.length <= count) return text;
  let end = 0;
  for (let taken = 0; taken < count && end < text.length; taken++) {
    end += text.codePointAt(end)! > 0xffff ? 2 : 1;
  }
  return text.slice(0, end);
}

/** `slice` by UTF-16 units, narrowed where an end would split a character. */
export function sliceWhole(text: string, start: number, end: number = text.length): string {
  const splits = (at: number): boolean => at > 0 && text.codePointAt(at - 1)! > 0xffff;
  return text.slice(splits(start) ? start + 1 : Math.max(0, start), splits(end) ? end - 1 : end);
}

/** The longest start of the text that costs at most `bytes` in a reply. */
export function takeBytes(text: string, bytes: number, format: "text" | "json" = "text"): string {
  if (text.length * MAX_COST_PER_UNIT <= bytes) return text;
  let room = Math.max(0, Math.floor(bytes));
  while (true) {
    const head = text.slice(0, encoder.encodeInto(text, new Uint8Array(room)).read);
    const size = replySize(head, format);
    if (size <= bytes || room === 0) return head;
    room = Math.min(room - 1, Math.floor(room * bytes / size));
  }
}

/** At most `count` characters, ending in "..." when some are gone. */
export function shorten(text: string, count: number): string {
  return takeChars(text, count).length === text.length
    ? text
    : `${takeChars(text, Math.max(0, count - 3))}...`;
}

/** "1 file", "2 files". */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

/** "512 B", "1.5 MB". */
export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${["B", "KB", "MB", "GB", "TB"][power]}`;
}
