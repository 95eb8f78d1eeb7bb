// Some programs make text bold, or give it a shadow, by drawing it again at nearly the same place.
import { charactersOf, type Piece, type Widths } from "./pieces.ts";

/** The most that a second copy is moved, as a share of the font size. The narrowest letters are twice as wide. */
const MAX_SHIFT = 0.1;

/** Without the pieces that repeat an earlier one whole, anywhere on the page. */
export function withoutCopies(pieces: Piece[]): Piece[] {
  const drawn = new Map<string, Piece[]>();
  return pieces.filter((piece) => {
    const same = drawn.get(piece.text) ?? [];
    const isNear = (a: number, b: number): boolean => Math.abs(a - b) < MAX_SHIFT * piece.size;
    if (same.some(({ start, baseline }) => isNear(start, piece.start) && isNear(baseline, piece.baseline))) {
      return false;
    }
    same.push(piece);
    return drawn.set(piece.text, same);
  });
}

/**
 * `piece` without the start that repeats a part of `last`, the piece to its left. PDF.js joins the last copy of
 * a word to the first copy of the next, so 250 may come as 2, 25, 50 and 0.
 */
export function withoutRepeatedStart(piece: Piece, last: Piece, widths: Widths): Piece {
  const shift = MAX_SHIFT * piece.size;
  if (piece.start > last.end - shift || Math.abs(piece.baseline - last.baseline) > shift) return piece;
  const [earlier, later] = [last, piece].map((each) =>
    charactersOf(each, widths).filter(({ text }) => text !== " ")
  );
  // A character's place is less certain the further it is from the ends of its piece.
  const from = earlier.findIndex(({ text, start }) =>
    text === later[0]?.text &&
    Math.abs(start - piece.start) < shift + 0.15 * Math.min(start - last.start, last.end - start)
  );
  const overlap = from < 0 ? [] : earlier.slice(from, from + later.length);
  if (overlap.length === 0 || overlap.some(({ text }, at) => text !== later[at].text)) return piece;
  const rest = charactersOf(piece, widths).filter(({ start }) => start > later[overlap.length - 1].start);
  return { ...piece, text: rest.map(({ text }) => text).join(""), start: last.end, follows: undefined };
}
