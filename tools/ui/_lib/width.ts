import stringWidth from "string-width";

/** The most terminal cells that any of the texts takes. A Chinese character or an emoji takes two. */
export function widest(texts: string[]): number {
  return texts.reduce((most, text) => Math.max(most, stringWidth(text)), 0);
}

/** Fills the text up to `cells` with spaces, keeping it on the side named. */
export function padToWidth(text: string, cells: number, side: "left" | "right"): string {
  const spaces = " ".repeat(Math.max(0, cells - stringWidth(text)));
  return side === "left" ? text + spaces : spaces + text;
}
