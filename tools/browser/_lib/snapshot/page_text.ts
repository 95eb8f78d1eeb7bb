/** Runs in the page. Gives the start of an element's HTML, or of its visible text with that of its shadow trees. */
export function contentOfElement(root: HTMLElement, [form, units]: [string, number]): string {
  if (form === "html") return root.outerHTML.slice(0, units);
  const page = root.ownerDocument;
  const styleOf = (node: Element): CSSStyleDeclaration => page.defaultView!.getComputedStyle(node);
  const isComposed = (node: Element): boolean => Boolean(node.shadowRoot) || node.localName === "slot";
  const textOf = (node: HTMLElement): string => {
    // innerText knows the layout best, but stops at a shadow tree.
    if (!isComposed(node) && ![...node.querySelectorAll("*")].some(isComposed)) {
      return node.innerText ?? node.textContent;
    }
    const assigned = (node as Partial<HTMLSlotElement>).assignedNodes?.() ?? [];
    const isShown = styleOf(node).visibility === "visible";
    const pieces = [...assigned.length > 0 ? assigned : (node.shadowRoot ?? node).childNodes].map((part) => {
      if (part.nodeName === "#text") return isShown ? part.nodeValue!.replace(/\s+/g, " ") : "";
      if (part.nodeType !== part.ELEMENT_NODE) return "";
      const child = part as HTMLElement;
      const { display } = styleOf(child);
      if (child.localName === "br") return "\0";
      if (display !== "contents" && !child.checkVisibility()) return "";
      if (display === "table-cell") return `${textOf(child)}\t`;
      return /^(inline|contents)/.test(display) ? textOf(child) : `\0${textOf(child)}\0`;
    });
    return pieces.join("");
  };
  // A NUL stands for the edge of a block, so that edges that meet make one line break.
  const text = textOf(root === page.documentElement ? page.body ?? root : root);
  return text.split("\0").filter((block) => block.trim()).join("\n").slice(0, units);
}
