import * as z from "zod";
import { rare, withRole } from "../../fields.ts";
import { regionSchema } from "../../_engines/ocr/mod.ts";

export const sessionId: z.ZodString = withRole("id", z.string()).min(1);

export const consentFields = {
  task: z.string().default("").describe("Shown when consent is asked"),
  force_reconfirm: rare(
    z.boolean().default(false).describe("Ask the person again even if they have consented"),
  ),
};

export const fullPage = z.boolean().default(true).describe("Browser: false for the viewport only");

const safetyCheck = z.looseObject({
  id: z.string(),
  code: z.string().optional(),
  message: z.string().optional(),
});

export type SafetyCheck = z.output<typeof safetyCheck>;

export const safetyChecks = rare(
  z.array(safetyCheck).optional().describe(
    "Warnings from a computer-use model. A person must accept each new one",
  ),
);

export const ocrFields = {
  region: regionSchema.optional(),
  min_confidence: rare(
    z.number().min(0).max(1).default(0).describe("Leave out text read with a lower score"),
  ),
  upscale_factor: rare(z.number().int().min(1).max(4).default(2).describe("3 and 4 help with tiny text")),
};

export const includeScreenshot = rare(
  z.boolean().default(false).describe("Also return the picture that was read"),
);

export const matchFields = {
  match_mode: z.enum(["contains", "exact", "starts_with"]).default("contains"),
  occurrence: z.number().int().min(1).max(1000).optional(),
  case_sensitive: rare(z.boolean().default(false)),
  normalize_whitespace: rare(z.boolean().default(true).describe("Ignore spaces when comparing")),
  max_results: rare(
    z.number().int().min(1).max(200).optional().describe(
      "Matches to list; 10, or occurrence if that is more",
    ),
  ),
};

export const monitorField = rare(
  z.number().int().min(1).default(1).describe("The desktop's monitor: 1 is the primary, then from the left"),
);
