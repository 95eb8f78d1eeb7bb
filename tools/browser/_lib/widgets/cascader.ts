// Follows a path, such as "浙江 / 杭州", through the menus that a cascader opens side by side.
import { ToolError } from "#base/errors.ts";
import type { Pacing } from "../fields.ts";
import type { Handle } from "../page/dom.ts";
import { ask, find, type Kit } from "../page/kit.ts";
import { eventually } from "../page/obstacles.ts";
import { click, clickControl } from "../page/pointer.ts";
import { comeToRest } from "../page/rest.ts";
import type { PageStep } from "../page/step.ts";
import { noSuchOption, OPTIONS_MS } from "./option_list.ts";

const SEPARATOR = /^\s*[/>›]\s*/;

interface Item {
  label: string;
  isDisabled: boolean;
  /** False only if the item holds a checkbox or a radio button, which is then what must be clicked. */
  isTicked?: boolean;
}

/** Runs in the page. Gives the items of each open menu, or the element of one item. */
function menusOf(kit: Kit, widget: HTMLElement, place?: [level: number, index: number]): unknown {
  const menus = kit.floatingBeside(widget, "[role=menu]").map((menu) => kit.all(menu, "[role^=menuitem]"));
  if (place) return menus[place[0]]?.[place[1]];
  return menus.map((items) =>
    items.map((item): Item => ({
      label: kit.words(item.innerText),
      isDisabled: kit.isDisabled(item),
      isTicked: kit.isOn(item) || kit.all(item, kit.TOGGLE).map(kit.isOn)[0],
    }))
  );
}

export function openMenus(step: PageStep, widget: Handle): Promise<Item[][]> {
  return ask(step, widget, menusOf) as Promise<Item[][]>;
}

/** The item with which the path begins. A label may itself hold a slash, so the longest one wins. */
function firstOf(path: string, items: Item[]): Item | undefined {
  return items.filter(({ label }) =>
    path === label || path.startsWith(label) && SEPARATOR.test(path.slice(label.length))
  )
    .sort((a, b) => b.label.length - a.label.length)[0];
}

/** The menus must be open. `values` are the steps of one path, or else several whole paths. */
export async function chooseInMenus(
  step: PageStep,
  widget: Handle,
  values: string[],
  pacing: Pacing,
): Promise<void> {
  const [top] = await openMenus(step, widget);
  const isOnePath = values.slice(1).every((value) => !firstOf(value, top) || value === values[0]);
  for (const path of isOnePath ? [values.join(" / ")] : values) {
    await follow(step, widget, path.trim(), pacing);
  }
}

async function follow(step: PageStep, widget: Handle, path: string, pacing: Pacing): Promise<void> {
  for (let [level, rest] = [0, path];; level++) {
    let items: Item[] = [];
    const isOffered = async (): Promise<unknown> =>
      firstOf(rest, items = (await openMenus(step, widget))[level] ?? []);
    if (!await eventually(step, OPTIONS_MS, isOffered)) throw noSuchOption(step, rest, items);
    const item = firstOf(rest, items)!;
    const what = `The option ${JSON.stringify(item.label)} of ${step.selector}`;
    if (item.isDisabled) throw new ToolError("failed", `${what} is disabled.`);
    rest = rest.slice(item.label.length).replace(SEPARATOR, "");
    if (!rest && item.isTicked) return;
    const element = (await find(step, widget, menusOf as never, [level, items.indexOf(item)]))!;
    await step.pause(pacing.slow_mo_ms);
    if (!rest && item.isTicked === false) {
      const toggle = await find(step, element, (kit, node) => kit.all(node, kit.TOGGLE)[0]);
      return await clickControl(step, toggle!, pacing);
    }
    await click(step, element, pacing);
    if (rest) continue;
    await comeToRest(step);
    const shown = await ask(
      step,
      widget,
      (kit, node) => [(node as HTMLInputElement).value, kit.textsIn(node)],
    );
    const below = (await openMenus(step, widget))[level + 1];
    if (below && !shown.flat().some((text) => text?.endsWith(item.label))) {
      const { next } = noSuchOption(step, path, below);
      throw new ToolError("failed", `${what} only opens another menu, so the path must go on.`, next);
    }
    return;
  }
}
