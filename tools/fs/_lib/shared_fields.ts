import * as z from "zod";
import { slashed } from "#base/files/location.ts";
import { rare } from "../../fields.ts";

export const encodingField = z.string().default("utf-8");

/** For tools whose changes are small enough that nobody needs to hear of it beforehand. */
export const permanentField = rare(z.boolean().default(false).describe("Keep no record for undo"));

export const expectedCountField = z.number().int().min(0).optional().describe(
  "Fail unless it matches this often",
);

export const countField = z.number().int().min(0).default(0).describe("Replace only the first N; 0: all");

/** Whether a path, as the caller wrote it, names a folder. Once it is made absolute that is lost. */
export function endsInSlash(path: string): boolean {
  return slashed(path).endsWith("/");
}
