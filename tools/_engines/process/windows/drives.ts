import { join } from "node:path";
import { below } from "#base/files/location.ts";
import { kernel32, wide } from "#base/system/win32.ts";

const DRIVE_REMOTE = 4;

/** Each network drive, such as `Z:\`, with the share that it stands for. Looking at one can take a while. */
function* mappedDrives(): Generator<[drive: string, share: string]> {
  for (const letter of "ZYXWVUTSRQPONMLKJIHGFEDCBA") {
    const drive = `${letter}:\\`;
    try {
      if (kernel32().GetDriveTypeW(wide(drive)) === DRIVE_REMOTE) yield [drive, Deno.realPathSync(drive)];
    } catch {
      // Its server is out of reach.
    }
  }
}

/** A real path on a mapped drive begins with `\\server`, where cmd.exe cannot work. This puts the letter back. */
export function onMappedDrive(folder: string, drives: Iterable<[string, string]> = mappedDrives()): string {
  if (!folder.startsWith("\\\\")) return folder;
  for (const [drive, share] of drives) {
    const rest = below(folder, share);
    if (rest) return join(drive, rest);
  }
  return folder;
}
