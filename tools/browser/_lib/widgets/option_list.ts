// Reads and scrolls the list of an ARIA combobox or listbox, which may render only the options in view.
import { ToolError } from "#base/errors.ts";
import { shorten } from "#base/text/strings.ts";
import type { Handle } from "../page/dom.ts";
import { ask, find, type Kit } from "../page/kit.ts";
import type { PageStep } from "../page/step.ts";

/** Options often arrive a moment after an earlier field is chosen, or after the text that they match is typed. */
export const OPTIONS_MS = 2000;

export interface ListOption {
  label: string;
  value: string | null;
  /** Undefined if the option does not say. */
  isSelected?: boolean;
  isDisabled: boolean;
}

/** The part of a list that is rendered now. */
export interface ListView {
  options: ListOption[];
  /** Undefined if the list does not say. */
  isMultiple?: boolean;
  isAtEnd: boolean;
}

type Scroll = "top" | "down";

/** The option with this label, or else with this value. */
export function named<Option extends Pick<ListOption, "label" | "value">>(
  options: Option[],
  name: string,
): Option | undefined {
  const words = name.replace(/\s+/g, " ").trim();
  return options.find(({ label }) => label === words) ?? options.find(({ value }) => value === name);
}

export function noSuchOption(step: PageStep, name: string, options: { label: string }[]): ToolError {
  const known = shorten(options.map(({ label }) => JSON.stringify(label)).join(", "), 1000);
  const cause = `${step.selector} has no option ${JSON.stringify(name)}.`;
  return new ToolError("no_match", cause, `Its options: ${known || "none"}.`);
}

/** Undefined while the widget shows no list. With `scroll`, that is done first. */
export function viewList(step: PageStep, widget: Handle, scroll?: Scroll): Promise<ListView | undefined> {
  return ask(step, widget, inspectList, { scroll }) as Promise<ListView | undefined>;
}

/** The rendered option with this label. */
export function optionElement(step: PageStep, widget: Handle, label: string): Promise<Handle | undefined> {
  return find(step, widget, inspectList, { label });
}

/** Runs in the page. Gives a `ListView`, or with `label` that option's element. */
async function inspectList(
  kit: Kit,
  control: HTMLElement,
  { scroll, label }: { scroll?: Scroll; label?: string },
): Promise<ListView | HTMLElement | undefined> {
  const { all, isShown } = kit;
  const widget = kit.comboOf(control);
  const listbox = widget.role === "listbox"
    ? widget
    : widget.matches("[aria-controls], [aria-owns]")
    ? kit.linked(widget, "aria-controls", "aria-owns")[0]
    // A list that is not tied to its combobox is told from the page's other lists by the combobox being open.
    : widget.ariaExpanded === "true" &&
      [...kit.rootOf(widget).querySelectorAll<HTMLElement>("[role=listbox]")].findLast(isShown);
  if (!listbox || widget.ariaExpanded === "false" || !listbox.checkVisibility()) return undefined;
  if (listbox.matches("[role=menu], [role=tree], :has([role=menu], [role=tree])")) return undefined;
  // Ant Design keeps a listbox of no size for screen readers, beside the rows that people see, which have no role.
  const isStandIn = listbox.offsetWidth === 0 && listbox.offsetHeight === 0;
  const list = isStandIn ? listbox.parentElement! : listbox;
  const rows = (): HTMLElement[] =>
    all(list, isStandIn ? "[class*='-option ']:not([role]), [class$=-option]" : "[role=option]")
      .filter((row) => row.checkVisibility({ visibilityProperty: true }) && row.offsetHeight > 0);
  const labelOf = (row: HTMLElement): string => kit.words(row.ariaLabel || row.innerText);
  if (label !== undefined) return rows().find((row) => labelOf(row) === label);

  const scrolls = (node: HTMLElement): boolean =>
    node.scrollHeight > node.clientHeight + 1 && kit.styleOf(node).overflowY !== "visible";
  const around = kit.around(rows()[0] ?? list, 20).filter((node) =>
    node === widget || !node.contains(widget)
  );
  const scroller = around.find(scrolls);
  if (scroller && scroll) {
    const top = scroll === "top" ? 0 : scroller.scrollTop + scroller.clientHeight;
    const isWhole = rows().reduce((sum, row) => sum + row.offsetHeight, 0) >= scroller.scrollHeight * 0.95;
    scroller.scrollTo({
      top: isWhole && scroll === "down" ? scroller.scrollHeight : top,
      behavior: "instant",
    });
    for (let frames = 0; frames < 2; frames++) await kit.nextFrame();
    // A virtual list may be slower than that to fill the view.
    const fillsView = (): boolean => {
      const [view, boxes] = [
        scroller.getBoundingClientRect(),
        rows().map((row) => row.getBoundingClientRect()),
      ];
      const slack = (boxes[0]?.height ?? 0) * 1.5;
      return boxes.some(({ top }) => top <= view.top + slack) &&
        boxes.some(({ bottom }) => bottom >= view.bottom - slack);
    };
    for (let frames = 0; frames < 20 && !fillsView(); frames++) await kit.nextFrame();
  }
  const has = (row: HTMLElement, state: string): boolean =>
    row.getAttribute(`aria-${state}`) === "true" ||
    (isStandIn && row.matches(`[class*='-option-${state}']`));
  return {
    options: rows().map((row) => ({
      label: labelOf(row),
      value: row.dataset.value ?? row.getAttribute("value"),
      isSelected: has(row, "selected") || has(row, "checked") ||
        (isStandIn || row.matches("[aria-selected], [aria-checked]") ? false : undefined),
      isDisabled: has(row, "disabled"),
    })),
    isMultiple: isStandIn
      ? Boolean(widget.closest("[class*=-select-multiple]"))
      : listbox.ariaMultiSelectable
      ? listbox.ariaMultiSelectable === "true"
      : undefined,
    isAtEnd: !scroller || scroller.scrollTop + scroller.clientHeight >= scroller.scrollHeight - 2,
  };
}
