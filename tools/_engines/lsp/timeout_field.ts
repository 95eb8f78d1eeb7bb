import * as z from "zod";
import { rare } from "../../fields.ts";

export const DEFAULT_SERVER_TIMEOUT_SECONDS = 120;
export const MAX_SERVER_TIMEOUT_SECONDS = 3600;

export const serverTimeoutField = rare(
  z.number().positive().max(MAX_SERVER_TIMEOUT_SECONDS).default(DEFAULT_SERVER_TIMEOUT_SECONDS).describe(
    "How long a language server may take",
  ),
);
