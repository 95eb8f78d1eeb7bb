// What the page itself can tell of an element's style.

export interface ElementFacts {
  /** Such as `button#pay.primary`, and then its ancestors likewise. */
  names: string[];
  margin: string;
  border: string;
  padding: string;
  /** By the name that was asked for. */
  computed: Record<string, string>;
  /** By property, the physical longhands that it sets. None if the browser does not know it. */
  longhands: Record<string, string[]>;
  /** The longhands that an animation or a transition sets now. */
  animated: string[];
}

/** Runs in the page. */
export function describeElement(
  element: HTMLElement,
  { asked, declared }: { asked: string[]; declared: string[] },
): ElementFacts {
  const page = element.ownerDocument;
  const style = page.defaultView!.getComputedStyle(element);
  const names = [];
  const parentOf = (node: Element): Element | undefined =>
    node.assignedSlot ?? node.parentElement ?? (node.getRootNode() as Partial<ShadowRoot>).host;
  for (let node: Element | undefined = element; node; node = parentOf(node)) {
    const id = node.getAttribute("id");
    names.push(
      node.localName + (id ? `#${id}` : "") +
        [...node.classList].slice(0, 3).map((name) => `.${name}`).join(""),
    );
  }

  const isHorizontal = style.writingMode.startsWith("horizontal");
  const inline = isHorizontal ? ["left", "right"] : ["top", "bottom"];
  if (style.direction === "rtl") inline.reverse();
  const block = isHorizontal
    ? ["top", "bottom"]
    : style.writingMode.endsWith("rl")
    ? ["right", "left"]
    : ["left", "right"];
  const physical = (name: string): string =>
    name.replace(
      /(inline|block)-(start|end)/,
      (_, axis, edge) => (axis === "inline" ? inline : block)[Number(edge === "end")],
    )
      .replace(/^inset-/, "")
      .replace(
        /(?<=^|^min-|^max-)(inline|block)-size$/,
        (_, axis) => (axis === "inline") === isHorizontal ? "width" : "height",
      );
  const longhandsOf = (name: string): string[] => {
    if (name.startsWith("--")) return [name];
    const spare = page.createElementNS("http://www.w3.org/1999/xhtml", "div").style;
    spare.setProperty(name, "inherit");
    return [...spare].map(physical);
  };

  const animated = element.getAnimations().flatMap(({ effect }) =>
    (effect as KeyframeEffect).getKeyframes().flatMap(Object.keys)
  )
    .filter((key: string) => key !== "offset")
    .flatMap((key: string) => longhandsOf(key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)));
  return {
    names,
    margin: style.margin,
    border: style.borderWidth,
    padding: style.padding,
    computed: Object.fromEntries(asked.map((name) => [name, style.getPropertyValue(name)])),
    longhands: Object.fromEntries([...asked, ...declared].map((name) => [name, longhandsOf(name)])),
    animated,
  };
}
