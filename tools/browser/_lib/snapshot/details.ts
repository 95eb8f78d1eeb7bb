// Adds what Playwright's tree leaves out: a slider's value, the lines of code, and whether a dialog is modal.
import type { Page } from "playwright-core";
import { within } from "#base/async/waiting.ts";
import { readOverlay } from "../notices/overlay.ts";
import { ignore } from "../session/tab.ts";
import { DETAIL_ROLE } from "./hints.ts";
import type { AriaNode, OutlineLine } from "./outline.ts";

const ASKED_ROLES = ["dialog", "alertdialog", "slider", "spinbutton", "progressbar", "meter", DETAIL_ROLE];
/** Each costs a few round trips. Later ones are shown as the tree has them. */
const MAX_ASKED = 300;
const ANSWER_MS = 5000;

export function nodesIn(nodes: (AriaNode | string)[]): AriaNode[] {
  return nodes.flatMap((node) => typeof node === "string" ? [] : [node, ...nodesIn(node.children ?? [])]);
}

export async function addDetails(page: Page, tree: AriaNode[]): Promise<void> {
  const asked = nodesIn(tree).filter(({ role, ref }) => ref && ASKED_ROLES.includes(role))
    .sort((a, b) => ASKED_ROLES.indexOf(a.role) - ASKED_ROLES.indexOf(b.role)).slice(0, MAX_ASKED);
  if (asked.length === 0) return;
  const answers = asked.map(async (node) =>
    Object.assign(
      node,
      await page.locator(`aria-ref=${node.ref}`).evaluate(detailsOf, undefined, { timeout: ANSWER_MS }).catch(
        ignore,
      ),
    )
  );
  await within(ANSWER_MS, Promise.all(answers));
}

/** Runs in the page. */
function detailsOf(node: HTMLElement): Partial<AriaNode> {
  const page = node.ownerDocument;
  if (node.localName === "vite-error-overlay") return { role: "generic", children: [], isOverlay: true };
  if (node.localName === "canvas") return { role: "canvas" };
  if (node.localName === "pre") return { role: "pre", lines: node.innerText.trimEnd().split("\n") };
  if (node.matches(".monaco-editor, .CodeMirror, .ace_editor")) {
    // Such an editor renders only the lines in view, and in any order.
    const lines = [...node.querySelectorAll(".view-line, .CodeMirror-line, .ace_line")]
      .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
      .map((line) => line.textContent.replaceAll("\u00a0", " "));
    return { role: "editor", name: "the lines in view", children: [{ role: "pre", lines }] };
  }
  if (node.matches("dialog, [role$=dialog]")) {
    const { innerWidth, innerHeight, parent, getComputedStyle } = page.defaultView!;
    const blocksPage = node.matches(":modal, [aria-modal=true]") ||
      getComputedStyle(page.body).pointerEvents === "none";
    const { left, right, top, bottom } = node.getBoundingClientRect();
    const x = (Math.max(left, 0) + Math.min(right, innerWidth)) / 2;
    const y = (Math.max(top, 0) + Math.min(bottom, innerHeight)) / 2;
    // A closed drawer often stays in the page, marked as modal, outside the viewport.
    const isInView = (node.getRootNode() as Document).elementsFromPoint(x, y).some((hit) =>
      node.contains(hit)
    );
    return { isModal: blocksPage && isInView && parent === page.defaultView };
  }
  const value = node.getAttribute("aria-valuetext") || node.getAttribute("aria-valuenow");
  return value === null || node.localName === "input" ? {} : { text: value, children: undefined };
}

/** A dev server's error comes first, as it is why the page is as it is. */
export async function overlayLines(page: Page, tree: AriaNode[]): Promise<OutlineLine[]> {
  const overlay = nodesIn(tree).find(({ isOverlay }) => isOverlay);
  const lines = overlay && await page.locator(`aria-ref=${overlay.ref}`).evaluate(readOverlay).catch(ignore);
  return lines ? [{ depth: 0, text: "Dev server error:" }, ...lines.map((text) => ({ depth: 1, text }))] : [];
}
