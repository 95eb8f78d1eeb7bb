// Reads and scrolls the list of an ARIA combobox or listbox, which may render only the options in view.
import type { ElementHandle, Locator } from "playwright-core";
import type { Dom } from "../page/dom.ts";
import type { PageStep } from "../page/step.ts";
import { ignore } from "../session/tab.ts";

declare const requestAnimationFrame: Dom;

export interface ListOption {
  label: string;
  value: string | null;
  isSelected: boolean;
  isDisabled: boolean;
}

/** The part of a list that is rendered now. */
export interface ListView {
  options: ListOption[];
  isMultiple: boolean;
  isAtEnd: boolean;
}

type Scroll = "top" | "down";

/** Undefined while the widget shows no list. With `scroll`, that is done first. */
export function viewList(step: PageStep, widget: Locator, scroll?: Scroll): Promise<ListView | undefined> {
  return widget.evaluate(inspectList, { scroll }, step.limits) as Promise<ListView | undefined>;
}

/** The rendered option with this label. */
export async function optionElement(
  step: PageStep,
  widget: Locator,
  label: string,
): Promise<ElementHandle | undefined> {
  const handle = await widget.evaluateHandle(inspectList, { label }, step.limits);
  return handle.asElement() as ElementHandle | null ?? void handle.dispose().catch(ignore);
}

/** Runs in the page. Gives a `ListView`, or with `label` that option's element. */
async function inspectList(
  widget: Dom,
  { scroll, label }: { scroll?: Scroll; label?: string },
): Promise<unknown> {
  const root = widget.getRootNode();
  const all = (node: Dom, selector: string): Dom[] => [...node.querySelectorAll(selector)];
  const isShown = (node: Dom): boolean =>
    node.checkVisibility({ visibilityProperty: true }) && node.offsetWidth > 0 && node.offsetHeight > 0;
  const ids = `${widget.getAttribute("aria-controls") ?? ""} ${widget.getAttribute("aria-owns") ?? ""}`
    .trim();
  const listbox = widget.role === "listbox"
    ? widget
    : ids
    ? ids.split(/\s+/).map((id) => root.getElementById(id)).find(Boolean)
    // A list that is not tied to its combobox is told from the page's other lists by the combobox being open.
    : widget.ariaExpanded === "true" && all(root, "[role=listbox]").findLast(isShown);
  if (!listbox || widget.ariaExpanded === "false" || !listbox.checkVisibility()) return undefined;
  // Ant Design keeps a listbox of no size for screen readers, beside the rows that people see, which have no role.
  const isStandIn = listbox.offsetWidth === 0 && listbox.offsetHeight === 0;
  const list = isStandIn ? listbox.parentElement : listbox;
  const rows = (): Dom[] =>
    all(list, isStandIn ? "[class*='-option ']:not([role]), [class$=-option]" : "[role=option]").filter(
      isShown,
    );
  const labelOf = (row: Dom): string => (row.ariaLabel || row.innerText).replace(/\s+/g, " ").trim();
  if (label !== undefined) return rows().find((row) => labelOf(row) === label);

  const scrolls = (node: Dom): boolean =>
    node.scrollHeight > node.clientHeight + 1 &&
    widget.ownerDocument.defaultView.getComputedStyle(node).overflowY !== "visible";
  const around = [];
  for (let node = rows()[0]?.parentElement; node && node.localName !== "body"; node = node.parentElement) {
    if (node !== widget && node.contains(widget)) break;
    around.push(node);
  }
  const scroller = around.find(scrolls);
  if (scroller && scroll) {
    const top = scroll === "top" ? 0 : scroller.scrollTop + scroller.clientHeight;
    const isWhole = rows().reduce((sum, row) => sum + row.offsetHeight, 0) >= scroller.scrollHeight * 0.95;
    scroller.scrollTo({
      top: isWhole && scroll === "down" ? scroller.scrollHeight : top,
      behavior: "instant",
    });
    for (let frames = 0; frames < 2; frames++) await new Promise(requestAnimationFrame);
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
    for (let frames = 0; frames < 20 && !fillsView(); frames++) await new Promise(requestAnimationFrame);
  }
  const has = (row: Dom, state: string): boolean =>
    row.getAttribute(`aria-${state}`) === "true" ||
    (isStandIn && row.matches(`[class*='-option-${state}']`));
  return {
    options: rows().map((row) => ({
      label: labelOf(row),
      value: row.dataset.value ?? row.getAttribute("value"),
      isSelected: has(row, "selected") || has(row, "checked"),
      isDisabled: has(row, "disabled"),
    })),
    isMultiple: listbox.ariaMultiSelectable === "true" ||
      (isStandIn && Boolean(widget.closest("[class*=-select-multiple]"))),
    isAtEnd: !scroller || scroller.scrollTop + scroller.clientHeight >= scroller.scrollHeight - 2,
  };
}
