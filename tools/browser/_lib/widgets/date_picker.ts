// Types a date or a time into a picker's field. A picker takes the text only when the field is left or confirmed.
import { ToolError } from "#base/errors.ts";
import { shorten } from "#base/text/strings.ts";
import type { Pacing } from "../fields.ts";
import type { Handle } from "../page/dom.ts";
import { comeToRest } from "../page/dragging.ts";
import { ask, find, type Kit } from "../page/kit.ts";
import { requireUsable } from "../page/obstacles.ts";
import { clickControl } from "../page/pointer.ts";
import type { PageStep } from "../page/step.ts";

export function looksLikeDate(text: string): boolean {
  return /^\d{1,4}([-/.年]\d{1,2}[-/.月]\d|:\d\d)|^\d{4}[-年]\d\d?月?$/.test(text);
}

/** Runs in the page. The second field of the range that this one begins. */
export function endOfRange(kit: Kit, start: HTMLElement): HTMLElement | undefined {
  const fields = kit.around(start, 2).map((box) => kit.all(box, kit.FIELD)).find(({ length }) => length > 1);
  return fields?.length === 2 && fields[0] === start ? fields[1] : undefined;
}

/** A picker may write the date in another form, or add a time to it. */
function holds(held: string, typed: string): boolean {
  const numbersIn = (text: string): number[] => (text.match(/\d+/g) ?? []).map(Number);
  const [has, wants] = [numbersIn(held), numbersIn(typed)];
  return held === typed || wants.length > 0 && wants.every((number, index) => has[index] === number);
}

/** `texts` are one date, or the two ends of a range. */
export async function setDates(
  step: PageStep,
  start: Handle,
  texts: string[],
  pacing: Pacing,
): Promise<void> {
  const end = texts.length === 2 ? await find(step, start, endOfRange) : undefined;
  const fields = end ? [start, end] : [start];
  if (fields.length !== texts.length) {
    throw new ToolError("invalid_arguments", `${step.selector} is no list or range, so it takes one value.`);
  }
  await requireUsable(step, start, true);
  const read = (): Promise<string[]> => Promise.all(fields.map((field) => field.inputValue(step.limits)));
  const isSet = (held: string[]): boolean => held.every((text, index) => holds(text, texts[index]));
  let held = await read();
  // Enter comes only in a second try, as in a plain field it may send the form.
  for (const confirms of [false, true]) {
    if (isSet(held)) return;
    for (const [index, field] of fields.entries()) {
      await (index === 0 ? clickControl(step, field, pacing) : field.focus());
      step.isCommitted = true;
      await field.fill(texts[index], step.limits);
      // Unlike the real key, this event does not make the browser submit the form.
      if (confirms) await field.dispatchEvent("keydown", { key: "Enter", code: "Enter", keyCode: 13 });
    }
    await ask(step, start, (kit, node) => (kit.rootOf(node).activeElement as HTMLElement | null)?.blur());
    await comeToRest(step);
    held = await read();
  }
  if (isSet(held)) return;
  const list = (parts: string[]): string =>
    parts.map((text) => JSON.stringify(shorten(text, 100))).join(" to ");
  throw new ToolError(
    "failed",
    `${step.selector} did not take ${list(texts)}: it holds ${list(held)}.`,
    "Write the date as the field shows one, and choose one that it allows.",
  );
}
