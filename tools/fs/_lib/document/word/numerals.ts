// The ways in which Word writes the number of a list item.

const ROMAN = {
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
};
const ORDINAL_ENDINGS: Record<string, string> = { one: "st", two: "nd", few: "rd", other: "th" };
const CHINESE_DIGITS = "零一二三四五六七八九";
const RUSSIAN_LETTERS = "абвгдежзиклмнопрстуфхцчшщыэюя";

function roman(number: number): string {
  return Object.entries(ROMAN).map(([letters, worth]) => {
    const count = Math.floor(number / worth);
    number -= count * worth;
    return letters.repeat(count);
  }).join("");
}

/** After z come aa, bb and so on. */
function letters(number: number): string {
  return String.fromCharCode(97 + (number - 1) % 26).repeat(Math.ceil(number / 26));
}

/** As in 一百零五. `units` stand for ten, a hundred and a thousand. */
function chinese(number: number, digits = CHINESE_DIGITS, units = "十百千"): string | undefined {
  if (number > 9999) return undefined;
  return [...`${number}`].map((digit, at, all) =>
    digits[+digit] + (+digit && units[all.length - at - 2] || "")
  )
    .join("").replace(/零+$/, "").replace(/零+/g, "零").replace(/^一十/, "十");
}

const fromList = (list: string) => (number: number): string | undefined => list[number - 1];
/** Unicode has these signs for 1 to 20 in a row. */
const fromSigns = (first: string) => (number: number): string | undefined =>
  number <= 20 ? String.fromCharCode(first.charCodeAt(0) + number - 1) : undefined;

const FORMATS: Record<string, (number: number) => string | undefined> = {
  none: () => "",
  decimalZero: (number) => `${number}`.padStart(2, "0"),
  ordinal: (number) =>
    number + ORDINAL_ENDINGS[new Intl.PluralRules("en", { type: "ordinal" }).select(number)],
  lowerLetter: letters,
  upperLetter: (number) => letters(number).toUpperCase(),
  lowerRoman: roman,
  upperRoman: (number) => roman(number).toUpperCase(),
  chineseCounting: chinese,
  chineseCountingThousand: chinese,
  japaneseCounting: chinese,
  taiwaneseCounting: chinese,
  taiwaneseCountingThousand: chinese,
  chineseLegalSimplified: (number) => chinese(number, "零壹贰叁肆伍陆柒捌玖", "拾佰仟"),
  ideographLegalTraditional: (number) => chinese(number, "零壹貳參肆伍陸柒捌玖", "拾佰仟"),
  ideographDigital: (number) => `${number}`.replace(/\d/g, (digit) => +digit ? CHINESE_DIGITS[+digit] : "〇"),
  ideographTraditional: fromList("甲乙丙丁戊己庚辛壬癸"),
  ideographZodiac: fromList("子丑寅卯辰巳午未申酉戌亥"),
  ideographEnclosedCircle: fromList("㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩"),
  aiueoFullWidth: fromList(
    "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン",
  ),
  irohaFullWidth: fromList(
    "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセス",
  ),
  ganada: fromList("가나다라마바사아자차카타파하"),
  chosung: fromList("ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ"),
  russianLower: fromList(RUSSIAN_LETTERS),
  russianUpper: fromList(RUSSIAN_LETTERS.toUpperCase()),
  decimalEnclosedCircle: fromSigns("①"),
  decimalEnclosedCircleChinese: fromSigns("①"),
  decimalEnclosedParen: fromSigns("⑴"),
  decimalEnclosedFullstop: fromSigns("⒈"),
};

/** A format that is not known here, such as English words, gives digits. */
export function numeral(number: number, format = "decimal"): string {
  return (number > 0 && Object.hasOwn(FORMATS, format) ? FORMATS[format](number) : undefined) ?? `${number}`;
}
