// The gestures that work one combobox or listbox.
import { ToolError } from "#base/errors.ts";
import { counted } from "#base/text/strings.ts";
import type { Pacing } from "../fields.ts";
import type { Handle } from "../page/dom.ts";
import { ask } from "../page/kit.ts";
import { eventually } from "../page/obstacles.ts";
import { clickControl } from "../page/pointer.ts";
import { comeToRest } from "../page/rest.ts";
import type { PageStep } from "../page/step.ts";
import { ignore } from "../session/tab.ts";
import { openMenus } from "./cascader.ts";
import { type ListOption, type ListView, named, optionElement, OPTIONS_MS, viewList } from "./option_list.ts";
import { treeRows } from "./tree_rows.ts";

const MAX_CLICK_TRIES = 4;
const SELECTION_MS = 500;

export class OpenableList {
  constructor(
    private readonly step: PageStep,
    private readonly widget: Handle,
    private readonly pacing: Pacing,
  ) {}

  /** Undefined while the list is closed, and once a choice has removed the widget or left the page. */
  view(): Promise<ListView | undefined> {
    return viewList(this.step, this.widget).catch(ignore);
  }

  /** What the widget shows as chosen, or its placeholder. */
  async shownTexts(): Promise<string[]> {
    return await ask(this.step, this.widget, (kit, node) => kit.textsIn(node)).catch(ignore) ?? [];
  }

  showsPlaceholder(): Promise<boolean> {
    return ask(this.step, this.widget, (kit, node) => kit.showsPlaceholder(node)).catch(() => false);
  }

  /** Clicks the widget unless it is open already, and waits so long for options, a tree or a cascader's menu. */
  async open(idleMs: number): Promise<ListView | undefined> {
    const { step, widget } = this;
    let view = await this.view();
    if (!view && !await this.#isExpanded()) {
      const { isCommitted } = step;
      const isForMouse = await ask(step, widget, (kit, node) => kit.isShown(kit.surfaceOf(node)));
      await (isForMouse ? clickControl(step, widget, this.pacing) : widget.press("ArrowDown", step.limits));
      step.isCommitted = isCommitted;
      await comeToRest(step);
    }
    const hasOptions = async (): Promise<unknown> => {
      view = await this.view();
      return (view?.options ?? await treeRows(step, widget) ?? await openMenus(step, widget)).length;
    };
    if (!view?.options.length) await eventually(step, idleMs, hasOptions);
    return view;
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
        throw new ToolError("timeout", cause, step.moreTime);
      }
    }
    return [...seen.values()];
  }

  /** As `scan`, but gives an option that is not there yet a moment to arrive. */
  async search(name: string): Promise<ListOption[]> {
    let options: ListOption[] = [];
    await eventually(this.step, OPTIONS_MS, async () => named(options = await this.scan(name), name));
    return options;
  }

  /** Clicks the option, unless it is as wanted already. A second click would take the choice back. */
  async set(label: string, isWanted: boolean): Promise<void> {
    const { step } = this;
    const isShown = (await this.shownTexts()).includes(label);
    const before = await this.open(isShown ? 0 : OPTIONS_MS);
    const options = await this.scan(label);
    const option = named(options, label);
    if (isShown && isWanted && option?.isSelected !== false) return;
    // In a list that takes one option, `aria-selected` often only follows the highlight.
    const keepsState = before?.isMultiple || isShown ||
      await this.widget.getAttribute("role") === "listbox" ||
      options.filter(({ isSelected }) => isSelected).length > 1;
    if (keepsState ? Boolean(option?.isSelected) === isWanted : !isWanted) return;
    const what = `The option ${JSON.stringify(label)} of ${step.selector}`;
    if (option?.isDisabled) throw new ToolError("failed", `${what} is disabled.`);
    await step.pause(this.pacing.slow_mo_ms);
    step.isCommitted = true;
    if (!await this.#click(label)) {
      throw new ToolError("failed", `${what} vanished before it could be clicked.`);
    }
    await comeToRest(step);
    const isAsWanted = async (): Promise<boolean> =>
      (named((await this.view())?.options ?? [], label)?.isSelected ?? isWanted) === isWanted;
    if (!await eventually(step, SELECTION_MS, isAsWanted)) {
      throw new ToolError("failed", `${what} was clicked, but is ${isWanted ? "not" : "still"} selected.`);
    }
  }

  /** Presses Backspace for as long as the widget's texts meet the condition, and the key changes them. */
  async removeTagsWhile(condition: (texts: string[]) => boolean): Promise<void> {
    let [texts, count] = [await this.shownTexts(), Infinity];
    while (condition(texts) && texts.length < count) {
      count = texts.length;
      await this.widget.press("Backspace", this.step.limits);
      await comeToRest(this.step);
      texts = await this.shownTexts();
    }
  }

  /** An open list would lie over the next field. */
  async close(): Promise<void> {
    // With the list closed, Escape would close the dialog that the widget is in.
    if (!await this.#isExpanded()) return;
    // A click in the popup may have taken the focus from the widget, which would then not hear the key.
    await this.widget.press("Escape", this.step.limits);
    await comeToRest(this.step);
    if (await this.#isExpanded()) await this.leave();
  }

  async leave(): Promise<void> {
    await this.widget.evaluate((node) => node.blur());
    await comeToRest(this.step);
  }

  async #isExpanded(): Promise<boolean> {
    const isExpanded = ask(
      this.step,
      this.widget,
      (kit, node) => node.isConnected && kit.comboOf(node).ariaExpanded === "true",
    );
    return await isExpanded.catch(ignore) ?? false;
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
      }
    }
    return false;
  }
}
