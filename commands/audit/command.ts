import { ToolError } from "#base/errors.ts";
import { below } from "#base/files/location.ts";
import { loadSettings } from "../../policy/settings.ts";
import type { Command } from "../cli/command.ts";
import { print, printError } from "../cli/output.ts";
import { type AuditEntry, readEntries } from "./log_file.ts";

const DEFAULT_LIMIT = "50";
const OUTCOMES = ["ok", "failed", "refused"];

function describe({ time, entrance, tool, workspace, target, outcome, detail, reason }: AuditEntry): string {
  const targets = target.map((each) => below(each, workspace) ?? each).join(", ");
  const parts = [`  ${time.replace(/\.\d+/, "")} ${entrance} ${outcome.padEnd(7)} ${tool}`, targets];
  return [...parts, detail && `[${detail}]`, reason && `reason: ${reason}`].filter(Boolean).join("  ");
}

/** An agent wrote these strings, and must not be able to forge a line or steer the terminal with them. */
function printable(line: string): string {
  return line.replace(/\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`);
}

const command: Command = {
  summary: "Show the log of calls that wrote, ran or interacted, refusals included.",
  details: "Oldest first, under each call's workspace. Times are UTC.",
  flags: [
    {
      key: "limit",
      name: "limit",
      placeholder: "N",
      description: `How many of the latest calls to show; 0 for all (default: ${DEFAULT_LIMIT})`,
    },
    { key: "outcome", name: "outcome", placeholder: "KIND", choices: OUTCOMES, description: "Only these" },
    { key: "here", name: "here", description: "Only this workspace's calls" },
  ],
  examples: ["codextools audit", "codextools audit --here --outcome refused --limit 0 --json"],
  run({ limit = DEFAULT_LIMIT, outcome, here }, origin) {
    if (!/^\d+$/.test(limit as string)) {
      throw new ToolError("invalid_arguments", `--limit must be a whole number, not "${limit}".`);
    }
    if (outcome !== undefined && !OUTCOMES.includes(outcome as string)) {
      throw new ToolError(
        "invalid_arguments",
        `--outcome must be one of ${OUTCOMES.join(", ")}, not "${outcome}".`,
      );
    }
    const { stateDir, workspace, format } = loadSettings(origin);
    const found = readEntries(stateDir).filter((entry) =>
      (!outcome || entry.outcome === outcome) && (!here || entry.workspace === workspace)
    );
    const entries = found.slice(-Number(limit));
    if (format === "json") print(JSON.stringify({ total: found.length, entries }, null, 2));
    else {
      const lines = entries.flatMap((entry, at) =>
        entry.workspace === entries[at - 1]?.workspace
          ? [describe(entry)]
          : [entry.workspace, describe(entry)]
      );
      print(lines.map(printable).join("\n") || "No calls are recorded.");
      if (entries.length < found.length) {
        printError(`The last ${entries.length} of ${found.length}; --limit 0 shows all.`);
      }
    }
    return Promise.resolve(0);
  },
};

export default command;
