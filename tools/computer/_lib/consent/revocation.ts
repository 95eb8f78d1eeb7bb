// A mark in the state folder through which one command revokes consent in all of a user's processes.
import { isMissing } from "#base/errors.ts";
import { sharedFile } from "./interlock.ts";

/** Changes with every general revocation. */
export function revocationMark(stateDir: string): number {
  try {
    return Deno.statSync(sharedFile(stateDir, "revocations")).size;
  } catch (error) {
    if (isMissing(error)) return 0;
    throw error;
  }
}

/** The mark is the file's length, because an append cannot be seen half done. */
export function revokeEverywhere(stateDir: string): void {
  Deno.writeTextFileSync(sharedFile(stateDir, "revocations"), ".", { append: true });
}
