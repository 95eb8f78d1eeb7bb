import type { Advice } from "./advice.ts";

/** Stable names for the kinds of failure. Scripts may match on them. */
export type ErrorCode =
  | "invalid_arguments"
  | "invalid_settings"
  | "refused"
  | "not_found"
  | "no_match"
  | "conflict"
  | "encoding"
  | "unsupported"
  | "too_large"
  | "timeout"
  | "cancelled"
  | "unavailable"
  | "failed";

/** The one failure type: a code, the cause as a sentence, and what to do next. */
export class ToolError extends Error {
  override name = "ToolError";

  constructor(readonly code: ErrorCode, cause: string, readonly next?: Advice) {
    super(cause);
  }
}

const SYSTEM_ERRORS: Record<string, [ErrorCode, string]> = {
  ENOENT: ["not_found", "Check the path."],
  ENOTDIR: ["not_found", "A part of the path is a file, not a folder."],
  EISDIR: ["unsupported", "Name a file, not a folder."],
  EACCES: ["failed", "Check the permissions of the file and its folder."],
  EPERM: ["failed", "Check the permissions of the file and its folder."],
  EBUSY: ["conflict", "It is in use by another program. Close it there, and try again."],
  EROFS: ["failed", "The file system is read-only; choose another place."],
  ENOSPC: ["failed", "Free some disk space and try again."],
  ELOOP: ["failed", "Repair the loop of symbolic links."],
};

/** The errno name of a system error, such as `ENOENT`. */
export function systemCode(error: unknown): string | undefined {
  return (error as { code?: string } | undefined)?.code;
}

/** Whether an error says that there is nothing at a path. */
export function isMissing(error: unknown): boolean {
  return error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory;
}

/** Turns anything thrown into the one failure type. */
export function toToolError(error: unknown): ToolError {
  if (error instanceof ToolError) return error;
  if (error instanceof Error && error.name === "AbortError") {
    return new ToolError("cancelled", "The call was cancelled.");
  }
  if (error instanceof RangeError && error.message === "Invalid string length") {
    return new ToolError("too_large", "The resulting text would be over 500 million characters long.");
  }
  const [code, next] = SYSTEM_ERRORS[systemCode(error) ?? ""] ?? ["failed"];
  const unexpected = new ToolError(code, error instanceof Error ? error.message : String(error), next);
  unexpected.cause = error;
  return unexpected;
}

/** 2 for usage, 3 for a policy refusal, 1 for everything else. */
export function exitCodeFor(error: ToolError): number {
  if (error.code === "refused") return 3;
  return error.code === "invalid_arguments" || error.code === "invalid_settings" ? 2 : 1;
}
