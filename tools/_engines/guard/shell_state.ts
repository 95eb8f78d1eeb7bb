// The commands that change the shell itself: its folder and its variables.
import type { Step } from "../../../policy/commands/steps.ts";
import { isFolder } from "./disk.ts";
import { expandPattern, pathOf, type Shell, UNKNOWN, variableKey } from "./expand.ts";

export function copyOf(shell: Shell): Shell {
  return { ...shell, variables: new Map(shell.variables), earlier: [...shell.earlier] };
}

export function setVariable(shell: Shell, name: string, value: string): void {
  // PowerShell's $HOME is read-only, so after `$home = "x"` it still names the home folder.
  if (shell.dialect === "powershell" && /^home$/i.test(name)) return;
  shell.variables.set(variableKey(name, shell.dialect), value);
}

/** Applies the step to the shell, and says whether that is all that it does. */
export function changeShell([program = "", ...args]: string[], step: Step, shell: Shell): boolean {
  const name = shell.dialect === "posix" ? program : program.toLowerCase();
  if (/^(cd|chdir|pushd|set-location|sl|push-location)$/.test(name)) enterFolder(args, step, shell);
  else if (/^(popd|pop-location)$/.test(name)) shell.cwd = shell.earlier.pop() ?? UNKNOWN;
  else if (/^(export|local|declare|typeset|readonly|set)$/.test(name)) {
    for (const [, key, value] of args.flatMap((word) => [...word.matchAll(/^(\w+)=(.*)/gs)])) {
      setVariable(shell, key, value);
    }
    // With `set -u` the shell stops at a variable that is not set.
    if (name === "set" && args.some((word) => /^(-[a-z]*u|nounset)/.test(word))) shell.unset = UNKNOWN;
  } else if (/^(mkdir|md)$/.test(name)) {
    const made = args.flatMap((word) => pathOf(word, shell) ?? []).filter((folder) => !isFolder(folder));
    for (const folder of made) shell.listings.set(folder, []);
  } else if (name === "unset") {
    for (const key of args) shell.variables.delete(variableKey(key, shell.dialect));
  } else if (/^(read|mapfile|getopts|for)$/.test(name)) {
    for (const key of name === "for" ? args.slice(0, 1) : args) setVariable(shell, key, UNKNOWN);
  } else {
    if (/^(source|\.|eval)$/.test(name)) shell.unset = UNKNOWN;
    // A script that tests a variable, or loops over it in PowerShell, does not use it while it is empty.
    const isTest = /^(\[\[?|test|case|test-path)$/.test(name);
    const tested = isTest ? step.words : shell.dialect === "powershell" ? step.words.slice(0, 1) : [];
    for (const piece of tested.flat()) {
      if (piece.kind === "variable" && !shell.variables.get(variableKey(piece.name, shell.dialect))) {
        setVariable(shell, piece.name, UNKNOWN);
      }
    }
    return false;
  }
  return true;
}

function enterFolder(args: string[], { link }: Step, shell: Shell): void {
  const operands = args.filter((word) => !/^(-[-a-z]+|\/d)$/i.test(word));
  if (operands.length === 0 && shell.dialect === "cmd") return;
  const [given = shell.variables.get("HOME") ?? shell.home] = shell.dialect === "posix"
    ? operands
    : operands.length > 0
    ? expandPattern(operands.join(" "), shell)
    : [];
  const folder = given === "-" ? shell.earlier.at(-1) : pathOf(given || ".", shell);
  shell.earlier.push(shell.cwd);
  // After a `cd` that fails, the next command runs where the shell already was, unless it depends on the `cd`.
  if (!folder || isFolder(folder) || shell.listings.has(folder) || link === "&&" || link === "||") {
    shell.cwd = folder ?? UNKNOWN;
  }
}
