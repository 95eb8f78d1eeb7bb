// Turns a model's words into a line's text.
import { distance } from "fastest-levenshtein";
import type { CharacterSpan } from "./entry.ts";
import type { Word } from "./tesseract.ts";

export const HAN = /\p{sc=Han}/u;
const WIDE = /[\p{sc=Han}\u3000-\u303f\uff00-\uffef]/u;

/** The Chinese model knows Latin letters poorly, so each run of them gives way to a like word of the English model's. */
export function mendLatin(chinese: Word[], english: Word[]): Word[] {
  return chinese.map((word) => {
    const text = word.text.replace(/[!-~]{2,}/g, (run) => {
      const like = english.find((other) =>
        other.confidence > Math.max(70, word.confidence - 10) && other.span[0] < word.span[1] &&
        other.span[1] > word.span[0] &&
        distance(other.text.toLowerCase(), run.toLowerCase()) <= run.length * 0.4
      );
      return like?.text ?? run;
    });
    return { ...word, text };
  });
}

/** The models tend to see a speck of punctuation beyond either end of a line, and read small arrows as symbols. */
export function withoutStrays(words: Word[]): Word[] {
  const isStray = ({ text, confidence }: Word): boolean =>
    confidence < 70 && /^[^\p{L}\p{N}]{1,2}$/u.test(text);
  return words.filter((word, index) => !(isStray(word) && (index === 0 || index === words.length - 1)));
}

function roughWidth(character: string): number {
  if (WIDE.test(character)) return 1;
  return /[ .,:;'!|ijlI()[\]ft]/.test(character) ? 0.3 : /[mwMW@]/.test(character) ? 0.85 : 0.57;
}

/** Shares a span out among the characters of its text. */
function spread(text: string, [start, end]: CharacterSpan): CharacterSpan[] {
  const widths = text.split("").map(roughWidth);
  const unit = (end - start) / widths.reduce((sum, width) => sum + width, 0);
  let reached = start;
  return widths.map((width) => [reached, reached += width * unit]);
}

/** In many fonts I and O look like | and 0. These are the places where only the letter makes sense. */
function mendLookAlikes(words: Word[]): Word[] {
  return words.map((word, index) => {
    const startsSentence = /[.!?]$/.test(words[index - 1]?.text ?? ".") &&
      /^[a-z]/.test(words[index + 1]?.text ?? "");
    const text = word.text === "|" && startsSentence
      ? "I"
      : word.text.replace(/(?<=[A-Z]{2})\|$/, "I").replace(/^0K$/, "OK");
    return { ...word, text };
  });
}

export function joinWords(read: Word[]): { text: string; spans: CharacterSpan[] } {
  const words = mendLookAlikes(read);
  const spaced = words.map(({ text }) => text).join(" ");
  if (!HAN.test(spaced)) {
    const spans = words.flatMap((
      { text, span },
    ): CharacterSpan[] => [...spread(text, span), [span[1], span[1]]]);
    return { text: spaced, spans: spans.slice(0, -1) };
  }
  const text = spaced
    .replace(
      /(?<=\p{sc=Han}) ?([,;:?!])/gu,
      (_, sign: string) => String.fromCharCode(sign.charCodeAt(0) + 0xfee0),
    )
    .replace(new RegExp(` (?=${WIDE.source})|(?<=${WIDE.source}) `, "gu"), "")
    // One sign is at times read in both its widths.
    .replace(/[,;:?!][，；：？！]/g, (pair) => pair[0] === pair[1].normalize("NFKC") ? pair[1] : pair);
  // Tesseract's boxes for Chinese words are often a character or two off, while the characters are all of one width.
  const spaces = text.replace(/(?<=\p{sc=Han})(?=\w)|(?<=\w)(?=\p{sc=Han})/gu, " ");
  return {
    text: spaces,
    spans: spread(spaces, [0, /[，。；：？！、]$/.test(text) ? 1 + 0.6 / text.length : 1]).map((
      [start, end],
    ) => [start, Math.min(1, end)]),
  };
}
