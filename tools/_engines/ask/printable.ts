/** Controls, and the marks that turn the direction of the text around them. Tab and line feed are neither. */
const ACTIVE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** A caller's text for a terminal: what would move the cursor or recolour the screen is spelled out instead. */
export function printable(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(
    ACTIVE,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** The same on one line. */
export function printableLine(text: string): string {
  return printable(text).replace(/[\t\n]/g, " ");
}
