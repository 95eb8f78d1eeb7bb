import { byteLength, MAX_COST_PER_UNIT, replySize, sliceWhole, takeBytes } from "#base/text/strings.ts";

/** Pictures in a JSON reply are useless when cut, so they are outside the budget, as image blocks are. */
const PICTURE_KEYS = new Set(["image_base64", "image_url"]);
const ADVICE = "ask for less, or raise --max-output";
const NOTICE_BYTES = 120;

function fits(text: string, budget: number): boolean {
  return text.length * MAX_COST_PER_UNIT <= budget || replySize(text) <= budget;
}

/** Tools that page stay within the budget themselves. This is the net under the others. */
export function fitText(text: string, budget: number): string {
  if (fits(text, budget)) return text;
  const room = Math.max(0, budget - NOTICE_BYTES);
  const tail = sliceWhole(text, text.length - Math.floor(room / 15));
  const head = takeBytes(text, room - replySize(tail));
  return `${head}\n[${byteLength(text) - byteLength(head + tail)} bytes cut here; ${ADVICE}]\n${tail}`;
}

/** Valid JSON within the budget: long strings and lists are cut, and every key of the result stays. */
export function fitJson(result: object, budget: number, indent: number): string {
  const print = (value: object): string =>
    JSON.stringify(value, (_, each) => typeof each === "string" ? each.toWellFormed() : each, indent);
  const whole = print(result);
  const fitsWithoutPictures = (value: object): boolean =>
    fits(JSON.stringify(value, (key, each) => PICTURE_KEYS.has(key) ? "" : each, indent), budget);
  if (fits(whole, budget) || fitsWithoutPictures(result)) return whole;
  const plain = JSON.parse(whole);
  const flags = { ...("truncated" in result && { truncated: true }), reply_cut: ADVICE };
  for (let chars = budget; chars >= 8; chars = Math.floor(chars * 0.8)) {
    const cut = { ...limited(plain, chars) as object, ...flags };
    if (fitsWithoutPictures(cut)) return print(cut);
  }
  return print(flags);
}

function limited(value: unknown, chars: number): unknown {
  if (typeof value === "string") return value.length > chars ? `${sliceWhole(value, 0, chars)}...` : value;
  if (Array.isArray(value)) return value.slice(0, Math.floor(chars / 20)).map((item) => limited(item, chars));
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).slice(0, Math.max(40, chars / 20));
  return Object.fromEntries(
    entries.map(([key, each]) => [key, PICTURE_KEYS.has(key) ? each : limited(each, chars)]),
  );
}
