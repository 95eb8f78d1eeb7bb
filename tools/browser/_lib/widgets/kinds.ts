// Tells what kind of control a selector has named.
import type { Locator } from "playwright-core";
import { isSecretName } from "#base/secrets.ts";
import { isTypedSecret } from "../network/masking.ts";
import type { Handle, Target } from "../page/dom.ts";
import { ask, find, type Kit } from "../page/kit.ts";
import type { PageStep } from "../page/step.ts";

/** The roots of Monaco, CodeMirror 6, CodeMirror 5 and Ace, and the elements in them that take the keyboard. */
const EDITOR = {
  root: ".monaco-editor, .cm-editor, .CodeMirror, .ace_editor",
  input:
    ".native-edit-context, textarea.inputarea, .cm-content, textarea[autocorrect=off][tabindex], .ace_text-input",
};
export const EDITOR_INPUT = EDITOR.input;

interface ControlFacts {
  /**
   * An input's type, `select`, `textarea`, `editor`, `group` for several radios or checkboxes, or `role=` with an
   * ARIA role or a tag's name.
   */
  kind: string;
  /** The ARIA role that the page gave it. A text field may be a `combobox`. */
  role: string | null;
  /** What a click on it opens, if it says: options, or something like a calendar. */
  popup: "options" | "dialog" | null;
  isReadOnly: boolean;
  /** The browser's own suggestions are off, as they are in every date picker. */
  mayBePicker: boolean;
  /** What the page calls a text field, and what that holds now. */
  text?: { names: string[]; value: string };
}

export interface Control extends Omit<ControlFacts, "text"> {
  /** A password field, also while it shows its text, or a text field with a secret's name. */
  isSecret: boolean;
  /** The control's main element. */
  node: Handle;
  /** The same, but by its selector if that named it, as a page may replace a field once it has the focus. */
  element: Target;
}

/** The element may be the control, its label, a part of it, or a wrapper around just that control. */
export async function controlOf(step: PageStep, named: Locator): Promise<Control> {
  const start = (await find(step, named, (_, node) => node))!;
  const other = await find(step, start, findControl, EDITOR);
  const node = other ?? start;
  const { text, ...facts } = await ask(step, node, describeControl, EDITOR.root);
  const isSecret = facts.kind === "password" ||
    text !== undefined && !facts.popup && (text.names.some(isSecretName) || isTypedSecret(text.value));
  return { ...facts, isSecret, node, element: other ?? named };
}

/** Runs in the page. Undefined if the node is the control itself, or leads to none. */
function findControl(kit: Kit, node: HTMLElement, editor: typeof EDITOR): HTMLElement | undefined {
  const { all, FIELD, TOGGLE } = kit;
  const WIDGET = "[role=combobox], [role=slider], [role=switch], input[type=range]";
  const within = (wrapper: HTMLElement): HTMLElement | undefined => {
    const choices = [editor.input, WIDGET, "[role=listbox]", FIELD].map((each) => all(wrapper, each));
    const [editors, widgets, , fields] = choices;
    if (editors.length === 1 && editors[0].closest(editor.root)) return editors[0].closest(editor.root)!;
    if (fields.length > 1 && fields.every((field) => field.matches(TOGGLE))) return wrapper;
    // The two ends of a range of dates.
    if (fields.length === 2 && fields.every((field) => field.matches("input[autocomplete=off]"))) {
      return kit.around(fields[0], 2).some((box) => box.contains(fields[1])) ? fields[0] : undefined;
    }
    return widgets.length > 1 ? undefined : choices.slice(1).find(({ length }) => length === 1)?.[0];
  };
  const resolve = (): HTMLElement | undefined => {
    const root = node.closest<HTMLElement>(editor.root);
    // An editor's own search box is a field like any other.
    if (root && (!node.matches(FIELD) || node.matches(editor.input))) return root;
    if (node.matches(`${FIELD}, [role=listbox]`) || node.isContentEditable) return node;
    const label = node.closest("label");
    const labelled = label?.control ?? kit.rootOf(node).getElementById(label?.htmlFor ?? "") ??
      all(node.ownerDocument.body, "[aria-labelledby]")
        .find((each) => kit.linked(each, "aria-labelledby").includes(label ?? node));
    if (labelled) return labelled.matches(`${FIELD}, [role=listbox]`) ? labelled : within(labelled);
    // A placeholder or a switch's knob lies beside the control that it belongs to.
    const owner = (): HTMLElement | undefined =>
      kit.around(node, 4).flatMap((box) => all(box, WIDGET))
        .find((widget) => kit.faceOf(widget).contains(node) && kit.surfaceOf(widget) !== widget);
    return within(node) ?? (node.matches("button, a") ? undefined : owner());
  };
  const found = resolve() ?? node;
  const control = found.role === "combobox" && all(found, "input").find(kit.isShown) || found;
  // A library that takes a select's place hides it, and puts its own widget next to it or around it.
  const next = control.localName === "select" && !kit.isShown(control) ? control.nextElementSibling : null;
  const standIn = next?.matches("[role=combobox]") ? next : next && all(next, "[role=combobox]")[0];
  return standIn as HTMLElement ?? (control === node ? undefined : control);
}

/** Runs in the page. */
function describeControl(kit: Kit, control: HTMLElement, editorRoot: string): ControlFacts {
  const { localName: tag, name, value } = control as HTMLInputElement;
  const { role, ariaHasPopup, ariaExpanded } = kit.comboOf(control);
  const fields = kit.all(control, kit.FIELD);
  const kind = control.matches(editorRoot)
    ? "editor"
    : tag === "input"
    ? (control as HTMLInputElement).type
    : tag === "select"
    ? "select"
    : tag === "textarea" || control.isContentEditable
    ? "textarea"
    : role !== "listbox" && fields.length > 1 && fields.every((field) => field.matches(kit.TOGGLE))
    ? "group"
    : `role=${role ?? tag}`;
  // A cascader's field may have no role, and then only the mouse's shape says that it opens something.
  const opensOptions = role === "combobox" || ariaHasPopup === "listbox" ||
    kind === "text" && (ariaExpanded || kit.styleOf(control).cursor === "pointer");
  return {
    kind,
    role,
    popup: ariaHasPopup === "dialog" && tag === "input" ? "dialog" : opensOptions ? "options" : null,
    isReadOnly: control.hasAttribute("readonly"),
    mayBePicker: kind === "text" && control.getAttribute("autocomplete") === "off",
    text: kind === "text" ? { names: [name, control.id, kit.nameOf(control)], value } : undefined,
  };
}
