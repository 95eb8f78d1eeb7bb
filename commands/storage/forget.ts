import { lstat } from "#base/files/entries.ts";
import { counted } from "#base/text/strings.ts";
import type { Settings } from "../../policy/settings.ts";
import { forget } from "../../tools/_engines/history/storage/mod.ts";
import { logsUse, removeLogs } from "./kept_files.ts";
import type { Outcome } from "./outcome.ts";

const MAX_NAMED = 10;

function some(paths: string[]): string {
  const more = paths.length > MAX_NAMED ? ` and ${paths.length - MAX_NAMED} more` : "";
  return paths.slice(0, MAX_NAMED).join(", ") + more;
}

/** It exits with 1 if no copy was found, as a mistyped path must not pass for a purge. */
export async function forgetPath(path: string, withLogs: boolean, settings: Settings): Promise<Outcome> {
  const { names, copies, gitObjects, projects, sameContent, problems } = await forget(settings, path);
  const removedLogs = withLogs ? removeLogs(settings).files : 0;
  const logs = logsUse(settings).files;
  const onDisk = [...names, ...sameContent].filter((name) => lstat(name));
  const notReached = [
    onDisk.length > 0 &&
    `What is still on the disk: ${
      some(onDisk)
    }. The next snapshot stores it again unless you delete or deny it.`,
    "The git repository itself. Snapshots keep its objects, so purge the file there first, and then forget it here.",
    "Versions that only git had, and text that was pasted into another file or typed in a command or a prompt.",
    logs > 0 && `${counted(logs, "command log")}, where it may have been printed. --logs removes them.`,
    ...problems,
  ].filter((line) => line !== false);
  const isFound = copies + gitObjects > 0;
  const lines = [
    isFound
      ? `Purged ${counted(copies, "stored copy", "stored copies")} of ${names[0]} from the history of ${
        some(projects)
      }.`
      : `No history has a copy of ${names[0]}.`,
    names.length > 1 && `That includes its other names: ${some(names.slice(1))}.`,
    sameContent.length > 0 &&
    `The same content was also stored as ${some(sameContent)}. Other versions of those are kept.`,
    gitObjects > 0 &&
    `Dropped ${counted(gitObjects, "git object or pack", "git objects or packs")} that held it. ` +
      "An undo cannot bring back the commits that need them.",
    withLogs && `Removed ${counted(removedLogs, "command log")}.`,
    "Not reached:",
    ...notReached.map((line) => `- ${line}`),
  ];
  return {
    result: {
      path: names[0],
      other_names: names.slice(1),
      copies,
      git_objects: gitObjects,
      workspaces: projects,
      same_content: sameContent,
      logs: removedLogs,
      still_on_disk: onDisk,
      not_reached: notReached,
    },
    lines: lines.filter((line) => line !== false),
    code: isFound ? 0 : 1,
  };
}
