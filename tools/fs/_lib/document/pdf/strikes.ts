// A PDF does not say that text is struck out. It only draws a line through it.
import { type Box, charactersOf, type Piece, type Widths } from "./pieces.ts";

/** How far above the baseline such a line lies, as shares of the font size. */
const [LOWEST, HIGHEST] = [0.18, 0.48];

/** The pieces, with those that one of the horizontal `rules` strikes out split into their characters. */
export function withStrikes(pieces: Piece[], rules: Box[], widths: Widths): Piece[] {
  const upright = pieces.filter(({ angle, direction }) => angle === 0 && direction === "ltr");
  const strikes = new Map<Piece, Box[]>();
  for (const rule of rules) {
    const [left, right, height] = [rule[0], rule[2], (rule[1] + rule[3]) / 2];
    const crossed = upright.filter(({ start, end, baseline, size }) =>
      height > baseline + LOWEST * size && height < baseline + HIGHEST * size && start < right && end > left
    );
    // A line of a table or a chart may cross text too, but then it runs on beyond the text.
    const covered = crossed.reduce(
      (sum, { start, end, size }) => sum + Math.min(right, end + size / 2) - Math.max(left, start),
      0,
    );
    if (covered < 0.9 * (right - left)) continue;
    for (const piece of crossed) strikes.set(piece, [...strikes.get(piece) ?? [], rule]);
  }
  return pieces.flatMap((piece) =>
    !strikes.has(piece) ? piece : charactersOf(piece, widths).map((character) => {
      const middle = (character.start + character.end) / 2;
      return {
        ...character,
        isStruck: strikes.get(piece)!.some(([left, , right]) => left < middle && middle < right),
      };
    })
  );
}
