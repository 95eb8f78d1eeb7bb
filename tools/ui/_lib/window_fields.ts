import * as z from "zod";
import { rare } from "../../fields.ts";

const raising = rare(
  z.boolean().default(true).describe(
    "The window is raised once, unless topmost, bring_to_front and focus_force are all off",
  ),
);

/** A browser window can be raised but not pinned, so these three mean one thing. */
export const RAISE_FIELDS = { topmost: raising, bring_to_front: raising, focus_force: raising };

export function wantsRaising(args: Record<keyof typeof RAISE_FIELDS, boolean>): boolean {
  return args.topmost || args.bring_to_front || args.focus_force;
}
