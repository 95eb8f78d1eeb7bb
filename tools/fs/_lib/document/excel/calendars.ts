// Years of Japanese and Taiwanese eras and of the Thai calendar. numfmt gives the Western year for all of them.
import { dateFromSerial, tokenize } from "numfmt";

// A pattern names its language by a Windows code or a tag, as in [$-411] or [$-ja-JP]. The two digits before the
// code's last four choose a calendar.
const JAPAN = /\[\$-((\w*0)?411\]|ja\b)/i;
const TAIWAN = /\[\$-((\w*0)?404\]|zh-TW)/i;
const THAI_CALENDAR = /\[\$-(\w*0)?7\w{4}\]/i;

/** Gives the era's name and the year within it for a day's serial number. */
function eraReader(locale: string, era: "long" | "narrow"): (day: number) => { name: string; year: string } {
  const calendar = new Intl.DateTimeFormat(locale, { era, year: "numeric", timeZone: "UTC" });
  return (day) => {
    const [year, month, date] = dateFromSerial(day);
    const parts = calendar.formatToParts(Date.UTC(year, month - 1, date));
    const part = (name: string): string => parts.find(({ type }) => type === name)!.value;
    return { name: part("era"), year: part("year") };
  };
}

/** Gives the pattern by which numfmt shows a day as Excel does. An era and its year are put in as quoted text. */
export function patternByDay(pattern: string): (day: number) => string {
  const tokens = tokenize(pattern);
  const withCodes = (change: (code: string) => string | undefined): string =>
    tokens.map(({ type, raw }) => type === "DATETIME" ? change(raw.toLowerCase()) ?? raw : raw).join("");
  if (THAI_CALENDAR.test(pattern)) {
    const buddhist = withCodes((code) => code.replaceAll("y", "b"));
    return () => buddhist;
  }
  const hasEra = tokens.some(({ type, raw }) => type === "DATETIME" && /^[eg]/i.test(raw));
  const isJapanese = JAPAN.test(pattern);
  if (!hasEra || !(isJapanese || TAIWAN.test(pattern))) return () => pattern;
  const inLatin = eraReader(isJapanese ? "en-u-ca-japanese" : "en-u-ca-roc", "narrow");
  const inHan = eraReader(isJapanese ? "ja-u-ca-japanese" : "zh-TW-u-ca-roc", "long");
  return (day) => {
    const [latin, han] = [inLatin(day), inHan(day)];
    // Only a pattern that asks for it writes an era's first year as 元.
    const year = /x-gannen/i.test(pattern) ? han.year : latin.year;
    const texts: Record<string, string> = {
      g: isJapanese ? latin.name : han.name,
      gg: isJapanese ? han.name[0] : han.name,
      ggg: isJapanese ? han.name : `中華${han.name}`,
      e: year,
      ee: year.replace(/^\d$/, "0$&"),
    };
    return withCodes((code) => texts[code] && `"${texts[code]}"`);
  };
}
