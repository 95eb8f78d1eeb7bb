import type { Environment } from "#base/files/places.ts";
import { counted, formatBytes } from "#base/text/strings.ts";
import type { Settings } from "../../policy/settings.ts";
import { historiesOnDisk } from "../../tools/_engines/history/storage/mod.ts";
import { logFolder } from "../../tools/_engines/process/mod.ts";
import { buildsFolder, unpackedBuilds } from "./builds.ts";
import { auditUse, logsUse, savedLogins } from "./kept_files.ts";
import type { Outcome } from "./outcome.ts";

const row = (bytes: number, text: string): string => `${formatBytes(bytes).padStart(11)}  ${text}`;
const section = (heading: string, rows: string[]): string[] => rows.length > 0 ? [heading, ...rows, ""] : [];

export function show(settings: Settings, env: Environment): Outcome {
  const workspaces = historiesOnDisk(settings).map(({ project, bytes, records, newest, isFolderGone }) => ({
    folder: project.folder,
    bytes,
    changes: records,
    last_change: newest ? new Date(newest).toISOString() : null,
    gone: isFolderGone,
  }));
  const logs = { folder: logFolder(settings), ...logsUse(settings) };
  const audit = auditUse(settings);
  const builds = unpackedBuilds(env).map(({ name, bytes, isRunning }) => ({
    name,
    bytes,
    running: isRunning,
  }));
  const logins = savedLogins(settings);
  const total = [...workspaces, logs, audit, ...builds].reduce((sum, { bytes }) => sum + bytes, 0);
  const lines = [
    ...section(
      `History, in ${settings.stateDir}:`,
      workspaces.map(({ folder, bytes, changes, last_change, gone }) => {
        const facts = [counted(changes, "change"), last_change && `last ${last_change.slice(0, 10)}`];
        if (gone) facts.push("the folder is gone or moved");
        return row(bytes, `${folder || "an unknown folder"} (${facts.filter(Boolean).join(", ")})`);
      }),
    ),
    ...section("Logs:", [
      row(logs.bytes, `${counted(logs.files, "command log")} in ${logs.folder}`),
      row(audit.bytes, "the audit log"),
    ]),
    ...section(
      `Unpacked builds, in ${buildsFolder(env)}:`,
      builds.map(({ name, bytes, running }) => row(bytes, running ? `${name} (running)` : name)),
    ),
    ...section(
      "Saved browser logins:",
      logins.map(({ name, saved_at, sites }) =>
        `  ${name}: ${saved_at ? `${sites.join(", ")} (saved ${saved_at.slice(0, 10)})` : "damaged"}`
      ),
    ),
    `${formatBytes(total)} in all. "codextools storage --help" says how to free it.`,
  ];
  return {
    result: { state_dir: settings.stateDir, total_bytes: total, workspaces, logs, audit, builds, logins },
    lines,
  };
}
