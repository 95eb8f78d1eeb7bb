// Playwright's tree goes by ARIA alone, so it gives no ref to an editor or a click target that has no role.
// These hints tell it of them. They exist only in its isolated world, so the page sees no change.
import type { Frame } from "playwright-core";
import type { Tab } from "../session/tab.ts";

declare const window: Window & typeof globalThis & { codextoolsHints?: true };

const ENGINE = "codextools-hints";

/** Playwright drops the text that lies directly in a textbox, so that travels as a placeholder that begins so. */
export const EDITOR_TEXT = "\u0001";

/** Playwright merges an element with no role into what surrounds it, so a click target borrows this idle one. */
export const TARGET_ROLE = "term";

/** Another idle role, for an element that says more than the tree can hold, and so needs a ref to be asked by. */
export const DETAIL_ROLE = "marquee";

let loading: Promise<typeof import("playwright-core")> | undefined;

/** Playwright, with the hints ready. A selector engine is its one public way into the isolated world. */
export function loadPlaywright(): Promise<typeof import("playwright-core")> {
  return loading ??= import("playwright-core").then(async (playwright) => {
    const source = `{ queryAll() { (${install})(${
      JSON.stringify([EDITOR_TEXT, TARGET_ROLE, DETAIL_ROLE])
    }); return []; } }`;
    await playwright.selectors.register(ENGINE, source, { contentScript: true });
    return playwright;
  });
}

/** By tab, the count of its navigations when its main frame last got the hints. */
const hinted = new WeakMap<Tab, number>();

/** Puts the hints into the frame's present document. */
export async function addHints(tab: Tab, frame: Frame = tab.page.mainFrame()): Promise<void> {
  const { navigations } = tab;
  const isMain = !frame.parentFrame();
  if (isMain && hinted.get(tab) === navigations) return;
  await frame.locator(`${ENGINE}=`).count();
  if (isMain) hinted.set(tab, navigations);
}

function install([editorText, targetRole, detailRole]: string[]): void {
  if (window.codextoolsHints === true) return;
  window.codextoolsHints = true;
  const { prototype } = window.Element;
  // A form's fields hide its methods of the same name.
  const { getAttribute, hasAttribute, matches } = prototype;
  const styleOf = window.getComputedStyle.bind(window);

  const isEditor = (node: HTMLElement): boolean =>
    hasAttribute.call(node, "contenteditable") && node.isContentEditable &&
    !node.parentElement?.isContentEditable;
  const hasOwnText = (node: HTMLElement): boolean =>
    [...node.childNodes].some((child) => child.nodeName === "#text" && child.nodeValue!.trim());
  const hasPointer = (node: Element | null): boolean => node !== null && styleOf(node).cursor === "pointer";
  // Only the outermost pointer is reported, so a handler around other targets would hide them.
  const hasOwnHandler = (node: Element): boolean =>
    hasAttribute.call(node, "onclick") && !matches.call(node, "html, body, form") &&
    !node.querySelector("[onclick]") &&
    (hasPointer(node) || ![...node.querySelectorAll(":not(a, a *)")].some(hasPointer));
  const isBareTarget = (node: HTMLElement): boolean =>
    matches.call(node, ":is(div, span, a:not([href]), i[aria-hidden]):not(button *, [role=button] *)") &&
    (hasOwnHandler(node) || (hasPointer(node) && !hasPointer(node.parentElement)));
  const isFormatting = (node: HTMLElement): boolean => {
    if (
      !matches.call(node, ":is(span, em, strong, b, i, code, var):not([title], [aria-label], [tabindex])")
    ) {
      return false;
    }
    const { display, cursor } = styleOf(node);
    return display === "inline" && cursor !== "pointer" && !hasAttribute.call(node, "onclick");
  };

  const roleFor = (node: HTMLElement): string | undefined => {
    if (isEditor(node)) return "textbox";
    if (isBareTarget(node)) return targetRole;
    if (matches.call(node, "pre, canvas")) return detailRole;
    // With no role, its text would run into the text around it, and could not be left out.
    if (matches.call(node, ":is(span, i)[aria-hidden=true]")) return "definition";
    // With no node of its own, its text joins its neighbours' with the page's own spacing.
    if (isFormatting(node) || node.localName === "slot") return "presentation";
  };
  const hint = (node: HTMLElement, name: string): string | undefined => {
    if (name === "role" && matches.call(node, ".monaco-editor[role=code], .CodeMirror, .ace_editor")) {
      return detailRole;
    }
    if (name === "role" && node.localName === "vite-error-overlay") return "alertdialog";
    if (name === "role" && !hasAttribute.call(node, name)) return roleFor(node);
    if (name === "placeholder" && isEditor(node) && hasOwnText(node)) {
      return editorText + node.innerText.replace(/\s+/g, " ").trim();
    }
  };
  prototype.getAttribute = function (this: HTMLElement, name: string): string | null {
    return hint(this, name) ?? getAttribute.call(this, name);
  };
  prototype.hasAttribute = function (this: HTMLElement, name: string): boolean {
    return hint(this, name) !== undefined || hasAttribute.call(this, name);
  };
  // A library that sets `aria-checked` may leave the input's own state behind.
  const checked = Object.getOwnPropertyDescriptor(window.HTMLInputElement.prototype, "checked")!;
  Object.defineProperty(window.HTMLInputElement.prototype, "checked", {
    ...checked,
    get(this: HTMLInputElement): boolean {
      return this.ariaChecked ? this.ariaChecked === "true" : checked.get!.call(this);
    },
  });
  window.getComputedStyle = (node, pseudo) => {
    const style = styleOf(node, pseudo);
    if (pseudo) return style;
    // A dialog that lets the mouse through to its content, as Ant Design's does, would get no ref.
    const [changed, value] = hasOwnHandler(node)
      ? ["cursor", "pointer"]
      : getAttribute.call(node, "aria-modal") === "true" || node.localName === "vite-error-overlay"
      ? ["pointerEvents", "auto"]
      : [];
    if (!changed) return style;
    return new Proxy(style, {
      get(_, key) {
        const own = key === changed ? value : Reflect.get(style, key);
        return typeof own === "function" ? own.bind(style) : own;
      },
    });
  };
}
