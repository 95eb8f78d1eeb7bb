// Types a date or a time into a picker's field. A picker takes the text only when the field is left or confirmed.
import { ToolError } from "#base/errors.ts";
import { shorten } from "#base/text/strings.ts";
import type { Pacing } from "../fields.ts";
import type { Handle } from "../page/dom.ts";
import { ask, find, type Kit } from "../page/kit.ts";
import { requireUsable } from "../page/obstacles.ts";
import { click, clickControl } from "../page/pointer.ts";
import { comeToRest } from "../page/rest.ts";
import type { PageStep } from "../page/step.ts";

export function looksLikeDate(text: string): boolean {
  return /^\d{1,4}([-/.年]\d{1,2}[-/.月]\d|:\d\d)|^\d{4}[-年]\d\d?月?$/.test(text);
}

/** Runs in the page. The second field of the range that this one begins. */
export function endOfRange(kit: Kit, start: HTMLElement): HTMLElement | undefined {
  const fields = kit.around(start, 2).map((box) => kit.all(box, kit.FIELD)).find(({ length }) => length > 1);
  return fields?.length === 2 && fields[0] === start ? fields[1] : undefined;
}

/** Runs in the page. The first field of the range that this one ends. */
function startOfRange(kit: Kit, end: HTMLElement): HTMLElement | undefined {
  const fields = kit.around(end, 2).map((box) => kit.all(box, kit.FIELD)).find(({ length }) => length > 1);
  return fields?.length === 2 && fields[1] === end ? fields[0] : undefined;
}

/** Whether a calendar has opened beside the field, which shows it to be a picker's. */
export async function showsCalendar(step: PageStep, field: Handle): Promise<boolean> {
  await comeToRest(step);
  return await ask(step, field, (kit, node) => kit.floatingBeside(node, "table, [role=grid]").length > 0)
    .catch(() => false);
}

export async function leaveField(step: PageStep, field: Handle): Promise<void> {
  await ask(step, field, (kit, node) => (kit.rootOf(node).activeElement as HTMLElement | null)?.blur());
  await comeToRest(step);
}

/** A picker may write the date in another form, or add a time to it. Names of months, AM and PM must stay. */
function holds(held: string, typed: string): boolean {
  const numbersIn = (text: string): number[] => (text.match(/\d+/g) ?? []).map(Number);
  const [has, wants] = [numbersIn(held), numbersIn(typed)];
  const words = typed.toLowerCase().match(/[a-z]{2,}|[上下]午/g) ?? [];
  return held === typed || wants.length > 0 && wants.every((number, index) => has[index] === number) &&
      words.every((word) => held.toLowerCase().includes(word.slice(0, 3)));
}

/**
 * Runs in the page. A picker may go on showing a date that it did not take, and only mark it as invalid.
 * A rule of the form comes with a message, and judges a date that was taken.
 */
function isRefused(kit: Kit, field: HTMLElement): boolean {
  return field.ariaInvalid === "true" &&
    kit.linked(field, "aria-describedby", "aria-errormessage").length === 0;
}

/** Runs in the page. */
function clearButtonOf(kit: Kit, field: HTMLElement): HTMLElement | undefined {
  return kit.around(field, 2).flatMap((box) => kit.all(box, "button, [role=button]"))
    .find((button) => /clear|清[除空]/i.test(kit.nameOf(button)));
}

/** The fields to type into, with their texts. A range takes one end only together with the other. */
async function entriesFor(step: PageStep, field: Handle, texts: string[]): Promise<[Handle, string][]> {
  const end = await find(step, field, endOfRange);
  if (end && texts.length === 2) return [[field, texts[0]], [end, texts[1]]];
  if (texts.length !== 1) {
    throw new ToolError("invalid_arguments", `${step.selector} is no list or range, so it takes one value.`);
  }
  const other = end ?? await find(step, field, startOfRange);
  // The ends of a range share one box, so neither has a border of its own.
  const kept = other && texts[0] && await ask(step, other, (kit, node) => {
    const isBare = kit.faceOf(node) === node.parentElement || kit.faceOf(node) === node;
    return isBare && !parseFloat(kit.styleOf(node).borderBottomWidth) && (node as HTMLInputElement).value;
  });
  if (!kept || !looksLikeDate(kept)) return [[field, texts[0]]];
  return end ? [[field, texts[0]], [end, kept]] : [[other, kept], [field, texts[0]]];
}

/** `given` are one date, or the two ends of a range. Empty ones clear the picker. */
export async function setDates(
  step: PageStep,
  field: Handle,
  given: string[],
  pacing: Pacing,
): Promise<void> {
  const entries = await entriesFor(step, field, given);
  const [fields, texts] = [entries.map(([each]) => each), entries.map(([, text]) => text)];
  await requireUsable(step, field, true);
  let [held, isMarked] = [[] as string[], false];
  const isSet = async (): Promise<boolean> => {
    held = await Promise.all(fields.map((each) => each.inputValue(step.limits)));
    if (!held.every((text, index) => holds(text, texts[index]))) return isMarked = false;
    const marks = await Promise.all(fields.map((each) => ask(step, each, isRefused)));
    isMarked = marks.some((mark, index) => mark && texts[index]);
    return !isMarked;
  };
  // Enter comes only in a second try, as in a plain field it may send the form.
  for (const confirms of [false, true]) {
    if (await isSet()) return;
    // Some pickers put the date back when their text is deleted.
    const clear = confirms && !texts.join("") && await find(step, field, clearButtonOf);
    if (clear) {
      await field.hover(step.limits);
      await click(step, clear, pacing);
    }
    for (const [index, [each, text]] of clear ? [] : entries.entries()) {
      await (index === 0 ? clickControl(step, each, pacing) : each.focus());
      step.isCommitted = true;
      await each.fill(text, step.limits);
      // Unlike the real key, this event does not make the browser submit the form.
      if (confirms) await each.dispatchEvent("keydown", { key: "Enter", code: "Enter", keyCode: 13 });
    }
    await leaveField(step, field);
  }
  if (await isSet()) return;
  const list = (parts: string[]): string =>
    parts.map((text) => JSON.stringify(shorten(text, 100))).join(" to ");
  throw new ToolError(
    "failed",
    `${step.selector} did not take ${list(texts)}: it ${
      isMarked ? "marks that as invalid" : `holds ${list(held)}`
    }.`,
    entries.length > given.length
      ? "Give both ends of the range as `values`."
      : "Write the date as the field shows one, and choose one that it allows.",
  );
}
