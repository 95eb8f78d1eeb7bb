// Takes out of the tree what a reader cannot use: decoration, a control's double, and the page behind a modal dialog.
import { nodesIn } from "./details.ts";
import { TARGET_ROLE } from "./hints.ts";
import { type AriaNode, isControl } from "./outline.ts";

/** Pages put these at the end of the body, from where they show above a dialog. */
const FLOATING = ["alert", "status", "tooltip", "menu", "listbox", "dialog", "alertdialog"];

/** Drops what is marked `aria-hidden`, but for the controls in it: a person can still see and use those. */
export function withoutDecoration(nodes: (AriaNode | string)[], isHidden = false): (AriaNode | string)[] {
  return nodes.flatMap((node): (AriaNode | string)[] => {
    if (typeof node === "string") return isHidden ? [] : [node];
    if (!isHidden && !node.ariaHidden) {
      return [{ ...node, children: node.children && withoutDecoration(node.children) }];
    }
    const isUsable = isControl(node) || (node.role === TARGET_ROLE && node.cursor) || node.role === "iframe";
    return isUsable && node.ref ? [node] : withoutDecoration(node.children ?? [], true);
  });
}

/** The uppermost modal dialog and what floats above it, if one is open. */
export function modalPart(tree: AriaNode[]): (AriaNode | string)[] | undefined {
  const all = nodesIn(tree);
  const modal = all.findLast(({ isModal, ariaHidden }) => isModal && !ariaHidden);
  if (!modal) return undefined;
  // The list that one of its controls has opened may have no role to be known by.
  const hasOpenList = nodesIn([modal]).some(({ role, expanded }) => role === "combobox" && expanded);
  const place = all.indexOf(modal);
  const order = new Map(all.map((node, index) => [node, index]));
  const above = (nodes: (AriaNode | string)[]): AriaNode[] =>
    nodes.flatMap((node) => {
      if (typeof node === "string") return [];
      const floats = order.get(node)! > place && (hasOpenList || FLOATING.includes(node.role));
      return node === modal || floats ? [node] : above(node.children ?? []);
    });
  return above(tree);
}

const TOGGLES = ["checkbox", "radio", "switch"];

function isClickable(node?: AriaNode | string): node is AriaNode {
  return typeof node === "object" && node.cursor === "pointer" &&
    ["generic", TARGET_ROLE].includes(node.role);
}

/** A library hides a toggle's input, which so gets no ref, and draws it around or beside that. They become one. */
export function withDrawnToggles(nodes: (AriaNode | string)[]): (AriaNode | string)[] {
  const joined: (AriaNode | string)[] = [];
  for (const node of nodes) {
    const before = joined.at(-1);
    const controls = isClickable(node) ? nodesIn([node]).filter(isControl) : undefined;
    const [toggle] = controls ?? [];
    if (typeof node === "string") joined.push(node);
    else if (
      controls?.length === 0 && typeof before === "object" && TOGGLES.includes(before.role) && !before.ref
    ) {
      Object.assign(before, { ref: node.ref, text: node.text, children: node.children });
    } else if (controls?.length === 1 && TOGGLES.includes(toggle.role) && textIn(node) === toggle.name) {
      joined.push({ ...toggle, ref: toggle.ref ?? node.ref });
    } else joined.push({ ...node, children: node.children && withDrawnToggles(node.children) });
  }
  return joined;
}

function textIn(node: AriaNode | string): string {
  return typeof node === "string" ? node : node.text ?? node.children?.map(textIn).join("") ?? "";
}
