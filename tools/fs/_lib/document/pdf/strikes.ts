// A PDF does not say that text is struck out. It only draws a line through it.
import { type Box, charactersOf, type Piece, type Widths } from "./pieces.ts";

/** How far above the baseline such a line lies, as shares of the font size. */
const [LOWEST, HIGHEST] = [0.18, 0.48];

/** The ends of a rule along text of this angle, and its height across that. Nothing if it runs another way. */
function measured([left, bottom, right, top]: Box, angle: number): number[] | undefined {
  const [cos, sin] = [Math.cos(angle * Math.PI / 180), Math.sin(angle * Math.PI / 180)];
  const along = [left * cos + bottom * sin, right * cos + top * sin];
  const across = [bottom * cos - left * sin, top * cos - right * sin];
  if (Math.abs(along[1] - along[0]) <= Math.abs(across[1] - across[0])) return undefined;
  return [Math.min(...along), Math.max(...along), (across[0] + across[1]) / 2];
}

/** The pieces, with those that one of the `rules` strikes out split into their characters. */
export function withStrikes(pieces: Piece[], rules: Box[], widths: Widths): Piece[] {
  // On a page that is turned to landscape, the text and its strikes run up or down.
  const straight = pieces.filter(({ angle, direction }) => angle % 90 === 0 && direction === "ltr");
  const strikes = new Map<Piece, number[][]>();
  for (const [angle, parallel] of Map.groupBy(straight, ({ angle }) => angle)) {
    for (const rule of rules.map((box) => measured(box, angle))) {
      if (!rule) continue;
      const [left, right, height] = rule;
      const crossed = parallel.filter(({ start, end, baseline, size }) =>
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
  }
  return pieces.flatMap((piece) =>
    !strikes.has(piece) ? piece : charactersOf(piece, widths).map((character) => {
      const middle = (character.start + character.end) / 2;
      return {
        ...character,
        isStruck: strikes.get(piece)!.some(([left, right]) => left < middle && middle < right),
      };
    })
  );
}
