// A number as its cell's format shows it. Where that loses something, what is stored follows as `(=1234.5678)`.
import {
  dateToSerial,
  format,
  getFormatDateInfo,
  getFormatFromId,
  getFormatInfo,
  isValidFormat,
} from "numfmt";
import { bracketed } from "../markdown.ts";
import { patternByDay } from "./calendars.ts";

export interface CellFormat {
  number(value: number): string;
  text(value: string): string;
}

const SECONDS_A_DAY = 86_400;
/** Workbooks from old Macs count their days from 1904. */
const DAYS_FROM_1900_TO_1904 = 1462;
const LAST_DAY = 2_958_465;

/** Excel keeps 15 digits; the rest is the noise of binary fractions. */
const plain = (value: number): string =>
  String(Number.isInteger(value) ? value : Number(value.toPrecision(15)));

function withStored(shown: string, stored: string): string {
  return shown ? `${shown} (=${stored})` : bracketed("hidden", stored);
}

/** The format with this id. `declared` is its pattern, unless it is one of Excel's own. */
export function cellFormat(id: number, declared: string | undefined, isFrom1904: boolean): CellFormat {
  // Excel's own formats take the currency sign and the order of a date from the reader's computer.
  const given = declared ?? getFormatFromId(id).replaceAll("$", "");
  const pattern = given && isValidFormat(given) ? given : "General";
  const followsComputer = declared === undefined
    ? pattern.startsWith("m/d/y")
    : /\[\$-(F800|x-sysdate)\]/i.test(pattern);
  const text = (value: string): string =>
    format(pattern, value).trim() || (value.trim() && bracketed("hidden", value));
  const number = /^(general|@)$/i.test(pattern)
    ? plain
    : /\[(h+|m+|s+)\]/i.test(pattern)
    ? (value: number) => showDuration(pattern, value)
    : getFormatInfo(pattern).isDate
    ? dateShower(pattern, followsComputer, isFrom1904 ? DAYS_FROM_1900_TO_1904 : 0)
    : numberShower(pattern);
  return { number, text: /;.*;.*;|.@|@./.test(pattern) ? text : (value) => value };
}

/** The language in [$€-407] only tells whose currency it is. Excel keeps the reader's separators; numfmt would not. */
function numberShower(pattern: string): (value: number) => string {
  const neutral = pattern.replace(/\[\$([^\]-]*)-[^\]]*\]/g, (_, sign) => sign && `[$${sign}]`);
  return (value) => showNumber(neutral, value);
}

function showNumber(pattern: string, value: number): string {
  const shown = format(pattern, value).trim();
  const digits = shown.replace(/E[+-]\d+|[^\d.]/g, (found) => found.length > 1 ? found : "");
  const sign = /^[^\d]*[-(]|[-)]$/.test(shown) && value < 0 ? -1 : 1;
  const read = sign * Number(digits || NaN) / (shown.includes("%") ? 100 : 1);
  return plain(read) === plain(value) ? shown : withStored(shown, plain(value));
}

/** Whether two dates or times have the same numbers in the same order, but for zeros at the end. */
function saysTheSame(shown: string, exact: string): boolean {
  const numbers = (text: string): string =>
    (text.match(/\d+/g) ?? ["none"]).map(Number).join().replace(/(,0)+$/, "");
  return shown === exact || numbers(shown) === numbers(exact);
}

/** The seconds of a stored time, with their fraction if the cell's pattern shows one. */
const secondsFor = (pattern: string): string => /s\]?\.0/i.test(pattern) ? "ss.000" : "ss";

/** numfmt gets a negative duration wrong, so the sign is put on here. */
function showDuration(pattern: string, days: number): string {
  const [shown, exact] = [pattern, `[h]:mm:${secondsFor(pattern)}`].map((each) =>
    (days < 0 ? "-" : "") + format(each, Math.abs(days)).trim()
  );
  return saysTheSame(shown, exact) ? shown : withStored(shown, exact);
}

/** The stored form of a date is ISO's, which leaves no doubt about the order of day and month. */
function dateShower(pattern: string, followsComputer: boolean, shift: number): (value: number) => string {
  // numfmt does not know the Chinese spelling of AM/PM.
  const locale = pattern.includes("上午/下午") ? "zh-CN" : undefined;
  const patternOn = patternByDay(pattern.replaceAll("上午/下午", "AM/PM"));
  // numfmt shows mm:ss rightly, but reports its minutes as a month.
  const { type } = getFormatDateInfo(pattern.replace(/m+\W+s/gi, "s"));
  const clock = `hh:mm:${secondsFor(pattern)}`;
  return (value) => {
    if (value < 0 && shift > 0 && type === "time") return showDuration("[h]:mm:ss", value);
    if (value + shift < 0 || value > LAST_DAY) return plain(value);
    const hasTime = type !== "date" || Math.round(value * SECONDS_A_DAY) % SECONDS_A_DAY !== 0;
    const isoPattern = type === "time" && value < 1 ? clock : hasTime ? `yyyy-mm-dd ${clock}` : "yyyy-mm-dd";
    const exact = format(isoPattern, value + shift);
    const shown = followsComputer
      ? exact
      : format(patternOn(value + shift), value + shift, { locale }).trim();
    return saysTheSame(shown, exact) ? shown : withStored(shown, exact);
  };
}

/** A date or time that a cell stores as ISO text. No time zone applies, as Excel has none. */
export function showIsoDate(text: string, cell: CellFormat, isFrom1904: boolean): string {
  const [, day, time] = text.match(/^(\d{4}-\d\d-\d\d)?T?(\d\d:\d\d(?::[\d.]+)?)?Z?$/) ?? [];
  if (!day && !time) return text;
  const [hours = 0, minutes = 0, seconds = 0] = time?.split(":").map(Number) ?? [];
  const days = day
    ? dateToSerial(day.split("-").map(Number))! - (isFrom1904 ? DAYS_FROM_1900_TO_1904 : 0)
    : 0;
  const serial = days + (hours * 3600 + minutes * 60 + seconds) / SECONDS_A_DAY;
  const shown = cell.number(serial);
  // Without a date format, the cell would show a count of days that the file does not even hold.
  return shown === plain(serial) ? [day, time].filter(Boolean).join(" ") : shown;
}
