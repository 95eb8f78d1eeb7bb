// Gives each kind of form control its value.
import type { Locator } from "playwright-core";
import { ToolError } from "#base/errors.ts";
import type { Context } from "../../../tool.ts";
import type { Pacing } from "../fields.ts";
import { ignore } from "../session/tab.ts";
import { chooseInList } from "../widgets/combobox.ts";
import { endOfRange, leaveField, looksLikeDate, setDates, showsCalendar } from "../widgets/date_picker.ts";
import { type Control, controlOf } from "../widgets/kinds.ts";
import { type ListOption, named, noSuchOption, OPTIONS_MS } from "../widgets/option_list.ts";
import { type FieldState, readBack, type Shape } from "../widgets/read_back.ts";
import { setSlider } from "../widgets/slider.ts";
import { asBoolean, chooseInGroup, setToggle } from "../widgets/toggles.ts";
import type { Handle, Target } from "./dom.ts";
import { typeInto } from "./keyboard.ts";
import { find } from "./kit.ts";
import { eventually, requireUsable } from "./obstacles.ts";
import { reach } from "./pointer.ts";
import { comeToRest } from "./rest.ts";
import type { PageStep } from "./step.ts";

interface Filling {
  value?: string | boolean;
  values?: string[];
  files?: string[];
}

const CHOOSER_MS = 3000;

/** Checked before anything is filled. A folder could hold files that the policy denies. */
export function requireUploads(files: string[], { view }: Pick<Context, "view">): void {
  for (const file of files) {
    if (!Deno.statSync(file).isFile) {
      throw new ToolError("unsupported", `${view.path(file)} is not a file.`, "Name each file to upload.");
    }
  }
}

/** Gives a function that reads the control's state back. */
export async function fillControl(
  step: PageStep,
  element: Locator,
  filling: Filling,
  pacing: Pacing,
): Promise<() => Promise<FieldState>> {
  const control = await controlOf(step, element);
  const { files } = filling;
  if (files) {
    await upload(step, control.kind === "file" ? control.node : element, control.kind, files, pacing);
  }
  const shape = files ? "single" : await fill(step, control, filling, pacing);
  return () => readBack(step, control, shape, filling.values ?? [String(filling.value)]);
}

async function fill(step: PageStep, control: Control, filling: Filling, pacing: Pacing): Promise<Shape> {
  const { kind, role, popup, node } = control;
  const { value = "", values } = filling;
  const texts = values ?? [String(value)];
  const isToggle = /^(role=)?(checkbox|radio|switch|menuitemcheckbox)$/.test(kind);
  const state = isToggle && !values ? asBoolean(value) : undefined;
  // A picker may undo the deletion of its text, so whatever could be a date is cleared as one.
  const isDate = control.mayBePicker && role !== "combobox" && texts.length > 0 &&
    (texts.join("") ? texts.every(looksLikeDate) : /\d/.test(await node.inputValue(step.limits)));
  if (kind === "file") throw new ToolError("invalid_arguments", `${step.selector} takes files, not a value.`);
  if (state !== undefined) await setToggle(step, node, state, pacing);
  else if (isToggle && (role === "switch" || kind.endsWith("checkbox") && !values)) {
    const cause = `${step.selector} takes true or false, not ${JSON.stringify(values ?? value)}.`;
    throw new ToolError("invalid_arguments", cause);
  } else if (isToggle || kind === "group") {
    await chooseInGroup(step, node, texts, pacing);
    return "group";
  } else if (kind === "select") await choose(step, node, texts, pacing);
  else if (popup === "options" && !isDate || role === "listbox") {
    await chooseInList(step, control, texts, pacing);
    return "list";
  } else if (popup === "dialog" || isDate) {
    await setDates(step, node, texts, pacing);
    return texts.length === 2 ? "range" : "single";
  } else if (values?.length === 2 && control.mayBePicker && await find(step, node, endOfRange)) {
    await setDates(step, node, values, pacing);
    return "range";
  } else if (values && control.mayBePicker) {
    await chooseInList(step, control, values, pacing);
    return "list";
  } else if (values) {
    throw new ToolError("invalid_arguments", `${step.selector} is no list, so it takes one value.`);
  } else if (kind === "role=slider") await setSlider(step, node, texts[0], pacing);
  else return await fillText(step, control, texts[0], pacing);
  return "single";
}

async function fillText(step: PageStep, control: Control, text: string, pacing: Pacing): Promise<Shape> {
  const { node, role, mayBePicker } = control;
  await typeInto(step, control, text, { replaces: true }, pacing);
  // A library's number field takes the text, and holds it to its limits, only when it is left.
  if (role === "spinbutton") await node.evaluate((field) => field.blur()).catch(ignore);
  // A picker of years or quarters, or one that names the month, passes for a plain field until its calendar opens.
  if (mayBePicker && !control.isSecret && /\d/.test(text) && await showsCalendar(step, node)) {
    await leaveField(step, node);
    await setDates(step, node, [text], pacing);
    return "single";
  }
  // A cascader that can be searched passes for a plain field until it opens.
  if (!mayBePicker || await node.getAttribute("aria-expanded").catch(ignore) !== "true") return "single";
  await node.fill("", step.limits);
  await comeToRest(step);
  await chooseInList(step, control, [text], pacing);
  return "list";
}

async function upload(
  step: PageStep,
  element: Target,
  kind: string,
  files: string[],
  pacing: Pacing,
): Promise<void> {
  if (kind === "file") {
    step.isCommitted = true;
    return await element.setInputFiles(files, step.limits);
  }
  await reach(step, element, pacing);
  const opened = step.page.waitForEvent("filechooser", { ...step.limits, timeout: CHOOSER_MS }).catch(ignore);
  await element.click(step.limits);
  const chooser = await opened;
  if (!chooser) {
    const cause = `${step.selector} is no file input, and clicking it opened no file chooser.`;
    throw new ToolError(
      "failed",
      cause,
      "Name the input itself, such as input[type=file], even if it is hidden.",
    );
  }
  step.isCommitted = true;
  await chooser.setFiles(files, step.limits);
}

async function choose(step: PageStep, select: Handle, wanted: string[], pacing: Pacing): Promise<void> {
  if (wanted.length !== 1 && await select.getAttribute("multiple") === null) {
    throw new ToolError("invalid_arguments", `${step.selector} takes exactly one option.`);
  }
  let options: Omit<ListOption, "isSelected">[] = [];
  const missing = (): string | undefined => wanted.find((name) => !named(options, name));
  const hasAll = async (): Promise<boolean> => {
    options = await select.evaluate((node: HTMLSelectElement) =>
      [...node.options].map((each) => ({
        label: each.label,
        value: each.value,
        isDisabled: each.matches(":disabled"),
      }))
    );
    return missing() === undefined;
  };
  await requireUsable(step, select);
  if (!await eventually(step, OPTIONS_MS, hasAll)) throw noSuchOption(step, missing()!, options);
  const chosen = wanted.map((name) => named(options, name)!);
  const disabled = chosen.find(({ isDisabled }) => isDisabled);
  if (disabled) {
    throw new ToolError(
      "failed",
      `The option ${JSON.stringify(disabled.label)} of ${step.selector} is disabled.`,
    );
  }
  await reach(step, select, pacing);
  step.isCommitted = true;
  await select.selectOption(chosen.map((option) => ({ index: options.indexOf(option) })), step.limits);
}
