// Turns Playwright's accessibility tree into the fewest lines that still tell a reader what is where.
import { shorten } from "#base/text/strings.ts";
import { isTypedSecret, maskUrl } from "../network/masking.ts";
import { DETAIL_ROLE, EDITOR_TEXT, TARGET_ROLE } from "./hints.ts";

/** A node of `ariaSnapshotJSON`. */
export interface AriaNode {
  role: string;
  name?: string;
  text?: string;
  children?: (AriaNode | string)[];
  ref?: string;
  cursor?: string;
  url?: string;
  placeholder?: string;
  level?: number;
  /** Of preformatted text. */
  lines?: string[];
  [state: string]: unknown;
}

export interface OutlineLine {
  depth: number;
  text: string;
  /** A table's row of headings, which a filter keeps with the rows below it. */
  isHeader?: boolean;
}

const words = (list: string): Set<string> => new Set(list.split(" "));

const FIELDS = words("textbox searchbox spinbutton slider combobox");
const CONTROLS = words(
  "link button checkbox radio switch tab option menuitem menuitemcheckbox menuitemradio treeitem listbox canvas editor",
);
/** These have refs so that a snapshot or a picture can be scoped to them. */
const AREAS = words(
  "iframe table grid treegrid form dialog alertdialog main navigation region article complementary tabpanel",
);
/** Without a name or a click handler, these say nothing that their content does not. */
const WRAPPERS = words(
  "generic text paragraph rowgroup cell gridcell columnheader rowheader strong emphasis code subscript " +
    "superscript time mark insertion term definition group list document pre " + DETAIL_ROLE,
);
const PHRASES = words("text strong emphasis code subscript superscript time mark insertion deletion img");
const STATES = ["checked", "pressed", "selected", "expanded", "disabled", "required", "invalid"];

/** Content longer than this gets lines of its own, unless it is running text. */
const LINE_CHARS = 200;
const URL_CHARS = 120;

/** `secrets` are field values to hide. */
export function outline(
  nodes: (AriaNode | string)[],
  secrets: ReadonlySet<string> = new Set(),
): OutlineLine[] {
  const lines: OutlineLine[] = [];

  function inline(node: AriaNode | string): string {
    if (typeof node === "string") return node;
    const content = contentOf(node);
    if (/^(column|row)header$/.test(node.role) && node.name && !content.some(saysSomething)) {
      // Playwright has moved the text into the name, and left the icons.
      return [node.name, ...content.map(inline)].filter(Boolean).join(" ");
    }
    if (isWrapper(node)) return content.map(inline).join(" ") || (node.name ?? "");
    if (FIELDS.has(node.role) || node.role === "listbox") return field(node);
    const inner = content.map(inline).join(" ");
    if (!node.name && isActionable(node) && content.every(isPlainText)) {
      return head(node, inner);
    }
    return inner && inner !== node.name ? `${head(node)}: ${inner}` : head(node);
  }

  function field(node: AriaNode): string {
    const content = contentOf(node);
    const options = content.flatMap(optionsIn);
    if (options.length > 0) {
      const names = (list: AriaNode[]): string =>
        list.map(({ name = "" }) => JSON.stringify(name)).join(", ");
      const chosen = names(options.filter(({ selected }) => selected));
      return `${head(node)}${chosen && ` = ${chosen}`} options: ${names(options)}`;
    }
    const value = content.map(inline).join(" ");
    const isSecret = secrets.has(value) || isTypedSecret(value);
    return value ? `${head(node)} = ${isSecret ? "(hidden)" : JSON.stringify(value)}` : head(node);
  }

  function block(node: AriaNode | string, depth: number): void {
    const add = (text: string, isHeader?: boolean): void =>
      void (text && lines.push({ depth, text, isHeader }));
    if (typeof node === "string") return add(node);
    const content = contentOf(node);
    if (node.lines) {
      for (const text of node.lines) add(text.trimEnd());
      return linksIn(content).forEach((link) => block(link, depth));
    }
    if (node.role === "row" && !content.some(hasStructure)) {
      const cells = content.map((cell) => inline(cell).replaceAll("|", "\\|")).join(" | ") || node.name;
      const suffix = isActionable(node) || node.selected ? ` ${head({ ...node, name: "" })}` : "";
      const isHeader = content.some((cell) => typeof cell !== "string" && cell.role === "columnheader");
      return add(`| ${cells ?? ""} |${suffix}`, isHeader);
    }
    const isBullet = node.role === "listitem" && !isActionable(node) && !node.name;
    if (!AREAS.has(node.role) && node.role !== "editor" && !content.some(hasStructure) && fitsOneLine(node)) {
      return add(isBullet ? content.length > 0 ? `- ${content.map(inline).join(" ")}` : "" : inline(node));
    }
    const first = lines.length;
    if (!isWrapper(node) && !isBullet) add(head(node));
    for (const child of content) block(child, isWrapper(node) ? depth : depth + 1);
    if (isBullet && lines[first]) Object.assign(lines[first], { depth, text: `- ${lines[first].text}` });
  }

  function fitsOneLine(node: AriaNode): boolean {
    const content = contentOf(node);
    if (content.length === 0 || FIELDS.has(node.role) || content.flatMap(optionsIn).length > 0) return true;
    const isPhrase = (child: AriaNode | string): boolean =>
      typeof child === "string" || PHRASES.has(child.role) || child.role === "link" ||
      (node.role === "paragraph" && child.role === TARGET_ROLE);
    if (node.role === "paragraph" && content.every(isPhrase)) return true;
    const isMixed = content.some((child) => typeof child === "string") && content.every(isPhrase);
    const isUnit = node.role === "listitem" || node.role === "heading" || isActionable(node);
    return (isMixed || isUnit || content.length === 1 && !isWrapper(node)) && node.role !== "listbox" &&
      inline(node).length <= LINE_CHARS;
  }

  for (const node of nodes) block(node, 0);
  return lines;
}

/** Whether any field in it has a value, and so might show a password. */
export function holdsTypedText(node: AriaNode | string): boolean {
  if (typeof node === "string") return false;
  return FIELDS.has(node.role) ? contentOf(node).length > 0 : node.children?.some(holdsTypedText) ?? false;
}

function contentOf(node: AriaNode): (AriaNode | string)[] {
  if (node.placeholder?.startsWith(EDITOR_TEXT)) return [node.placeholder.slice(EDITOR_TEXT.length)];
  const content = node.children ?? (node.text ? [node.text] : []);
  // A label beside its control only repeats the control's name.
  const labels = (text: string, other?: AriaNode | string): boolean =>
    typeof other === "object" && other.name === text && other.role !== "link" && other.role !== "button" &&
    isActionable(other);
  return content.filter((child, index) => {
    const text = typeof child === "string" ? child : child.role === "generic" && !child.cursor && child.text;
    return !text || !(labels(text, content[index - 1]) || labels(text, content[index + 1]));
  });
}

/** Only such content can be quoted as a name, as any other has quotes of its own. */
function isPlainText(node: AriaNode | string): boolean {
  return typeof node === "string" || isWrapper(node) && contentOf(node).every(isPlainText);
}

function saysSomething(node: AriaNode | string): boolean {
  const text = typeof node === "string" ? node : node.name ?? "";
  return /[\p{L}\p{N}]/u.test(text) || (typeof node !== "string" && contentOf(node).some(saysSomething));
}

function linksIn(nodes: (AriaNode | string)[]): AriaNode[] {
  return nodes.flatMap((node) =>
    typeof node === "string" ? [] : isActionable(node) ? [node] : linksIn(contentOf(node))
  );
}

export function isControl({ role }: AriaNode): boolean {
  return FIELDS.has(role) || CONTROLS.has(role);
}

/** A generic element with a name is most often a `<summary>`. */
function isActionable(node: AriaNode): boolean {
  return isControl(node) || node.cursor === "pointer" || (node.role === "generic" && Boolean(node.name));
}

function isWrapper(node: AriaNode): boolean {
  const isCell = /cell|header/.test(node.role);
  return WRAPPERS.has(node.role) && !isActionable(node) && (isCell || !node.name);
}

/** The options of a native select, which cannot be clicked and so have no refs. */
function optionsIn(node: AriaNode | string): AriaNode[] {
  if (typeof node === "string" || node.ref) return [];
  return node.role === "option" ? [node] : node.role === "group" ? contentOf(node).flatMap(optionsIn) : [];
}

/** Whether something in it must start a line, as in a table that lays out a whole page. */
function hasStructure(node: AriaNode | string): boolean {
  if (typeof node === "string") return false;
  if (AREAS.has(node.role) || ["list", "row", "heading"].includes(node.role)) return true;
  if (node.role === "editor" || (node.lines && node.lines.length > 1)) return true;
  return node.children?.some(hasStructure) ?? false;
}

/** `link "Home" [e3] /home` */
function head(node: AriaNode, name: string | undefined = node.name): string {
  const { role, ref, level, url, placeholder } = node;
  const kind = role === "heading"
    ? `h${level ?? ""}`
    : (role === "generic" || role === TARGET_ROLE) && isActionable(node)
    ? "clickable"
    : role;
  return [
    kind,
    name && JSON.stringify(name),
    ref && (isActionable(node) || AREAS.has(role)) && `[${ref}]`,
    ...STATES.map((state) => node[state] && (node[state] === "mixed" ? `${state}=mixed` : state)),
    role === "iframe" && !node.baseURI && "not loaded",
    node.active && isActionable(node) && "focused",
    placeholder && !placeholder.startsWith(EDITOR_TEXT) && `placeholder=${JSON.stringify(placeholder)}`,
    url && `(${shorten(maskUrl(url), URL_CHARS)})`,
  ].filter(Boolean).join(" ");
}
