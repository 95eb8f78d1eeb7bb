import { advice } from "#base/advice.ts";
import { IS_MACOS } from "#base/system/platform.ts";
import { ToolError } from "#base/errors.ts";
import { shorten } from "#base/text/strings.ts";
import type { Pacing } from "../fields.ts";
import { rememberTypedSecret } from "../network/masking.ts";
import { ignore } from "../session/tab.ts";
import { typeIntoEditor } from "../widgets/code_editor.ts";
import type { Control } from "../widgets/kinds.ts";
import { varied } from "./action.ts";
import { isLocator, type Target } from "./dom.ts";
import { ask } from "./kit.ts";
import { requireUsable, unlessHindered } from "./obstacles.ts";
import { type Approach, reach } from "./pointer.ts";
import type { PageStep } from "./step.ts";
import { askIfPresent } from "./targets.ts";

/** Only so many characters are typed key by key. At a person's pace, more would outlast a client's patience. */
export const PACED_CHARS = 200;

/** Input types for dates and times, each with the one form that it takes. */
const DATE_FORMS = new Map(Object.entries({
  date: "2030-12-31",
  time: "23:59",
  "datetime-local": "2030-12-31T23:59",
  month: "2030-12",
  week: "2030-W52",
}));

/** Input types whose value is picked rather than typed. */
const PICKED = [...DATE_FORMS.keys(), "color", "range"];

const KEY_NAMES = new Map([
  ..."Enter Tab Escape Backspace Delete Insert Home End PageUp PageDown Space Control Shift Alt Meta ControlOrMeta ArrowUp ArrowDown ArrowLeft ArrowRight"
    .split(" ").map((name) => [name.toLowerCase(), name] as const),
  ...Object.entries({
    ctrl: "Control",
    cmd: "Meta",
    command: "Meta",
    option: "Alt",
    esc: "Escape",
    return: "Enter",
  }),
  ...["Up", "Down", "Left", "Right"].map((way) => [way.toLowerCase(), `Arrow${way}`] as const),
]);

/** A key or chord in Playwright's spelling: `ctrl+a` becomes `Control+a`. */
export function keyName(chord: string): string {
  return chord.replace(
    /[a-z]\w+/gi,
    (name) => KEY_NAMES.get(name.toLowerCase()) ?? name.replace(/^f(?=\d)/, "F"),
  );
}

/** Puts text into a field. A line break is inserted, never pressed, so that it cannot submit anything. */
export async function typeInto(
  step: PageStep,
  { element, node, kind, isSecret }: Control,
  given: string,
  { replaces }: { replaces: boolean },
  pacing: Pacing,
): Promise<Approach> {
  const text = given.replaceAll("\r\n", "\n");
  if (kind === "editor") return await typeIntoEditor(step, node, text, { replaces }, pacing);
  if (/^(role=.*|group|select|checkbox|radio|file|submit|button)$/.test(kind)) {
    const { toolName } = step.ctx;
    const next = toolName === "browser_fill_form"
      ? advice`Name the control itself, or work it with ${{ tool: "browser_click" }}.`
      : advice`Name a text field, or use ${{ tool: "browser_fill_form" }} for other controls.`;
    throw new ToolError(
      "unsupported",
      `${step.selector} takes no text: it is a ${kind.replace("role=", "")}.`,
      next,
    );
  }
  if (kind !== "textarea" && text.includes("\n")) {
    const cause = `${step.selector} holds a single line, and the text has a line break.`;
    throw new ToolError(
      "invalid_arguments",
      cause,
      advice`To press Enter afterwards, use ${{ tool: "browser_type", args: { submit: true } }}.`,
    );
  }
  if (DATE_FORMS.has(kind) && !await isWellFormed(step, element, kind, text)) {
    const cause = `${step.selector} is a ${kind} field, which cannot hold ${
      JSON.stringify(shorten(text, 200))
    }.`;
    throw new ToolError("invalid_arguments", cause, `Write it like ${DATE_FORMS.get(kind)}.`);
  }
  await requireUsable(step, element, true);
  if (isSecret) rememberTypedSecret(text);
  const approach = await reach(step, element, pacing);
  const isKeyByKey = (pacing.human_like || pacing.typing_delay_ms > 0) && !PICKED.includes(kind);
  if (PICKED.includes(kind) || (replaces && !isKeyByKey)) {
    step.isCommitted = true;
    await element.fill(text, step.limits);
  } else {
    // A field under a part of its own widget gets the focus from the keys that follow.
    if (pacing.human_like) await unlessHindered(step, element, "click", () => element.click(step.limits));
    await (replaces ? element.fill("", step.limits) : goToEnd(step, element));
    await typeKeys(step, text, isKeyByKey ? PACED_CHARS : 0, pacing);
  }
  const value = await valueOf(element);
  if (value !== undefined && !(replaces ? value === text : value.endsWith(text))) {
    const held = isSecret ? "something else" : JSON.stringify(shorten(value, 200));
    step.ctx.warn(`${step.selector} did not keep the text as typed: it holds ${held}.`);
  }
  return approach;
}

/** Tried on a spare input, as the browser empties a field that is given a date in another form. */
function isWellFormed(step: PageStep, element: Target, type: string, text: string): Promise<boolean> {
  return ask(
    step,
    element,
    (_, node, { type, value }): boolean =>
      value === "" || Object.assign(node.ownerDocument.createElement("input"), { type, value }).value !== "",
    { type, value: text.trim() },
  );
}

async function goToEnd(step: PageStep, element: Target): Promise<void> {
  await element.press(IS_MACOS ? "Meta+ArrowDown" : "Control+End", step.limits);
}

/** Undefined for a rich editor, and for a field that the typing has made go away. */
function valueOf(element: Target): Promise<string | undefined> {
  const read = (node: HTMLElement): string | undefined =>
    node.isConnected ? (node as Partial<HTMLInputElement>).value?.toString() : undefined;
  return isLocator(element) ? askIfPresent(element, read) : element.evaluate(read).catch(ignore);
}

async function typeKeys(step: PageStep, text: string, paced: number, pacing: Pacing): Promise<void> {
  const { keyboard } = step.page;
  let typed = 0;
  let count = 0;
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    if (count++ === paced) break;
    if (typed > 0) await step.pause(varied(pacing.typing_delay_ms, pacing));
    typed += segment.length;
    // A dialog that opens earlier leaves the text unfinished, which is a failure.
    step.isCommitted = typed === text.length;
    await (/^[ -~]$/.test(segment) ? keyboard.type(segment) : keyboard.insertText(segment));
    step.ctx.progress(typed, text.length, "typing");
  }
  step.isCommitted = true;
  if (typed < text.length) await keyboard.insertText(text.slice(typed));
}
