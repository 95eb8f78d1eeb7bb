// Tells what kind of control a selector has named.
import type { Locator } from "playwright-core";
import type { Dom } from "../page/dom.ts";
import type { PageStep } from "../page/step.ts";

/** The roots of Monaco, CodeMirror 6, CodeMirror 5 and Ace, and the elements in them that take the keyboard. */
const EDITOR_ROOT = ".monaco-editor, .cm-editor, .CodeMirror, .ace_editor";
export const EDITOR_INPUT =
  ".native-edit-context, textarea.inputarea, .cm-content, textarea[autocorrect=off][tabindex], .ace_text-input";

const WIDGETS = "[role=combobox], [role=listbox], [role=slider], [role=switch], input[type=range]";

export interface Control {
  /** An input's type, `select`, `textarea`, `editor`, or `role=` with an ARIA role or a tag's name. */
  kind: string;
  /** The ARIA role that the page gave it. A text field may be a `combobox`. */
  role: string | null;
  /** What was named or, for a widget or an editor, its main element. */
  element: Locator;
}

/** The element may be the control, its label, or a wrapper around just one widget or editor. */
export async function controlOf(step: PageStep, element: Locator): Promise<Control> {
  const selectors = { root: EDITOR_ROOT, input: EDITOR_INPUT, widgets: WIDGETS };
  const { path, ...found } = await element.evaluate(classify, selectors, step.limits);
  return { ...found, element: path ? element.locator(path).first() : element };
}

/** Runs in the page. `path` is a selector that leads from the node to the control. */
function classify(
  node: Dom,
  { root, input, widgets }: Record<string, string>,
): Omit<Control, "element"> & { path?: string } {
  const onlyOne = (selector: string): Dom => {
    const inside = node.localName === "form" ? [] : node.querySelectorAll(selector);
    return inside.length === 1 ? inside[0] : undefined;
  };
  const isField = node.matches("input, select, textarea");
  const editor = node.closest(root);
  // An editor's own search box is a field like any other.
  if (editor && (!isField || node.matches(input))) {
    let levels = 0;
    for (let inner = node; inner !== editor; inner = inner.parentElement) levels++;
    return { kind: "editor", role: null, path: levels > 0 ? `xpath=ancestor::*[${levels}]` : undefined };
  }
  const labelled = isField ? undefined : node.closest("label")?.control;
  const isWrapper = !isField && !labelled && !node.isContentEditable && !node.matches(widgets);
  if (isWrapper && onlyOne(input)?.closest(root)) return { kind: "editor", role: null, path: root };
  const wrapped = isWrapper ? onlyOne(widgets) : undefined;
  const control = labelled ?? wrapped ?? node;
  const role = control.getAttribute("role");
  const kind = control.localName === "input"
    ? control.type
    : control.localName === "select"
    ? "select"
    : control.localName === "textarea" || control.isContentEditable
    ? "textarea"
    : `role=${role ?? control.localName}`;
  if (wrapped) return { kind, role, path: widgets };
  if (!labelled?.matches(widgets)) return { kind, role };
  const byLabel = labelled.id
    ? `ancestor::*[last()]//*[@id="${labelled.id}"]`
    : "ancestor-or-self::label//*[@role]";
  return { kind, role, path: `xpath=${byLabel}` };
}
