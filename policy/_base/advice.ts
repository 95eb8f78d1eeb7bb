// What to do after an error, as data. The code that fails does not know whether a model or a shell will read it,
// so it names tools and arguments, and each entrance spells them in its own way.
import { asFlags, dashed } from "./text/flags.ts";

/** A tool to call, arguments to pass, or both. */
export interface Suggestion {
  tool?: string;
  args?: Record<string, unknown>;
}

/** Plain JSON, so that it can cross to another process. */
export type Advice = string | (string | Suggestion)[];

/**
 * Builds advice from a template, in which other advice may stand:
 *
 *     advice`Pass ${{ args: { recursive: true } }}, or look first with ${{ tool: "fs_list" }}.`
 */
export function advice(
  texts: TemplateStringsArray,
  ...values: (Advice | Suggestion | number | undefined)[]
): Advice {
  return texts.flatMap((text, at) => {
    const value = values[at] ?? [];
    return [text, typeof value === "number" ? String(value) : value].flat();
  });
}

/** The advice as a sentence: with subcommands and flags on the CLI, and with tool names and JSON over MCP. */
export function spellAdvice(advice: Advice | undefined, entrance: "cli" | "mcp"): string {
  const spell = ({ tool, args }: Suggestion): unknown[] =>
    entrance === "cli"
      ? [tool && `codextools ${dashed(tool)}`, args && asFlags(args)]
      : [tool, args && JSON.stringify(args)];
  return [advice ?? []].flat()
    .map((part) => typeof part === "string" ? part : spell(part).filter(Boolean).join(" ")).join("").trim();
}
