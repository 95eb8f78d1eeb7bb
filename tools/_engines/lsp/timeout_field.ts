import * as z from "zod";
import { rare } from "../../fields.ts";

export const MAX_SERVER_TIMEOUT_SECONDS = 3600;

export const serverTimeoutField = rare(
  z.number().positive().max(MAX_SERVER_TIMEOUT_SECONDS).default(120).describe(
    "How long a language server may take",
  ),
);
