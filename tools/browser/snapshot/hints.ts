// Playwright's tree goes by ARIA alone, so it gives no ref to an editor or a click target that has no role.
// These hints tell it of them. They exist only in its isolated world, so the page sees no change.
import type { Frame } from "playwright-core";
import type { Dom } from "../page/dom.ts";

declare const window: Dom;

const ENGINE = "codextools-hints";

/** Playwright drops the text that lies directly in a textbox, so that travels as a placeholder that begins so. */
export const EDITOR_TEXT = "\u0001";

let loading: Promise<typeof import("playwright-core")> | undefined;

/** Playwright, with the hints ready. A selector engine is its one public way into the isolated world. */
export function loadPlaywright(): Promise<typeof import("playwright-core")> {
  return loading ??= import("playwright-core").then(async (playwright) => {
    const source = `{ queryAll() { (${install})(${JSON.stringify(EDITOR_TEXT)}); return []; } }`;
    await playwright.selectors.register(ENGINE, source, { contentScript: true });
    return playwright;
  });
}

/** Puts the hints into the frame's present document. */
export async function addHints(frame: Frame): Promise<void> {
  await frame.locator(`${ENGINE}=`).count();
}

function install(editorText: string): void {
  if (window.codextoolsHints === true) return;
  window.codextoolsHints = true;
  const { prototype } = window.Element;
  const { getAttribute, hasAttribute } = prototype;
  const styleOf = window.getComputedStyle.bind(window);

  const isEditor = (node: Dom): boolean =>
    hasAttribute.call(node, "contenteditable") && node.isContentEditable &&
    !node.parentElement?.isContentEditable;
  const hasOwnText = (node: Dom): boolean =>
    [...node.childNodes].some((child) => child.nodeName === "#text" && child.data.trim());
  const hasPointer = (node: Dom): boolean => Boolean(node) && styleOf(node).cursor === "pointer";
  // Only the outermost pointer is reported, so a handler around other targets would hide them.
  const hasOwnHandler = (node: Dom): boolean =>
    hasAttribute.call(node, "onclick") && !node.matches("html, body") && !node.querySelector("[onclick]") &&
    (hasPointer(node) || ![...node.querySelectorAll(":not(a, a *)")].some(hasPointer));
  const isBareTarget = (node: Dom): boolean =>
    node.matches(":is(div, span, a:not([href])):not([role])") &&
    (hasOwnHandler(node) || (hasPointer(node) && !hasPointer(node.parentElement)));
  // With no name, it would be merged into its wrapper, whose centre may lie beside it.
  const needsName = (node: Dom): boolean =>
    node.parentElement?.childElementCount === 1 && isBareTarget(node) && !isEditor(node) &&
    !node.querySelector(":not(div, span, b, i, svg, svg *)") && !node.innerText?.includes("\n");

  const hint = (node: Dom, name: string): string | undefined => {
    if (name === "role" && isEditor(node)) return getAttribute.call(node, name) ?? "textbox";
    if (name === "aria-label" && needsName(node)) return getAttribute.call(node, name) ?? node.innerText;
    if (name === "placeholder" && isEditor(node) && hasOwnText(node)) {
      return editorText + node.innerText.replace(/\s+/g, " ").trim();
    }
  };
  prototype.getAttribute = function (name: string): string | null {
    return hint(this, name) ?? getAttribute.call(this, name);
  };
  prototype.hasAttribute = function (name: string): boolean {
    return hint(this, name) !== undefined || hasAttribute.call(this, name);
  };
  window.getComputedStyle = (node: Dom, pseudo?: string): Dom => {
    const style = styleOf(node, pseudo);
    if (pseudo || !(hasOwnHandler(node) || isBareTarget(node))) return style;
    return new Proxy(style, {
      get(_, key): unknown {
        if (key === "cursor") return "pointer";
        // An inline element would be merged into the text around it.
        if (key === "display" && style.display === "inline") return "inline-block";
        return typeof style[key] === "function" ? style[key].bind(style) : style[key];
      },
    });
  };
}
