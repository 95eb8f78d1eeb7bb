// Reads one line: with the likelier model first, and again in other ways only while the result is doubtful.
import { type Box, heightOf, widthOf } from "./boxes.ts";
import { type ReadLine, worth } from "./entry.ts";
import { type Ink, inkBox, liftInk, strokesCrossed } from "./ink.ts";
import type { Language } from "./languages.ts";
import { cutAtBlanks, regroup, splitOffIcon, type TextLine } from "./lines.ts";
import type { Owners } from "./edges.ts";
import type { Pixels } from "./pixels.ts";
import { drawStrip, type StripStyle } from "./strip.ts";
import type { Models, Word } from "./tesseract.ts";
import { HAN, joinWords, mendLatin, withoutStrays } from "./wording.ts";

/** Best first, as measured on the tuning pages. Wider margins make the models invent punctuation. */
const STYLES: Record<Language, StripStyle[]> = {
  eng: [
    { height: 36, margin: 2, fill: 0.75, stretch: 0.9, gamma: 1 },
    { height: 36, margin: 3, fill: 0.62, stretch: 1.25, gamma: 1.2 },
  ],
  chi_sim: [
    { height: 48, margin: 8, fill: 0.66, stretch: 1, gamma: 1 },
    { height: 48, margin: 6, fill: 0.58, stretch: 1.1, gamma: 0.8 },
    { height: 48, margin: 6, fill: 0.72, stretch: 1.1, gamma: 1.4 },
  ],
};

/** Qualities, from 0 to 100. */
const SURE = 85;
const LEGIBLE = 45;

interface StripReading {
  language: Language;
  words: Word[];
  /** The mean confidence of its characters. */
  confidence: number;
  /** The same, with more weight on the worst word. */
  quality: number;
}

/** The attempts at one line's ink. */
class Attempts {
  readonly #made: Record<Language, StripReading[]> = { eng: [], chi_sim: [] };
  readonly #likely: Language;

  constructor(private readonly ink: Ink, readonly box: Box, private readonly models: Models) {
    this.#likely = strokesCrossed(ink) > 2.05 ? "chi_sim" : "eng";
    this.#attempt(this.#likely);
  }

  #attempt(language: Language): void {
    const style = STYLES[language][this.#made[language].length];
    const words = withoutStrays(this.models[language](drawStrip(this.ink, this.box, style)));
    const confidences = words.flatMap(({ text, confidence }) => Array<number>(text.length).fill(confidence));
    const confidence = confidences.reduce((sum, one) => sum + one, 0) / confidences.length || 0;
    const worst = Math.min(confidence, ...words.map((word) => word.confidence));
    const isChinese = words.some(({ text }) => HAN.test(text));
    // Either model reads the other's script as something, at times with confidence.
    const isExpected = language === this.#likely || holdsChineseWord(words);
    const doubt = language === "chi_sim" && !isChinese ? 20 : isExpected ? 0 : 10;
    this.#made[language].push({
      language,
      words,
      confidence,
      quality: confidence * 0.7 + worst * 0.3 - doubt,
    });
  }

  get best(): StripReading {
    return bestOf([...this.#made.eng, ...this.#made.chi_sim]);
  }

  /** Makes the further attempts that may pay, and returns the winner. */
  finish(): StripReading {
    const { eng, chi_sim } = this.#made;
    const aspect = widthOf(this.box) / heightOf(this.box);
    const isPlainlyChinese = this.#likely === "chi_sim" && this.best.confidence > 70 &&
      this.best.words.some(({ text }) => HAN.test(text));
    if (this.best.quality < SURE && !isPlainlyChinese) {
      this.#attempt(this.#likely === "eng" ? "chi_sim" : "eng");
    }
    // A long line nearly always has one doubtful word, and costs too much to read again.
    while (
      this.best.quality < SURE - 10 * Number(this.best.language !== this.#likely) && aspect < 16 &&
      aspect > 0.7
    ) {
      const language = this.best.quality < LEGIBLE ? this.#likely : this.best.language;
      if (this.#made[language].length === STYLES[language].length) break;
      this.#attempt(language);
    }
    const { best } = this;
    if (!chi_sim.includes(best) || !best.words.some(({ text }) => /[a-z]/i.test(text))) return best;
    if (eng.length === 0) this.#attempt("eng");
    return { ...best, words: mendLatin(best.words, bestOf(eng).words) };
  }
}

/** Latin letters or an icon may pass for one character, but hardly for two sure ones in a row. */
function holdsChineseWord(words: Word[]): boolean {
  return /\p{sc=Han}{2}/u.test(words.map(({ text, confidence }) => confidence >= SURE ? text : " ").join(""));
}

function bestOf(readings: StripReading[]): StripReading {
  return readings.reduce((best, reading) => reading.quality > best.quality ? reading : best);
}

/** Whether the first word is a real one, and not how a checkbox, a radio button or a magnifier reads. */
function startsWithText({ words: [first] }: StripReading): boolean {
  return first?.confidence >= (/^[\p{L}\p{N}]/u.test(first?.text) ? 80 : 88) &&
    !/^[口回三只图OQo=©®]$/.test(first.text);
}

/** Icons and pictures read as something too: mostly a letter or two, or more characters than they have room for. */
function isCredible(text: string, confidence: number, box: Box): boolean {
  const aspect = widthOf(box) / heightOf(box);
  const letters = text.match(/[\p{L}\p{N}]/gu) ?? [];
  const chinese = letters.filter((letter) => HAN.test(letter)).length;
  if (letters.length === 0 || chinese > aspect * 1.3 + 0.3) return false;
  if (chinese > 0) return confidence >= (letters.length === 1 ? 70 : 30);
  if (aspect > 0.85 && aspect < 1.2 && heightOf(box) > 10) return confidence >= 88;
  return confidence >= (letters.length <= 3 ? 65 : 45);
}

/** The text in a line that the layout proposes: usually one piece, and none if it is not text. */
export function readLine(line: TextLine, pixels: Pixels, owners: Owners, models: Models): ReadLine[] {
  const begin = (part: TextLine): Attempts | undefined => {
    const ink = liftInk(part, pixels, owners);
    const box = inkBox(ink);
    return box && heightOf(box) >= 5 ? new Attempts(ink, box, models) : undefined;
  };
  const readAll = (parts: TextLine[]): ReadLine[] =>
    parts.flatMap((part) => readLine(part, pixels, owners, models));
  let attempts = begin(line);
  if (!attempts) return [];

  // Only the text tells a space in a terminal's font from the gap between two labels.
  const draft = joinWords(attempts.best.words).text;
  const isChinese = attempts.best.language === "chi_sim";
  const labels = cutAtBlanks(
    line,
    isChinese ? heightOf(line) * 0.65 : Math.max(heightOf(line) * 0.55, widthOf(line) / draft.length * 1.5),
    isChinese,
  );
  if (labels.length > 1) return readAll(labels);

  const split = splitOffIcon(line);
  if (split && !startsWithText(attempts.best)) attempts = begin(split.rest) ?? attempts;
  const { words, confidence, quality } = attempts.finish();
  const { text, spans } = joinWords(words);
  const whole = isCredible(text, confidence, attempts.box)
    ? [{ text, spans, score: confidence / 100, box: attempts.box }]
    : [];
  const parts = quality < SURE || line.blobs.length > text.length * 8 ? readAll(regroup(line)) : [];
  return worth(parts) > worth(whole) ? parts : whole;
}
