// The pieces of text that a page draws, and where their characters are.
import type { Span } from "../markdown.ts";

/** What we use of a text item from PDF.js. */
export interface TextItem {
  str: string;
  dir: string;
  transform: number[];
  width: number;
  hasEOL: boolean;
}

/** Left, bottom, right and top, in points. */
export type Box = number[];

/** The width of each character on a page, in thousandths of the font size. */
export type Widths = Map<string, number>;

/** Its positions are measured along its own direction of writing, and across that. */
export interface Piece extends Span {
  start: number;
  end: number;
  baseline: number;
  size: number;
  /** In whole degrees. */
  angle: number;
  /** "ltr", or "rtl" or "ttb" for text whose position says nothing of its order. */
  direction: string;
  /** PDF.js saw a space, or the end of a line, before it. */
  follows?: "space" | "line";
}

const [USUAL_WIDTH, SPACE_WIDTH] = [500, 250];

export function piecesOf(items: TextItem[]): Piece[] {
  let follows: Piece["follows"];
  return items.flatMap(({ str: text, dir: direction, transform: [a, b, c, d, x, y], width, hasEOL }) => {
    const turn = Math.atan2(b, a);
    const [cos, sin] = [Math.cos(turn), Math.sin(turn)];
    const start = x * cos + y * sin;
    const [baseline, size] = [y * cos - x * sin, Math.abs(d * cos - c * sin)];
    const angle = Math.round(turn * 180 / Math.PI);
    const piece: Piece = { text, start, end: start + width, baseline, size, angle, direction, follows };
    const isBlank = !text.trim();
    follows = hasEOL ? "line" : !isBlank ? undefined : follows ?? (text ? "space" : undefined);
    return isBlank ? [] : piece;
  });
}

/** A piece for each character. PDF.js gives only the ends of a piece, so the places between are close estimates. */
export function charactersOf(piece: Piece, widths: Widths): Piece[] {
  const characters = [...piece.text];
  const shares = characters.map((each) => widths.get(each) || (each === " " ? SPACE_WIDTH : USUAL_WIDTH));
  const scale = (piece.end - piece.start) / shares.reduce((sum, share) => sum + share, 0);
  let end = piece.start;
  return characters.map((text, at) => ({
    ...piece,
    text,
    start: end,
    end: end += shares[at] * scale,
    follows: at === 0 ? piece.follows : undefined,
  }));
}
