// Finds what a page is telling its user: alerts, a modal dialog and validation messages. All of it runs in the page.
import type { Kit } from "../page/kit.ts";

declare const window: Window;
declare const document: Document;

export interface FieldProblem {
  field: HTMLElement;
  name: string;
  /** Empty until the library has rendered it. */
  message: string;
  /** The element that holds the message. */
  holder?: HTMLElement;
}

/** By field, the problems that a library has marked: with `aria-invalid`, or with a class that has the word. */
export function findFieldProblems({ all, around, linked, nameOf, words, FIELD }: Kit): FieldProblem[] {
  const CANDIDATES = "[aria-invalid=true], [class*=error], [class*=invalid]";
  const isMarked = (node: Element): boolean =>
    node.ariaInvalid === "true" ||
    [...node.classList].some((name) => /^([^:]*[-_])?(error|invalid)([-_][^:]*)?$/.test(name));
  const isMessage = (node: HTMLElement): boolean =>
    !node.matches(`${FIELD}, button, a, legend, label:not(.error), label > [aria-hidden]`) &&
    all(node, FIELD).length === 0 && node.checkVisibility() &&
    /\p{L}/u.test(node.innerText ?? "");
  const problems: FieldProblem[] = [];
  const taken = new Set<Element>();
  for (const marked of all(document.documentElement, CANDIDATES).filter(isMarked).slice(0, 300)) {
    if (marked.matches("html, body, form, :has(form)") || !marked.checkVisibility()) continue;
    const fields = marked.matches(FIELD) ? [marked] : all(marked, FIELD);
    const [field] = fields;
    if (!field || taken.has(field)) continue;
    const boxes = [marked, ...around(marked, 3).filter((box) => all(box, FIELD).length <= fields.length)];
    const holder = [
      ...linked(field, "aria-errormessage"),
      ...boxes.flatMap((box) => all(box, `[role=alert], ${CANDIDATES}`))
        .filter((node) => node.role === "alert" || isMarked(node)),
      ...field.ariaInvalid === "true" ? linked(field, "aria-describedby").reverse() : [],
    ].find(isMessage);
    if (holder) fields.forEach((each) => taken.add(each));
    const name = words(all(marked, "label")[0]?.innerText) || nameOf(field) ||
      ["name", "placeholder", "id"].map((key) => field.getAttribute(key)).find(Boolean) || field.localName;
    problems.push({ field, name, message: words(holder?.innerText), holder });
  }
  return problems.filter(({ field, holder }) => holder || !taken.has(field));
}

/** Live regions and toasts, each with its text. That is empty while nobody can see it. */
export function findAlerts({ all, around, styleOf, isShown }: Kit): Map<HTMLElement, string> {
  const LIVE = "[role=alert], [role=status], [aria-live]:not([role], [aria-live=off])";
  const TOAST =
    ":is(div, section):is([class*=toast i], [class*=snackbar i], [class*=message], [class*=notif])";
  const POPUP = "[role=tooltip], [role=dialog]:not([aria-modal=true])";
  const root = document.documentElement;
  const live = all(root, LIVE).filter((node) =>
    !node.querySelector(LIVE) && (node.role || !node.closest(POPUP))
  );
  // A toast with no role is known by its name, and by floating above the page.
  const floating = all(root, TOAST).filter((node) =>
    !node.parentElement!.closest(TOAST) && !node.closest(`${LIVE}, dialog, [role$=dialog]`) &&
    !node.querySelector(`${LIVE}, [role$=dialog], input, textarea`) &&
    [node, ...around(node, 2)].some((box) => styleOf(box).position === "fixed")
  );
  const isReadable = (node: HTMLElement): boolean =>
    styleOf(node).overflow === "visible"
      ? node.checkVisibility({ visibilityProperty: true }) && node.getBoundingClientRect().right >= 0
      : isShown(node);
  return new Map(
    [...live, ...floating].slice(-200).map((node) => [
      node,
      isReadable(node) && node.innerText?.trim() || "",
    ]),
  );
}

export interface Modals {
  /** Each modal dialog with its name and text. That is empty while it is closed. */
  texts: Map<HTMLElement, string>;
  /** When one of these is new, a modal is on its way, though it may take some frames to come into view. */
  signs: (Element | Animation)[];
}

export function findModals({ all, isShown, nameOf, styleOf, words }: Kit): Modals {
  const MODAL = "dialog:modal, [role=alertdialog], [role=dialog]:not([aria-modal=false])";
  const { innerWidth, innerHeight } = window;
  const isOpen = (node: HTMLElement): boolean => {
    const { left, right, top, bottom } = node.getBoundingClientRect();
    // A closed drawer often waits outside the viewport, from where it slides in.
    const isInView = right > 0 && bottom > 0 && left < innerWidth && top < innerHeight;
    return node.getAnimations().length > 0 ? node.checkVisibility() : isShown(node) && isInView;
  };
  const modals = all(document.documentElement, MODAL);
  const texts = new Map(modals.map((node) => {
    if (!isOpen(node)) return [node, ""];
    const [name, text] = [nameOf(node), words(node.innerText)];
    return [node, (text.includes(name) ? text : `${name} ${text}`.trim()) || "(no text)"];
  }));

  const rendered = modals.filter((node) => node.checkVisibility({ visibilityProperty: true }));
  const slides = document.getAnimations().filter(({ effect }) =>
    rendered.some((node) => !texts.get(node) && (effect as KeyframeEffect).target!.contains(node))
  );
  // Bootstrap shows its modal only when the backdrop has faded in.
  const middle = document.elementFromPoint(innerWidth / 2, innerHeight / 2);
  const isBackdrop = middle?.childElementCount === 0 && !middle.shadowRoot &&
    styleOf(middle).position === "fixed" &&
    middle.clientWidth > innerWidth * 0.9 && middle.clientHeight > innerHeight * 0.9;
  return { texts, signs: [...rendered, ...slides, ...isBackdrop ? [middle] : []] };
}
