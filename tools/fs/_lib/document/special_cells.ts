// The library gives an error or a formula that was never calculated as an empty cell, and 36 hours as 12:00.
// Such cells are turned into text before it reads them.

const CELL = /<((?:\w+:)?)c( [^<>]*[^/<>])>(.*?)<\/\1c>/gs;
const VALUE = /<(?:\w+:)?v(?: [^<>]*)?>([^<]+)</;
const FORMULA = /<(?:\w+:)?f(?: [^<>]*)?\/?>([^<]*)/;
/** Excel's built-in `[h]:mm:ss`. */
const DURATION_FORMAT_ID = "46";
const SECONDS_A_DAY = 86_400;

const attribute = (tag: string, name: string): string | undefined =>
  tag.match(new RegExp(`\\s${name}=(["'])(.*?)\\1`))?.[2];

/** The numbers of the cell styles that show elapsed time, which a format marks by a unit in brackets. */
export function durationStyles(stylesXml = ""): Set<string> {
  const formats = (stylesXml.match(/<(?:\w+:)?numFmt [^<]*/g) ?? [])
    .filter((tag) => /\[(h+|m+|s+)\]/i.test(attribute(tag, "formatCode") ?? ""));
  const ids = [DURATION_FORMAT_ID, ...formats.map((tag) => attribute(tag, "numFmtId"))];
  const styles = stylesXml.match(/cellXfs[ >].*cellXfs>/s)?.[0].match(/<(?:\w+:)?xf\b[^<>]*/g) ?? [];
  return new Set(styles.flatMap((tag, index) => ids.includes(attribute(tag, "numFmtId")) ? `${index}` : []));
}

export function withSpecialCellsAsText(sheetXml: string, durations: Set<string>): string {
  return sheetXml.replace(CELL, (cell, prefix: string, attributes: string, content: string) => {
    const text = specialText(attributes, content, durations);
    if (text === undefined) return cell;
    const others = attributes.replace(/\st=(["']).*?\1/, "");
    return `<${prefix}c${others} t="str"><${prefix}v>${text}</${prefix}v></${prefix}c>`;
  });
}

function specialText(attributes: string, content: string, durations: Set<string>): string | undefined {
  const type = attributes.match(/\st=["'](\w+)/)?.[1] ?? "n";
  if (type !== "n" && type !== "e") return undefined;
  const value = content.match(VALUE)?.[1];
  if (value === undefined) {
    const formula = content.match(FORMULA)?.[1];
    return formula === undefined ? undefined : `[not calculated${formula && `: =${formula}`}]`;
  }
  if (type === "e") return value;
  return durations.size > 0 && durations.has(attribute(attributes, "s") ?? "0")
    ? duration(Number(value))
    : undefined;
}

function duration(days: number): string {
  const seconds = Math.round(Math.abs(days) * SECONDS_A_DAY);
  const rest = [Math.floor(seconds / 60) % 60, seconds % 60].map((part) => `${part}`.padStart(2, "0"));
  return `${days < 0 ? "-" : ""}${[Math.floor(seconds / 3600), ...rest].join(":")}`;
}
