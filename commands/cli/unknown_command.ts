import { ToolError } from "#base/errors.ts";
import { nearestName } from "#base/text/suggest.ts";
import { toolCommandNames, visibleBuiltins } from "./find_command.ts";

/** What to type, and the words that people bring for it from other programs. */
const OTHER_WORDS: Record<string, string[]> = {
  "install CLIENT --uninstall": ["uninstall", "unregister", "remove"],
  "install": ["setup", "init", "add", "register"],
  "log": ["history", "status", "changes"],
  "diff": ["show"],
  "undo": ["revert", "restore", "rollback", "reset", "redo"],
  "storage": ["clean", "prune", "gc", "purge", "forget"],
  "mcp": ["serve", "server"],
  "help settings": ["config", "configure", "options"],
  "--version": ["version"],
  "fs-search": ["grep", "rg", "find"],
  "fs-read": ["cat", "view", "open"],
  "fs-replace": ["sed"],
  "fs-list": ["ls", "dir", "tree"],
  "fs-delete": ["rm", "del"],
  "fs-move": ["mv"],
  "fs-copy-file": ["cp"],
  "proc-run": ["exec"],
  "proc-list": ["ps"],
};

const MOST_SUGGESTED = 3;

/** The error for a word that is no command. It leads to what was meant, and never to a hidden command. */
export async function unknownCommand(typed: string): Promise<ToolError> {
  const known = [...(await visibleBuiltins()).map(([name]) => name), ...toolCommandNames()];
  const meant = likelyMeant(typed.toLowerCase().replaceAll("_", "-"), known);
  const question = meant.length > 0 ? `Did you mean ${meant.join(" or ")}? ` : "";
  const next = `${question}"codextools --help" lists the commands.`;
  return new ToolError("invalid_arguments", `Unknown command "${typed}".`, next);
}

function likelyMeant(word: string, known: string[]): string[] {
  if (known.includes(word)) return [word];
  const translated = Object.keys(OTHER_WORDS).find((command) => OTHER_WORDS[command].includes(word));
  if (translated) return [translated];
  const lackingTheirGroup = known.filter((name) => name.endsWith(`-${word}`));
  if (lackingTheirGroup.length > 0) return lackingTheirGroup.slice(0, MOST_SUGGESTED);
  const near = nearestName(word, [
    ...known,
    ...Object.values(OTHER_WORDS).flat().filter(({ length }) => length > 4),
  ]);
  return near ? likelyMeant(near, known) : [];
}
