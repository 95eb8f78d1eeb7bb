import { join } from "node:path";
import { PACKAGE_ROOT } from "#base/system/installation.ts";
import { bundle } from "../bundle.ts";
import { thirdPartyLicences } from "./licences.ts";

/** Writes what every released form holds: the bundle, the OCR data, and the licences of the code in them. */
export async function prepare(folder: string): Promise<void> {
  const licences = thirdPartyLicences(await bundle(folder));
  await Deno.writeTextFile(join(folder, "THIRD-PARTY-LICENSES.txt"), licences);
}

if (import.meta.main) await prepare(join(PACKAGE_ROOT, "dist"));
