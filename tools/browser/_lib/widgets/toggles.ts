// Sets checkboxes, switches and radio buttons, alone or as a group. Each is clicked once, and only if it differs.
import { advice } from "#base/advice.ts";
import { ToolError } from "#base/errors.ts";
import type { Pacing } from "../fields.ts";
import type { Handle } from "../page/dom.ts";
import { ask, find, type Kit } from "../page/kit.ts";
import { eventually, requireUsable } from "../page/obstacles.ts";
import { clickControl } from "../page/pointer.ts";
import type { PageStep } from "../page/step.ts";
import { named, noSuchOption, OPTIONS_MS } from "./option_list.ts";

/** A switch may ask its server, or a timer, before it moves. To give up earlier would invite a second click. */
const CHANGE_MS = 2000;

export interface Member {
  label: string;
  value: string | null;
  isOn: boolean;
  isRadio: boolean;
}

/** True or false for the words that mean so, and else undefined. */
export function asBoolean(value: string | boolean): boolean | undefined {
  const word = String(value).toLowerCase();
  return /^(true|on|1)$/.test(word) ? true : /^(false|off|0)$/.test(word) ? false : undefined;
}

export async function setToggle(
  step: PageStep,
  toggle: Handle,
  wanted: boolean,
  pacing: Pacing,
): Promise<void> {
  const read = (): Promise<{ isOn: boolean; isRadio: boolean; isGone: boolean }> =>
    ask(step, toggle, (kit, node) => ({
      isOn: kit.isOn(node),
      isRadio: node.matches("[type=radio], [role=radio]"),
      isGone: !node.isConnected,
    }));
  const { isOn, isRadio } = await read();
  if (isOn === wanted) return;
  if (isRadio && !wanted) {
    throw new ToolError("failed", `${step.selector} is a radio button.`, "Clear it by choosing another.");
  }
  await requireUsable(step, toggle);
  await clickControl(step, toggle, pacing);
  // The click may also remove the control, or leave the page.
  const isDone = (): Promise<boolean> => read().then((now) => now.isGone || now.isOn === wanted, () => true);
  if (await eventually(step, CHANGE_MS, isDone)) return;
  throw new ToolError("failed", `${step.selector} was clicked, but is still ${wanted ? "un" : ""}checked.`);
}

/** Runs in the page. The node is a group or one of its members. Gives the members, or the element of one. */
export function membersOf(kit: Kit, node: HTMLElement, index?: number): Member[] | HTMLElement {
  const { name, form } = node as Partial<HTMLInputElement>;
  const isMember = node.matches(kit.TOGGLE);
  const group = isMember ? node.closest("[role=radiogroup], [role=group], fieldset") : node;
  const members = isMember && name
    ? [...kit.rootOf(node).querySelectorAll("input")].filter((each) =>
      each.name === name && each.form === form
    )
    : group
    ? kit.all(group, kit.TOGGLE).filter(({ ariaHidden }) => ariaHidden !== "true")
    : [node];
  if (index !== undefined) return members[index];
  return members.map((member) => ({
    label: kit.nameOf(member) || kit.words(member.innerText) || member.getAttribute("value") || "",
    value: member.getAttribute("value"),
    isOn: kit.isOn(member),
    isRadio: member.matches("[type=radio], [role=radio]"),
  }));
}

/** Runs in the page. Whether the group is two lists side by side, with buttons between them that move the rows. */
function isTransfer(kit: Kit, group: HTMLElement): boolean {
  return kit.all(group, ":has(button)").some((middle) => {
    const [left, right] = [middle.previousElementSibling, middle.nextElementSibling];
    const hasToggles = (node: Element): boolean => kit.all(node, kit.TOGGLE).length > 0;
    return left && right && hasToggles(left) && hasToggles(right) && !hasToggles(middle) &&
      left.getBoundingClientRect().right <= right.getBoundingClientRect().left;
  });
}

/** Leaves exactly these members of the group checked. */
export async function chooseInGroup(
  step: PageStep,
  group: Handle,
  wanted: string[],
  pacing: Pacing,
): Promise<void> {
  if (await ask(step, group, isTransfer)) {
    throw new ToolError(
      "unsupported",
      `${step.selector} is a transfer, where a checked row is not chosen until it is moved.`,
      advice`Check the rows of one list, then press the button between the lists with ${{
        tool: "browser_click",
      }}.`,
    );
  }
  let members: Member[] = [];
  const missing = (): string | undefined => wanted.find((name) => !named(members, name));
  const hasAll = async (): Promise<boolean> => {
    members = await ask(step, group, membersOf) as Member[];
    return missing() === undefined;
  };
  if (!await eventually(step, OPTIONS_MS, hasAll)) throw noSuchOption(step, missing()!, members);
  if (members[0]?.isRadio && wanted.length !== 1) {
    throw new ToolError("invalid_arguments", `${step.selector} takes exactly one option.`);
  }
  const chosen = wanted.map((name) => named(members, name));
  const { selector } = step;
  // Clearing comes first, as a group may limit how many are checked.
  const changes = members.filter((member) => member.isOn !== chosen.includes(member))
    .filter(({ isOn, isRadio }) => !(isOn && isRadio)).sort((a, b) => Number(b.isOn) - Number(a.isOn));
  for (const member of changes) {
    step.selector = `The option ${JSON.stringify(member.label)} of ${selector}`;
    const toggle = await find(step, group, membersOf as never, members.indexOf(member));
    await setToggle(step, toggle!, !member.isOn, pacing);
  }
  step.selector = selector;
}
