// The functions that page code shares. They travel to the page with the function that uses them.
import { type Handle, isLocator, type Target } from "./dom.ts";
import type { PageStep } from "./step.ts";

declare const window: Window;

/** Runs in the page. */
function makeKit() {
  const TOGGLE =
    "input:is([type=checkbox], [type=radio]), [role=checkbox], [role=radio], [role=switch], [role=menuitemcheckbox]";
  const FIELD = "input:not([type=hidden], [type=submit], [type=button], [aria-hidden=true]), select, " +
    `textarea:not([aria-hidden=true]), [role=combobox], [role=slider], ${TOGGLE}`;

  // A form's fields hide its methods of the same name.
  const all = (root: Element, selector: string): HTMLElement[] =>
    [...window.document.documentElement.querySelectorAll.call(root, selector)] as HTMLElement[];
  const rootOf = (node: Element): Document => node.getRootNode() as Document;
  const styleOf = (node: Element): CSSStyleDeclaration => window.getComputedStyle(node);
  const words = (text?: string | null): string => (text ?? "").replace(/\s+/g, " ").trim();
  const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
  /** A hidden tab draws no frames, so there a timer stands in. */
  const nextFrame = (): Promise<unknown> =>
    Promise.race([new Promise((drawn) => window.requestAnimationFrame(drawn)), sleep(250)]);
  /** What is shrunk to one pixel, or moved far to the left, is there only for screen readers and the keyboard. */
  const isShown = (node: Element): boolean => {
    const { width, height, right } = node.getBoundingClientRect();
    return width > 1 && height > 1 && right > -5000 && node.checkVisibility({ visibilityProperty: true });
  };
  /** The nearest ancestors, short of a form or the body. */
  const around = (node: Element, most: number): HTMLElement[] => {
    const parent = node.parentElement;
    const isEnd = most === 0 || !parent || parent === node.closest("form, body");
    return isEnd ? [] : [parent, ...around(parent, most - 1)];
  };
  /** The elements that these attributes name by their ids. */
  const linked = (node: Element, ...attributes: string[]): HTMLElement[] =>
    attributes.flatMap((name) => node.getAttribute(name)?.split(/\s+/) ?? [])
      .flatMap((id) => rootOf(node).getElementById(id) ?? []);
  const labelsOf = (field: Element): HTMLElement[] => [...(field as Partial<HTMLInputElement>).labels ?? []];
  const nameOf = (field: HTMLElement): string =>
    words(field.ariaLabel || [...linked(field, "aria-labelledby"), ...labelsOf(field)][0]?.innerText);
  const isDisabled = (node: Element): boolean => node.matches(":disabled, [aria-disabled=true]");
  /** A library that sets `aria-checked` may leave the input's own state behind. */
  const isOn = (toggle: Element): boolean =>
    toggle.ariaChecked ? toggle.ariaChecked === "true" : toggle.matches(":checked");
  /** The element with a combobox's ARIA state. In the older pattern, that is a wrapper around its input. */
  const comboOf = (widget: HTMLElement): HTMLElement =>
    widget.localName === "input" && widget.closest<HTMLElement>("[role=combobox]") || widget;
  const hitAt = (node: Element, x: number, y: number): Element | null => {
    const { left, top } = node.getBoundingClientRect();
    return rootOf(node).elementFromPoint(left + x, top + y);
  };
  /** What lies over the middle of the element, if that is in view and no part of it. */
  const coverOf = (node: Element): Element | undefined => {
    const { width, height } = node.getBoundingClientRect();
    const hit = hitAt(node, width / 2, height / 2);
    return hit && !node.contains(hit) ? hit : undefined;
  };

  /** The box that a person takes for the field. A library draws it around an input that may be tiny or hidden. */
  const faceOf = (field: HTMLElement): HTMLElement => {
    if (field.localName !== "input") return field;
    const own = around(field, 4).filter((node) => all(node, FIELD).length === 1 && isShown(node));
    const drawsBox = (node: Element): boolean => {
      const { borderBottomWidth, boxShadow } = styleOf(node);
      return parseFloat(borderBottomWidth) > 0 || boxShadow !== "none";
    };
    const box = [field, ...own].find((node) => isShown(node) && drawsBox(node)) ?? own[0] ?? field;
    // Tags may lie over the box, from a wrapper of the same size.
    const isAsLarge = ({ offsetWidth, offsetHeight }: HTMLElement): boolean =>
      Math.abs(offsetWidth - box.offsetWidth) + Math.abs(offsetHeight - box.offsetHeight) <= 2;
    return own.findLast((node) => node.contains(box) && isAsLarge(node)) ?? box;
  };

  const ownText = (node: Element): string =>
    words(
      [...node.childNodes].filter(({ nodeName }) => nodeName === "#text").map((text) => text.nodeValue).join(
        "",
      ),
    );
  const textHoldersIn = (field: HTMLElement): HTMLElement[] => {
    const face = faceOf(field);
    const extras = all(
      face,
      "label, legend, button, [aria-hidden=true], [aria-live], [role=alert], [role=option]",
    );
    return [face, ...all(face, "*")]
      .filter((node) => !extras.some((extra) => extra.contains(node)) && isShown(node))
      .filter((node) => /[^\s\u200b×]/.test(ownText(node)));
  };
  /** The texts in a field's box, such as the tags of a multi-select, without what is typed in it. */
  const textsIn = (field: HTMLElement): string[] => textHoldersIn(field).map(ownText);
  /** A library draws its placeholder as it does a chosen option, but fainter than the field's own text, and as no tag. */
  const showsPlaceholder = (field: HTMLElement): boolean => {
    const [text, other] = textHoldersIn(field);
    if (!text || other) return false;
    const [drawn, typed] = [text, field].map((node) => {
      const [red, green, blue, alpha = 1] = styleOf(node).color.match(/[\d.]+/g)?.map(Number) ?? [];
      return { light: (red + green + blue) / 765, alpha };
    });
    if (!(Math.abs(drawn.light - typed.light) + typed.alpha - drawn.alpha > 0.15)) return false;
    return [text, ...around(text, 4)].filter((node) => !node.contains(field))
      .every((node) => styleOf(node).backgroundColor === "rgba(0, 0, 0, 0)");
  };

  /** Finds the parts of a popup that no attribute ties to its field. It floats next to the field, unlike the page's own. */
  const floatingBeside = (field: HTMLElement, selector: string): HTMLElement[] => {
    const face = faceOf(field).getBoundingClientRect();
    return all(field.ownerDocument.body, selector).filter(isShown).filter((part) => {
      const box = around(part, 8)
        .findLast((node) => !node.contains(field) && /absolute|fixed/.test(styleOf(node).position))
        ?.getBoundingClientRect();
      return box && box.left < face.right && box.right > face.left && box.top < face.bottom + 40 &&
        box.bottom > face.top - 40;
    });
  };

  /** What a person clicks to work a control: the control itself, or the part that is drawn in its place. */
  const surfaceOf = (control: HTMLElement): HTMLElement => {
    if (!control.matches(FIELD) || isShown(control) && !coverOf(control)) return control;
    if (!control.matches(TOGGLE)) return faceOf(control);
    const decorations = [...control.parentElement?.children ?? []].filter((node) =>
      node.matches("span, div, i") && styleOf(node).cursor === "pointer" && all(node, FIELD).length === 0
    );
    const wrapping = labelsOf(control).filter((label) => label.contains(control));
    return [...wrapping, ...decorations as HTMLElement[], ...labelsOf(control)].find(isShown) ?? control;
  };

  return {
    ...{ TOGGLE, FIELD, all, rootOf, styleOf, words, isShown, around, linked, nameOf, isDisabled, isOn },
    ...{ comboOf, hitAt, coverOf, faceOf, ownText, textsIn, showsPlaceholder, floatingBeside, surfaceOf },
    ...{ sleep, nextFrame },
  };
}

export type Kit = ReturnType<typeof makeKit>;

type Question<Argument, Value> = (kit: Kit, node: HTMLElement, argument: Argument) => Value;

/** The source of a call, in the page, of a function whose first parameter is the kit. */
export function callWithKit(work: (kit: Kit, ...rest: never[]) => unknown, ...sources: string[]): string {
  return `(${work})(${[`(${makeKit})()`, ...sources]})`;
}

/** Playwright takes only a function, and sends its source. This one is never run here. */
function sendable(question: Question<never, unknown>): (node: unknown, argument: unknown) => unknown {
  return new Function("node", "argument", `return ${callWithKit(question, "node", "argument")}`) as never;
}

/** Runs a function in the page, on this element. */
export function ask<Value, Argument = undefined>(
  step: Pick<PageStep, "limits">,
  target: Target,
  question: Question<Argument, Value>,
  argument?: Argument,
): Promise<Awaited<Value>> {
  const { limits } = step;
  const answer = isLocator(target)
    ? target.evaluate(sendable(question), argument, limits)
    : target.evaluate(sendable(question), argument);
  return answer as Promise<Awaited<Value>>;
}

/** As `ask`, for a function that finds an element. The handle lasts until the step is over. */
export async function find<Argument = undefined>(
  step: PageStep,
  target: Target,
  question: Question<Argument, Element | null | undefined | Promise<unknown>>,
  argument?: Argument,
): Promise<Handle | undefined> {
  const { limits } = step;
  const found = isLocator(target)
    ? await target.evaluateHandle(sendable(question), argument, limits)
    : await target.evaluateHandle(sendable(question), argument);
  step.handles.push(found);
  return found.asElement() as Handle | null ?? undefined;
}
