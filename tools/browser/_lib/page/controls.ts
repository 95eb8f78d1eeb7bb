// Gives each kind of form control its value.
import type { Locator } from "playwright-core";
import { ToolError } from "#base/errors.ts";
import type { Context } from "../../../tool.ts";
import type { Pacing } from "../fields.ts";
import { ignore } from "../session/tab.ts";
import { chooseInList, noSuchOption, OPTIONS_MS } from "../widgets/combobox.ts";
import { controlOf } from "../widgets/kinds.ts";
import { setSlider } from "../widgets/slider.ts";
import type { Dom } from "./dom.ts";
import { typeInto } from "./keyboard.ts";
import { click, reach } from "./pointer.ts";
import type { PageStep } from "./step.ts";

type Value = string | boolean;

const CHOOSER_MS = 3000;
const TICK_MS = 500;
const POLL_MS = 100;

/** Checked before anything is filled. A folder could hold files that the policy denies. */
export function requireUploads(files: string[], { view }: Pick<Context, "view">): void {
  for (const file of files) {
    if (!Deno.statSync(file).isFile) {
      throw new ToolError("unsupported", `${view.path(file)} is not a file.`, "Name each file to upload.");
    }
  }
}

export async function fillControl(
  step: PageStep,
  named: Locator,
  { value = "", values, files }: { value?: Value; values?: string[]; files?: string[] },
  pacing: Pacing,
): Promise<void> {
  const control = await controlOf(step, named);
  const { kind, role, element } = control;
  if (files) return upload(step, named, kind, files, pacing);
  if (kind === "file") throw new ToolError("invalid_arguments", `${step.selector} takes files, not a value.`);
  if (kind === "select") return choose(step, element, values ?? [String(value)], pacing);
  if (role === "combobox" || role === "listbox") {
    return chooseInList(step, control, values ?? [String(value)], pacing);
  }
  if (values) throw new ToolError("invalid_arguments", `${step.selector} is no list, so it takes one value.`);
  if (/^(role=)?(checkbox|radio|switch|menuitemcheckbox)$/.test(kind)) {
    return tick(step, element, value, pacing);
  }
  if (kind === "role=slider") return setSlider(step, element, String(value), pacing);
  await typeInto(step, control, String(value), { replaces: true }, pacing);
}

async function upload(
  step: PageStep,
  element: Locator,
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

async function choose(step: PageStep, element: Locator, wanted: string[], pacing: Pacing): Promise<void> {
  for (let waited = 0;; waited += POLL_MS) {
    const { options, multiple } = await element.evaluate(
      (node: Dom): { options: { label: string; value: string }[]; multiple: boolean } => {
        const { options, multiple } = node.options ? node : node.closest("label").control;
        return { options: [...options].map(({ label, value }) => ({ label, value })), multiple };
      },
      undefined,
      step.limits,
    );
    if (!multiple && wanted.length !== 1) {
      throw new ToolError("invalid_arguments", `${step.selector} takes exactly one option.`);
    }
    const indexes = wanted.map((name) => {
      const byLabel = options.findIndex(({ label }) => label === name);
      return byLabel >= 0 ? byLabel : options.findIndex(({ value }) => value === name);
    });
    if (!indexes.includes(-1)) {
      await reach(step, element, pacing);
      step.isCommitted = true;
      return void await element.selectOption(indexes.map((index) => ({ index })), step.limits);
    }
    if (waited >= Math.min(OPTIONS_MS, step.timeoutMs)) {
      throw noSuchOption(step, wanted[indexes.indexOf(-1)], options.map(({ label }) => label));
    }
    await step.pause(POLL_MS);
  }
}

async function tick(step: PageStep, element: Locator, value: Value, pacing: Pacing): Promise<void> {
  const word = String(value).toLowerCase();
  if (!["true", "false", "on", "off", "1", "0"].includes(word)) {
    throw new ToolError(
      "invalid_arguments",
      `${step.selector} takes true or false, not ${JSON.stringify(value)}.`,
    );
  }
  const wanted = ["true", "on", "1"].includes(word);
  if (await element.isChecked(step.limits) === wanted) return;
  // A styled checkbox is hidden, or covered by its own decoration. A person clicks its label.
  const label = await element.evaluate(
    (node: Dom): string | undefined => {
      const [label] = node.labels ?? [];
      if (!label?.checkVisibility() || label.querySelector("a, button")) return undefined;
      return label.contains(node) ? "ancestor::label[1]" : `ancestor::*[last()]//label[@for="${node.id}"]`;
    },
    undefined,
    step.limits,
  );
  const target = label ? element.locator(`xpath=${label}`).first() : element;
  await reach(step, target, pacing);
  await click(step, target, pacing);
  // A framework may render the new state a moment after the click.
  for (let waited = 0; await element.isChecked(step.limits) !== wanted; waited += POLL_MS) {
    await step.pause(POLL_MS);
    if (waited < TICK_MS) continue;
    const next = wanted ? undefined : "A radio button is cleared by choosing another.";
    throw new ToolError(
      "failed",
      `${step.selector} was clicked, but is still ${wanted ? "un" : ""}checked.`,
      next,
    );
  }
}
