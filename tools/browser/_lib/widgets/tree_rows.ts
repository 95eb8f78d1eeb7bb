// Reads the tree that a combobox opens, which may render only the rows in view.
import type { Handle } from "../page/dom.ts";
import { ask, find, type Kit } from "../page/kit.ts";
import type { PageStep } from "../page/step.ts";

export interface TreeRow {
  /** The labels from the top of the tree down to the row's own. */
  path: string[];
  /** Undefined for a leaf. */
  isOpen?: boolean;
  /** A branch is mixed if only some of the rows under it are checked. */
  state: "on" | "off" | "mixed";
  isDisabled: boolean;
  hasCheckbox: boolean;
}

/** The arrow that opens a row, or what chooses it: its checkbox, or else its label. */
export type RowPart = "arrow" | "choice";

/** The rows that are in no closed branch. Undefined while the widget shows no tree. */
export function treeRows(step: PageStep, widget: Handle): Promise<TreeRow[] | undefined> {
  return ask(step, widget, inspectTree) as Promise<TreeRow[] | undefined>;
}

export function partOfRow(
  step: PageStep,
  widget: Handle,
  path: string[],
  part: RowPart,
): Promise<Handle | undefined> {
  return find(step, widget, inspectTree, { path, part });
}

/** Runs in the page. Gives the rows, or with `wanted` that part of that row. */
async function inspectTree(
  kit: Kit,
  widget: HTMLElement,
  wanted?: { path: string[]; part: RowPart },
): Promise<TreeRow[] | HTMLElement | undefined> {
  const { all, isShown } = kit;
  const combo = kit.comboOf(widget);
  if (!widget.isConnected || combo.ariaExpanded !== "true") return undefined;
  const [popup] = kit.linked(combo, "aria-controls", "aria-owns");
  const tree = popup
    ? [popup, ...all(popup, "[role=tree]")].find(({ role }) => role === "tree")
    : kit.floatingBeside(widget, "[role=tree]").at(-1);
  if (!tree) return undefined;

  const ITEM = "[role=treeitem]";
  const boxOf = (node: Element): DOMRect => node.getBoundingClientRect();
  const read = (item: HTMLElement) => {
    // Some trees nest a row's children in it.
    const own = [item, ...all(item, `:not(:scope ${ITEM}, :scope ${ITEM} *)`)];
    const texts = own.filter((node) => kit.ownText(node) && isShown(node));
    const title = texts[0] ?? item;
    const checkbox = own.find((node) => node.matches(kit.TOGGLE));
    const choice = checkbox ? checkbox.closest("label") ?? checkbox : title;
    // An arrow has no role. It is the first thing before the label that looks as if it can be clicked.
    const arrow = own.find((node) =>
      isShown(node) && boxOf(node).right <= boxOf(choice).left + 1 && kit.styleOf(node).cursor === "pointer"
    );
    const says = (selector: string): boolean => own.some((node) => node.matches(selector));
    const isOn = checkbox ? kit.isOn(item.ariaChecked ? item : checkbox) : says("[aria-selected=true]");
    const outermost = texts.filter((node) => !texts.some((other) => other !== node && other.contains(node)));
    return {
      label: kit.words(
        item.ariaLabel ||
          (title === item
            ? item.innerText.split("\n")[0]
            : outermost.map((node) => node.innerText).join(" ")),
      ),
      depth: Number(item.ariaLevel) * 100 || boxOf(choice).left,
      parts: { arrow, choice },
      facts: {
        isOpen: arrow && item.ariaExpanded ? item.ariaExpanded === "true" : undefined,
        state: says("[aria-checked=mixed], :indeterminate") ? "mixed" : isOn ? "on" : "off",
        isDisabled: kit.isDisabled(item),
        hasCheckbox: checkbox !== undefined,
      } as const,
    };
  };

  const items = (): HTMLElement[] => all(tree, ITEM).filter(isShown);
  const scroller = kit.around(items()[0] ?? tree, 20).find((node) =>
    !node.contains(widget) && node.scrollHeight > node.clientHeight + 1 &&
    kit.styleOf(node).overflowY !== "visible"
  );
  const rows: TreeRow[] = [];
  // Few trees give a row's level, so its parent is the nearest row above that is indented less.
  let above: { label: string; depth: number }[] = [];
  let readUpTo = -Infinity;
  for (let top = 0;; top = scroller.scrollTop + scroller.clientHeight) {
    if (scroller && scroller.scrollTop !== top) {
      scroller.scrollTo({ top, behavior: "instant" });
      for (let frames = 0; frames < 3; frames++) await kit.nextFrame();
    }
    const origin = scroller ? boxOf(scroller).top - scroller.scrollTop : 0;
    let bottom = 0;
    for (const item of items()) {
      const box = boxOf(item);
      bottom = Math.max(bottom, box.bottom - origin);
      if (box.top - origin < readUpTo + 10) continue;
      readUpTo = box.top - origin;
      const row = read(item);
      above = [...above.filter(({ depth }) => depth < row.depth - 4), row];
      const path = above.map(({ label }) => label);
      if (path.join("\n") === wanted?.path.join("\n")) return row.parts[wanted.part];
      rows.push({ path, ...row.facts });
    }
    const isLast = !scroller || scroller.scrollTop < top - 1 ||
      Math.max(bottom + 10, scroller.scrollTop + scroller.clientHeight + 2) >= scroller.scrollHeight;
    if (isLast) return wanted ? undefined : rows;
  }
}
