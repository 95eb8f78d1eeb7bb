import type * as z from "zod";
import { ToolError } from "#base/errors.ts";
import { shorten } from "#base/text/strings.ts";
import type { Tool, View } from "../../tools/tool.ts";
import { coerce } from "./coerce.ts";

const MAX_PROBLEMS = 5;

/** The tool's arguments with defaults filled in, or one error that lists what is wrong. */
export function validate(tool: Tool, given: unknown, view: View): Record<string, unknown> {
  // Compiling a parser costs more than it saves for objects this small.
  const options = { jitless: true, reportInput: true };
  const parsed = tool.input.safeParse(coerce(tool.input, given ?? {}, view.entrance), options);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.slice(0, MAX_PROBLEMS).map(describe).join(" ");
  throw new ToolError(
    "invalid_arguments",
    problems,
    `Example: ${view.tool(tool.name)} ${view.args(tool.examples[0])}`,
  );
}

function describe(issue: z.core.$ZodIssue): string {
  const place = issue.path.map((key) => typeof key === "number" ? `[${key}]` : `.${String(key)}`).join("")
    .slice(1);
  if (issue.code === "custom") return place ? `${place}: ${issue.message}` : issue.message;
  if (issue.input === undefined) return `${place} is required.`;
  return `${place || "The arguments"} ${demand(issue)}, not ${shorten(JSON.stringify(issue.input), 60)}.`;
}

function demand(issue: z.core.$ZodIssue): string {
  const unit = (origin: string): string => ({ array: " items", string: " characters" })[origin] ?? "";
  switch (issue.code) {
    case "invalid_type":
      return `must be of type ${issue.expected === "int" ? "integer" : issue.expected}`;
    case "too_small":
      if (issue.minimum === 1 && unit(issue.origin)) return "must hold something";
      return `must be ${issue.inclusive ? "at least" : "above"} ${issue.minimum}${unit(issue.origin)}`;
    case "too_big":
      return `must be ${issue.inclusive ? "at most" : "below"} ${issue.maximum}${unit(issue.origin)}`;
    case "invalid_value":
      return `must be one of ${issue.values.map((value) => JSON.stringify(value)).join(", ")}`;
    default:
      return "must have the documented form";
  }
}
