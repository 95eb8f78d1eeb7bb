// What a control holds, as a person would read it off the page.
import { shorten } from "#base/text/strings.ts";
import { ask, find, type Kit } from "../page/kit.ts";
import type { PageStep } from "../page/step.ts";
import { ignore } from "../session/tab.ts";
import { endOfRange } from "./date_picker.ts";
import type { Control } from "./kinds.ts";
import { type Member, membersOf } from "./toggles.ts";

const SHOWN_CHARS = 80;
const SHOWN_ITEMS = 20;

/** Checked or not, a text, or the chosen options. Null for a secret, an editor and a control that is gone. */
export type FieldState = boolean | string | string[] | null;

/** How a control was filled, where its own element does not hold the whole state. */
export type Shape = "group" | "range" | "list" | "single";

/** `given` are the texts that the control was filled with. */
export async function readBack(
  step: PageStep,
  { node, kind, isSecret }: Control,
  shape: Shape,
  given: string[],
): Promise<FieldState> {
  const read = async (): Promise<FieldState> => {
    if (kind === "editor" || isSecret) return null;
    if (shape === "group") {
      return (await ask(step, node, membersOf) as Member[]).filter(({ isOn }) => isOn).map(({ label }) =>
        label
      );
    }
    const own = await ask(step, node, stateOf, shape === "list");
    const isOther = shape === "list" && !given.some((text) => text.endsWith(String(own)));
    if (isOther && await ask(step, node, (kit, field) => kit.showsPlaceholder(field))) return [];
    const end = own !== null && shape === "range" && await find(step, node, endOfRange);
    return end ? [String(own), await end.inputValue()] : own;
  };
  const state = await read().catch(ignore) ?? null;
  if (!Array.isArray(state)) return typeof state === "string" ? shorten(state, SHOWN_CHARS) : state;
  const more = state.length > SHOWN_ITEMS ? [`(${state.length - SHOWN_ITEMS} more)`] : [];
  return [...state.slice(0, SHOWN_ITEMS).map((item) => shorten(item, SHOWN_CHARS)), ...more];
}

/** Runs in the page. */
function stateOf(kit: Kit, node: HTMLElement, isList: boolean): FieldState {
  const { value, files, selectedOptions } = node as Partial<HTMLInputElement & HTMLSelectElement>;
  if (!node.isConnected) return null;
  if (node.matches(kit.TOGGLE)) return kit.isOn(node);
  if (files) return [...files].map(({ name }) => name);
  if (selectedOptions) return [...selectedOptions].map(({ label }) => label);
  if (node.role === "slider" && node.localName !== "input") return node.ariaValueNow;
  if (node.role === "listbox") {
    return kit.all(node, "[aria-selected=true]").map((row) => kit.words(row.innerText));
  }
  if (isList) return node.localName === "input" && value?.trim() ? [value] : kit.textsIn(node);
  return node.isContentEditable ? node.innerText : node.matches("input, textarea") ? value! : null;
}

export function renderState(state: Exclude<FieldState, null>): string {
  if (typeof state === "boolean") return state ? "checked" : "unchecked";
  return [state].flat().map((text) => JSON.stringify(text)).join(", ") || "nothing";
}
