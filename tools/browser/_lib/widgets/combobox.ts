// Chooses options in an ARIA combobox or listbox, as a person would: open it, find the option and click it.
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import { shorten } from "#base/text/strings.ts";
import type { Pacing } from "../fields.ts";
import { typeInto } from "../page/keyboard.ts";
import { requireUsable } from "../page/obstacles.ts";
import type { PageStep } from "../page/step.ts";
import { ignore } from "../session/tab.ts";
import { chooseInMenus, openMenus } from "./cascader.ts";
import type { Control } from "./kinds.ts";
import { OpenableList } from "./openable_list.ts";
import { type ListOption, type ListView, named, noSuchOption, OPTIONS_MS } from "./option_list.ts";
import { treeRows } from "./tree_rows.ts";
import { TreeSelect } from "./tree_select.ts";

const MAX_PAGES_BEFORE_TYPING = 20;
/** The tag that stands for those that do not fit, such as "+ 2". */
const COUNT_OF_MORE = /^\+ ?\d/;

/** Leaves exactly these options chosen, and the list closed. A text field with no such option keeps the text. */
export async function chooseInList(
  step: PageStep,
  control: Control,
  wanted: string[],
  pacing: Pacing,
): Promise<void> {
  await requireUsable(step, control.node);
  const takesText = !control.kind.startsWith("role=") && !control.isReadOnly;
  const list = new OpenableList(step, control.node, pacing);
  const shownBefore = await list.shownTexts();
  const type = async (name: string): Promise<ListOption | undefined> => {
    await typeInto(step, { ...control, element: control.node }, name, { replaces: true }, pacing);
    return name ? named(await list.search(name), name) : undefined;
  };
  let keepsText = false;
  try {
    const view = await list.open(takesText ? 0 : OPTIONS_MS);
    if (!view && await treeRows(step, control.node)) {
      return await new TreeSelect(step, control.node, list, pacing).choose(wanted);
    }
    if (!view && (await openMenus(step, control.node)).length > 0) {
      return await chooseInMenus(step, control.node, wanted, pacing);
    }
    if (!view && !takesText) {
      const next = advice`Open it and pick the option with ${{ tool: "browser_click" }}.`;
      throw new ToolError("failed", `${step.selector} showed no list of options when it was clicked.`, next);
    }
    if (!view && !control.popup && wanted.length !== 1) {
      throw new ToolError("invalid_arguments", `${step.selector} is no list, so it takes one value.`);
    }
    if (view?.isMultiple === false && wanted.length !== 1) throw takesOnlyOne(step);
    const options = await offered(list, view, wanted, takesText);
    // A list may leave out the options that are chosen already.
    const missing = wanted.filter((name) => !named(options, name) && !shownBefore.includes(name));
    const isShownAlone = wanted.length === 1 && shownBefore.join("\n") === wanted[0];
    if (isShownAlone && named(options, wanted[0])?.isSelected !== false) return;
    if (missing.length > 0 && !takesText) throw noSuchOption(step, missing[0], options);
    const labels = new Map(wanted.map((name) => [name, named(options, name)?.label ?? name]));
    const typeAndChoose = async (label: string): Promise<void> => {
      if (takesText && !named(await list.scan(label), label)) await type(label);
      await list.set(label, true);
    };
    for (const name of missing) {
      const found = await type(name);
      keepsText = !found && !view?.isMultiple && wanted.length === 1;
      if (keepsText) return await keepTyped(step, list, control, name, options);
      if (!found) {
        await control.node.fill("", step.limits);
        throw noSuchOption(step, name, options);
      }
      labels.set(name, found.label);
      await list.set(found.label, true);
    }
    for (const name of wanted) if (!missing.includes(name)) await list.set(labels.get(name)!, true);
    await leaveOnly(
      step,
      list,
      [...labels.values()],
      { options, shownBefore, isMultiple: view?.isMultiple },
      typeAndChoose,
    );
    if (!takesText || view?.isMultiple === false) return;
    // A list that a server searches offers an earlier choice, and so lets it be cleared, only when that is typed.
    const kept = [...wanted, ...labels.values()];
    for (const text of await list.shownTexts()) {
      if (!shownBefore.includes(text) || kept.includes(text) || COUNT_OF_MORE.test(text)) continue;
      if (await list.showsPlaceholder() || named(options, text)?.isSelected === false) continue;
      if ((await type(text))?.isSelected) await list.set(text, false);
      await control.node.fill("", step.limits);
    }
  } finally {
    if (!keepsText) await list.close().catch(ignore);
  }
}

function takesOnlyOne({ selector }: PageStep): ToolError {
  return new ToolError("invalid_arguments", `${selector} takes exactly one option.`);
}

/** As much of the list as it takes to find the wanted options, and those that are chosen now. */
async function offered(
  list: OpenableList,
  view: ListView | undefined,
  wanted: string[],
  takesText: boolean,
): Promise<ListOption[]> {
  if (!view) return [];
  if (view.isMultiple || wanted.length !== 1) return await list.scan();
  // Some lists filter by another property than the label, and then typing hides the option.
  return takesText ? await list.scan(wanted[0], MAX_PAGES_BEFORE_TYPING) : await list.search(wanted[0]);
}

/** A field with suggestions keeps any text. A select that can be searched drops it once it is left. */
async function keepTyped(
  step: PageStep,
  list: OpenableList,
  { node }: Control,
  text: string,
  options: ListOption[],
): Promise<void> {
  await list.leave();
  if (await node.inputValue(step.limits) !== text) throw noSuchOption(step, text, options);
  if (!text) return;
  step.ctx.warn(
    `${step.selector} offered no option ${JSON.stringify(shorten(text, 200))}, so that was only typed.`,
  );
}

/** Clears what was chosen before. Few lists say whether they take several options, so that shows only now. */
async function leaveOnly(
  step: PageStep,
  list: OpenableList,
  labels: string[],
  before: { options: ListOption[]; shownBefore: string[]; isMultiple?: boolean },
  chooseAgain: (label: string) => Promise<void>,
): Promise<void> {
  if (before.isMultiple === false) return;
  const shown = await list.shownTexts();
  const staysOpen = await list.view() !== undefined;
  if (!staysOpen && labels.length > 1 && shown.length === 1 && shown[0] === labels.at(-1)) {
    const earlier = before.options.find(({ isSelected }) => isSelected);
    if (earlier) await list.set(earlier.label, true);
    throw takesOnlyOne(step);
  }
  const isLeftOver = (text: string): boolean => before.shownBefore.includes(text) && !labels.includes(text);
  if (!staysOpen && !shown.some(isLeftOver)) return;
  await list.open(0);
  const options = await list.scan();
  for (const { label, isSelected } of options) {
    if (isSelected && !labels.includes(label)) await list.set(label, false);
  }
  const isStuck = async (): Promise<boolean> =>
    !await list.view() && (await list.shownTexts()).some((text) => named(options, text)?.isSelected);
  if (labels.length === 0 && await isStuck()) throw takesOnlyOne(step);
  // A list that hides the chosen options has only their tags, of which Backspace removes the last.
  if (labels.some((label) => named(options, label))) return;
  if (shown.length === 0) {
    return step.ctx.warn(
      `${step.selector} hides the options that are chosen, so any earlier ones are still chosen.`,
    );
  }
  await list.removeTagsWhile((texts) => texts.some(isLeftOver));
  for (const label of labels) await chooseAgain(label);
}
