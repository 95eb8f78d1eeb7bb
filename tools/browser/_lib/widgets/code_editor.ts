// Sets a code editor's text. Such an editor indents and completes what is typed, but takes a paste as it is.
import { ToolError } from "#base/errors.ts";
import { IS_MACOS } from "#base/system/platform.ts";
import { counted } from "#base/text/strings.ts";
import type { Pacing } from "../fields.ts";
import type { Handle } from "../page/dom.ts";
import { find } from "../page/kit.ts";
import { requireUsable } from "../page/obstacles.ts";
import { type Approach, reach } from "../page/pointer.ts";
import type { PageStep } from "../page/step.ts";
import { EDITOR_INPUT } from "./kinds.ts";

declare const DataTransfer: typeof globalThis.DataTransfer;
declare const ClipboardEvent: typeof globalThis.ClipboardEvent;

/** Monaco applies a paste a moment after the event. */
const PASTE_MS = 2000;
const POLL_MS = 50;

/** `editor` is the editor's root element. */
export async function typeIntoEditor(
  step: PageStep,
  editor: Handle,
  text: string,
  { replaces }: { replaces: boolean },
  pacing: Pacing,
): Promise<Approach> {
  const { keyboard } = step.page;
  await requireUsable(step, editor);
  const input = (await find(step, editor, (kit, root, inputs) => kit.all(root, inputs)[0], EDITOR_INPUT))!;
  const selectAllAndRead = async (): Promise<string> => {
    await keyboard.press("ControlOrMeta+a");
    return (await input.evaluate(sendClipboardEvent, ["copy", ""])).replaceAll("\r\n", "\n");
  };
  const goToEnd = (): Promise<void> => keyboard.press(IS_MACOS ? "Meta+ArrowDown" : "Control+End");

  const approach = await reach(step, editor, pacing);
  await input.focus();
  const before = await selectAllAndRead();
  if (!replaces) await goToEnd();
  step.isCommitted = true;
  if (text) await input.evaluate(sendClipboardEvent, ["paste", text]);
  else if (replaces) await keyboard.press("Delete");
  // With nothing to select, Monaco copies its one empty line.
  const isAsMeant = (held: string): boolean =>
    replaces
      ? held === text || (!text && held === "\n")
      : held === before + text || (before === "\n" && held === text);
  let held: string;
  let waited = 0;
  do {
    await step.pause(POLL_MS);
    held = await selectAllAndRead();
  } while (!isAsMeant(held) && (waited += POLL_MS) < PASTE_MS);
  await goToEnd();
  if (isAsMeant(held)) return approach;
  if (held === before) {
    throw new ToolError(
      "failed",
      `The editor at ${step.selector} did not take the text. It may be read-only.`,
    );
  }
  const size = counted(held.split("\n").length, "line");
  step.ctx.warn(`The editor at ${step.selector} changed the text as it took it, and now holds ${size}.`);
  return approach;
}

/** Runs in the page. The event carries its own data, so the person's clipboard is left alone. */
function sendClipboardEvent(input: HTMLElement, [type, text]: string[]): string {
  const clipboardData = new DataTransfer();
  if (text) clipboardData.setData("text/plain", text);
  input.dispatchEvent(new ClipboardEvent(type, { clipboardData, bubbles: true, cancelable: true }));
  // CodeMirror 5 leaves the copying to the browser, from a field that holds the selection.
  return input.closest(".CodeMirror")
    ? (input as HTMLTextAreaElement).value
    : clipboardData.getData("text/plain");
}
