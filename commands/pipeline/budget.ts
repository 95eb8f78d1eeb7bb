import { byteLength, sliceWhole, takeBytes } from "../../policy/_base/text.ts";

/** Pictures in a JSON reply are useless when cut, so they are outside the budget, as image blocks are. */
const PICTURE_KEYS = new Set(["image_base64", "image_url"]);
const ADVICE = "ask for less, or raise --max-output";
const NOTICE_BYTES = 120;

/** Tools that page stay within the budget themselves. This is the net under the others. */
export function fitText(text: string, budget: number): string {
  if (text.length * 3 <= budget) return text;
  const size = byteLength(text);
  if (size <= budget) return text;
  const room = Math.max(0, budget - NOTICE_BYTES);
  const tail = sliceWhole(text, text.length - Math.floor(room / 15));
  const head = takeBytes(text, room - byteLength(tail));
  return `${head}\n[${size - byteLength(head + tail)} bytes cut here; ${ADVICE}]\n${tail}`;
}

/** Valid JSON within the budget: long strings and lists are cut, and every key of the result stays. */
export function fitJson(result: object, budget: number, indent: number): string {
  const print = (value: object): string =>
    JSON.stringify(value, (_, each) => typeof each === "string" ? each.toWellFormed() : each, indent);
  const whole = print(result);
  const fits = (value: object): boolean =>
    byteLength(JSON.stringify(value, (key, each) => PICTURE_KEYS.has(key) ? "" : each, indent)) <= budget;
  if (whole.length * 3 <= budget || fits(result)) return whole;
  const plain = JSON.parse(whole);
  const flags = { ...("truncated" in result && { truncated: true }), reply_cut: ADVICE };
  for (let chars = budget; chars >= 8; chars = Math.floor(chars * 0.8)) {
    const cut = { ...limited(plain, chars) as object, ...flags };
    if (fits(cut)) return print(cut);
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
