import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { counted } from "#base/text/strings.ts";

/** The numbers that a list such as "1-3,7,10-" names, in its order. A range may reach past the end. */
export function numbersIn(ranges = "1-", count: number, unit: string): number[] {
  if (count === 0) return [];
  const numbers = ranges.split(/[,，]/).flatMap((range) => {
    const [, from, dash, to] = range.match(/^\s*(\d+)\s*(?:([-–])\s*(\d*))?\s*$/) ?? [];
    const [first, last] = [Number(from), dash ? Number(to || Infinity) : Number(from)];
    if (!(first >= 1 && first <= last)) {
      throw new ToolError(
        "invalid_arguments",
        `"${range}" is no range of pages.`,
        advice`Write them as in ${{ args: { pages: "1-3,7,10-" } }}.`,
      );
    }
    if (first > count) {
      throw new ToolError(
        "invalid_arguments",
        `There is no ${unit} ${first}: the file has ${counted(count, unit)}.`,
      );
    }
    return Array.from({ length: Math.min(last, count) - first + 1 }, (_, index) => first + index);
  });
  return [...new Set(numbers)];
}
