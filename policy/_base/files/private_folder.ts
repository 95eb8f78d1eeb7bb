import { ToolError } from "../errors.ts";
import { IS_WINDOWS, USER_ID } from "../system/platform.ts";

/** Makes a folder that only we can enter. In a shared temp folder, someone else may have taken its name first. */
export function makePrivateFolder(folder: string): void {
  Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (IS_WINDOWS) return;
  const { isDirectory, uid, mode } = Deno.lstatSync(folder);
  if (!isDirectory || uid !== USER_ID) {
    const cause = `${folder} is a link, or belongs to another user.`;
    throw new ToolError("conflict", cause, "Remove it, or set TMPDIR to another folder.");
  }
  if (mode! & 0o077) Deno.chmodSync(folder, 0o700);
}
