// Chooses options in an ARIA combobox or listbox, as a person would: open it, find the option and click it.
import type { Locator } from "playwright-core";
import { ToolError } from "#base/errors.ts";
import { counted, shorten } from "#base/text/strings.ts";
import type { Pacing } from "../fields.ts";
import type { Dom } from "../page/dom.ts";
import { comeToRest } from "../page/dragging.ts";
import { typeInto } from "../page/keyboard.ts";
import { reach } from "../page/pointer.ts";
import type { PageStep } from "../page/step.ts";
import { askIfPresent } from "../page/targets.ts";
import { ignore } from "../session/tab.ts";
import type { Control } from "./kinds.ts";
import { type ListOption, type ListView, optionElement, viewList } from "./option_list.ts";

/** Options often arrive a moment after an earlier field is chosen, or after the text that they match is typed. */
export const OPTIONS_MS = 2000;
const POLL_MS = 50;
const MAX_CLICK_TRIES = 4;
const MAX_PAGES_BEFORE_TYPING = 20;

export function noSuchOption(step: PageStep, name: string, labels: string[]): ToolError {
  const known = shorten(labels.map((label) => JSON.stringify(label)).join(", "), 1000);
  const cause = `${step.selector} has no option ${JSON.stringify(name)}.`;
  return new ToolError("no_match", cause, `Its options: ${known || "none"}.`);
}

function named(options: ListOption[], name: string): ListOption | undefined {
  const words = name.replace(/\s+/g, " ").trim();
  return options.find(({ label }) => label === words) ?? options.find(({ value }) => value === name);
}

/** Leaves exactly these options chosen. A text field for which no option matches keeps the text. */
export async function chooseInList(
  step: PageStep,
  control: Control,
  wanted: string[],
  pacing: Pacing,
): Promise<void> {
  const takesText = !control.kind.startsWith("role=") &&
    await control.element.evaluate((node: Dom): boolean => !node.readOnly, undefined, step.limits);
  const list = new OpenableList(step, control.element, pacing);
  const view = await list.open(takesText ? 0 : OPTIONS_MS);
  const pickByTyping = async (name: string): Promise<boolean> => {
    await typeInto(step, control, name, { replaces: true }, pacing);
    const found = name ? named(await list.search(name), name) : undefined;
    if (found) await list.set(found, true);
    return Boolean(found);
  };

  if (takesText && !view?.isMultiple && wanted.length === 1) {
    // Some lists filter by another property than the label, and then typing hides the option.
    const listed = view && wanted[0]
      ? named(await list.scan(wanted[0], MAX_PAGES_BEFORE_TYPING), wanted[0])
      : undefined;
    if (listed) await list.set(listed, true);
    else if (!await pickByTyping(wanted[0]) && wanted[0]) {
      step.ctx.warn(
        `${step.selector} offered no option ${
          JSON.stringify(shorten(wanted[0], 200))
        }, so that was only typed.`,
      );
    }
    return;
  }
  try {
    if (!view && !takesText) {
      const next = `Open it and pick the option with ${step.ctx.view.tool("browser_click")}.`;
      throw new ToolError("failed", `${step.selector} showed no list of options when it was clicked.`, next);
    }
    if (view && !view.isMultiple && wanted.length !== 1) {
      throw new ToolError("invalid_arguments", `${step.selector} takes exactly one option.`);
    }
    const options = !view ? [] : view.isMultiple ? await list.scan() : await list.search(wanted[0]);
    const missing = wanted.filter((name) => !named(options, name));
    const labels = options.map(({ label }) => label);
    if (missing.length > 0 && !takesText) throw noSuchOption(step, missing[0], labels);
    for (const name of missing) {
      if (await pickByTyping(name)) continue;
      await control.element.fill("", step.limits);
      throw noSuchOption(step, name, labels);
    }
    const chosen = wanted.flatMap((name) => named(options, name) ?? []);
    for (const option of chosen) await list.set(option, true);
    for (const option of view?.isMultiple ? options : []) {
      if (option.isSelected && !chosen.includes(option)) await list.set(option, false);
    }
    if (view?.isMultiple && chosen.length > 0 && !await list.offers(chosen.at(-1)!.label)) {
      step.ctx.warn(
        `${step.selector} hides the options that are chosen, so any earlier ones are still chosen.`,
      );
    }
  } finally {
    await list.close().catch(ignore);
  }
}

class OpenableList {
  constructor(
    private readonly step: PageStep,
    private readonly widget: Locator,
    private readonly pacing: Pacing,
  ) {}

  /** Clicks the widget unless its list shows already, and waits so long for options. */
  async open(patienceMs: number): Promise<ListView | undefined> {
    const { step, widget } = this;
    let view = await viewList(step, widget);
    if (!view) {
      await widget.scrollIntoViewIfNeeded(step.limits);
      const access = await widget.evaluate(accessTo, undefined, step.limits);
      if (access === "open") await reach(step, widget, this.pacing);
      if (access === "keyboard") await widget.press("ArrowDown", step.limits);
      else await widget.click({ ...step.limits, force: access === "under its own part" });
      await comeToRest(step);
    }
    for (let waited = 0;; waited += POLL_MS) {
      view = await viewList(step, widget);
      if (view?.options.length || waited >= patienceMs) return view;
      await step.pause(POLL_MS);
    }
  }

  /** The options that were seen in scrolling from the top, until one has this name or the list ends. */
  async scan(name?: string, maxPages = Infinity): Promise<ListOption[]> {
    const { step, widget } = this;
    const seen = new Map<string, ListOption>();
    const started = performance.now();
    let view = await viewList(step, widget);
    if (view && name !== undefined && named(view.options, name)) return view.options;
    for (let page = 0; page < maxPages; page++) {
      view = await viewList(step, widget, page === 0 ? "top" : "down");
      for (const option of view?.options ?? []) if (!seen.has(option.label)) seen.set(option.label, option);
      if (!view || view.isAtEnd || (name !== undefined && named(view.options, name))) break;
      if (performance.now() - started > step.timeoutMs) {
        const cause = `The list of ${step.selector} goes on after ${counted(seen.size, "option")}, ` +
          `which took ${step.timeoutMs} ms to scroll through.`;
        throw new ToolError("timeout", cause, "Raise timeout_ms.");
      }
    }
    return [...seen.values()];
  }

  /** As `scan`, but gives an option that is not there yet a moment to arrive. */
  async search(name: string): Promise<ListOption[]> {
    const started = performance.now();
    while (true) {
      const options = await this.scan(name);
      if (named(options, name) || performance.now() - started > OPTIONS_MS) return options;
      await this.step.pause(POLL_MS);
    }
  }

  async set({ label }: ListOption, isWanted: boolean): Promise<void> {
    const { step, widget } = this;
    const before = await this.open(OPTIONS_MS);
    const option = named(await this.scan(label), label);
    // In a list that takes one option, `aria-selected` often only follows the highlight.
    const keepsState = before?.isMultiple || await widget.getAttribute("role", step.limits) === "listbox";
    if (keepsState && option?.isSelected === isWanted) return;
    const what = `The option ${JSON.stringify(label)} of ${step.selector}`;
    if (option?.isDisabled) throw new ToolError("failed", `${what} is disabled.`);
    await step.pause(this.pacing.slow_mo_ms);
    step.isCommitted = true;
    if (!await this.#click(label)) {
      throw new ToolError("failed", `${what} vanished before it could be clicked.`);
    }
    await comeToRest(step);
    const after = named((await this.#viewIfStillThere())?.options ?? [], label);
    if (after && after.isSelected !== isWanted) {
      throw new ToolError("failed", `${what} was clicked, but is ${isWanted ? "not" : "still"} selected.`);
    }
  }

  async offers(label: string): Promise<boolean> {
    await this.open(0);
    return named(await this.scan(label), label) !== undefined;
  }

  async close(): Promise<void> {
    // Escape would otherwise close the dialog that the widget is in.
    const isOpen = await askIfPresent(
      this.widget,
      (node) => node.role === "combobox" && node.ariaExpanded === "true",
    );
    if (isOpen) await this.step.page.keyboard.press("Escape");
  }

  /** A virtual list may replace its rows as the option is scrolled into view. */
  async #click(label: string): Promise<boolean> {
    for (let tries = 0; tries < MAX_CLICK_TRIES; tries++) {
      const element = await optionElement(this.step, this.widget, label);
      if (!element) return false;
      try {
        await element.click(this.step.limits);
        return true;
      } catch (error) {
        if (!/not attached/.test((error as Error).message)) throw error;
      } finally {
        element.dispose().catch(ignore);
      }
    }
    return false;
  }

  /** A choice may remove the widget, or leave the page. */
  async #viewIfStillThere(): Promise<ListView | undefined> {
    return await this.widget.count().catch(ignore) ? await viewList(this.step, this.widget) : undefined;
  }
}

/**
 * Runs in the page. A widget's own decoration, such as the chosen option's text, may lie over it and take the
 * click for it. One that is shrunk to nothing is there only for the keyboard.
 */
function accessTo(widget: Dom): "open" | "under its own part" | "keyboard" {
  const { x, y, width, height } = widget.getBoundingClientRect();
  if (widget.disabled || !widget.checkVisibility()) return "open";
  if (width < 1 || height < 1) return "keyboard";
  const cover = widget.getRootNode().elementFromPoint(x + width / 2, y + height / 2);
  const isOwnPart = cover && !widget.contains(cover) &&
    widget.parentElement?.parentElement?.contains(cover) &&
    cover.offsetHeight <= Math.max(height, 20) * 3;
  return isOwnPart ? "under its own part" : "open";
}
