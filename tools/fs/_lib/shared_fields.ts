import * as z from "zod";
import { slashed } from "#base/files/location.ts";
import { rare, withRole } from "../../fields.ts";

/** It has no default, as the `encodings` setting decides where a call names none. */
export const encodingField = z.string().optional();

export const forceField = rare(z.boolean().default(false).describe("Write what was refused as doubtful"));

/** For tools whose changes are small enough that nobody needs to hear of it beforehand. */
export const permanentField = rare(
  withRole("permanent", z.boolean().default(false).describe("Keep no record for undo")),
);

export const expectedCountField = z.number().int().min(0).optional().describe(
  "Fail unless it matches this often",
);

export const countField = z.number().int().min(0).describe("Replace only the first N; 0: all");

/** Whether a path, as the caller wrote it, names a folder. Once it is made absolute that is lost. */
export function endsInSlash(path: string): boolean {
  return slashed(path).endsWith("/");
}
