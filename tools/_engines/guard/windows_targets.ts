// What the commands of cmd and PowerShell delete or overwrite.
import { basename, dirname } from "node:path";
import { isFolder } from "./disk.ts";
import { expandPattern, pathOf, type Shell } from "./expand.ts";
import {
  deletions,
  has,
  nameMatcher,
  overwrites,
  replacements,
  selection,
  type Target,
  targetAt,
  type TargetFinder,
} from "./targets.ts";

/** From several names with spaces between them. */
function byEachName(table: Record<string, TargetFinder>): Map<string, TargetFinder> {
  return new Map(
    Object.entries(table).flatMap(([names, find]) => names.split(" ").map((name) => [name, find])),
  );
}

const expanded = (names: string[], shell: Shell): string[] =>
  names.flatMap((name) => expandPattern(name, shell));

function copied(sources: string[], to: string | undefined, shell: Shell): Target[] {
  return to && sources.length > 0 ? replacements(expanded(sources, shell), to, shell) : [];
}

function moved(sources: string[], to: string | undefined, shell: Shell): Target[] {
  const gone = expanded(sources, shell).flatMap((name) => targetAt(name, "move", shell));
  return [...copied(sources, to, shell), ...gone];
}

const withoutSwitches = (args: string[]): string[] =>
  args.filter((word) => !/^(\/-?[a-z]{1,5}(:\S*)?)+$/i.test(word));
const lastAsDestination = (act: typeof copied): TargetFinder => (args, shell) =>
  act(withoutSwitches(args).slice(0, -1), withoutSwitches(args).at(-1), shell);

/** Programs, which any shell can start. */
export const WINDOWS_PROGRAMS = byEachName({
  xcopy: lastAsDestination(copied),
  robocopy(args, shell) {
    const [from, to] = withoutSwitches(args);
    if (!to || has(args, /^\/l$/i)) return [];
    return has(args, /^\/(mir|purge)$/i) ? deletions([to], true, shell) : copied([`${from}/.`], to, shell);
  },
});

export const CMD_DESTROYERS = byEachName({
  "rd rmdir": (args, shell) => has(args, /^(\/q)?\/s/i) ? deletions(withoutSwitches(args), true, shell) : [],
  "del erase": (args, shell) =>
    withoutSwitches(args).flatMap((argument) => {
      const path = pathOf(argument, shell);
      if (!path) return [];
      // Given a folder, it deletes the files in it.
      const [folder, glob] = isFolder(path)
        ? [path, "*"]
        : [dirname(path), basename(path).replace("*.*", "*")];
      if (!has(args, /^(\/\w)*\/s/i)) {
        return deletions(expandPattern(`${folder}/${glob}`, shell), false, shell);
      }
      const matches = nameMatcher([glob]);
      return selection(folder, (each, { isDirectory }) => !isDirectory && matches(each), shell);
    }),
  copy: lastAsDestination(copied),
  move: lastAsDestination(moved),
});

const VALUED = ["path", "literalpath", "filepath", "destination", "filter", "include", "exclude", "value"]
  .concat("encoding", "erroraction", "ea", "itemtype", "depth", "inputobject", "width", "name");
const SWITCHES = ["recurse", "force", "whatif", "append", "file", "directory", "noclobber"];

/** A cmdlet's arguments by parameter, whose names may be shortened. Those without a name are under "". */
function parametersOf(args: string[]): Map<string, string[]> {
  const parameters = new Map<string, string[]>([["", []]]);
  let current = "";
  for (const word of args) {
    const given = word.match(/^-([a-z]+)(:|$)/i)?.[1].toLowerCase();
    if (given) {
      const name = [...SWITCHES, ...VALUED].find((each) => each.startsWith(given)) ?? given;
      parameters.set(name, []);
      current = VALUED.includes(name) ? name : "";
    } else parameters.get(current)!.push(word);
  }
  return parameters;
}

interface Call {
  given: Map<string, string[]>;
  /** Those named by a parameter, or else the arguments without one. */
  paths: string[];
}

const cmdlet = (find: (call: Call, shell: Shell) => Target[]): TargetFinder => (args, shell) => {
  const given = parametersOf(args);
  const paths = given.get("path") ?? given.get("literalpath") ?? given.get("filepath") ?? given.get("")!;
  return given.has("whatif") ? [] : find({ given, paths }, shell);
};

const toDestination = (act: typeof copied): TargetFinder =>
  cmdlet(({ given, paths }, shell) => {
    const to = given.get("destination")?.[0] ?? given.get("")!.pop() ?? paths.pop();
    return act(paths, to, shell);
  });

/** What `Get-ChildItem` lists, for a `Remove-Item` that it is piped to. */
export const listedBy: TargetFinder = cmdlet(({ given, paths }, shell) => {
  const [first = ".", ...filters] = paths.map((path) => path.replaceAll("\\", "/"));
  const isPattern = /[*?]/.test(basename(first));
  const globs = [...filters, ...given.get("filter") ?? [], ...given.get("include") ?? []];
  const matches = nameMatcher(isPattern && globs.length === 0 ? [basename(first)] : globs);
  const test: Parameters<typeof selection>[1] = (path, { isDirectory }) =>
    !given.has(isDirectory ? "file" : "directory") && matches(path);
  return expanded([isPattern ? dirname(first) : first], shell)
    .flatMap((folder) => selection(folder, test, shell, given.has("recurse") ? Infinity : 1));
});

export const REMOVE_ITEM = "remove-item ri rm del erase rd rmdir";

export const POWERSHELL_DESTROYERS = byEachName({
  [REMOVE_ITEM]: (args, shell) =>
    cmdlet(({ given, paths }) => {
      if (given.has("include") || given.has("filter")) return listedBy(args, shell);
      const names = given.has("literalpath") ? paths : expanded(paths, shell);
      return deletions(names, given.has("recurse"), shell);
    })(args, shell),
  "copy-item cpi cp copy": toDestination(copied),
  "move-item mi mv move": toDestination(moved),
  "set-content clear-content clc out-file tee-object tee": cmdlet(({ given, paths }, shell) =>
    given.has("append") || given.has("noclobber") ? [] : overwrites(expanded(paths.slice(0, 1), shell), shell)
  ),
  "new-item ni": cmdlet(({ given, paths }, shell) => given.has("force") ? overwrites(paths, shell) : []),
});
