/// <reference lib="dom" />

type Child = Node | string | false | null | undefined;

/** Makes an element. A string among its children is text, never markup, and what is false or absent is skipped. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML">> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child): child is Node | string => Boolean(child)));
  return made;
}
