import { programName, splitWords } from "./words.ts";

interface Wrapper {
  /** Its options that take the next word as their value. */
  valued?: string;
  /** Words of its own between the options and the command, such as a duration. */
  operands?: number;
}

const NPX: Wrapper = { valued: "-p --package -w --workspace" };
const UV: Wrapper = { valued: "-p --python --with --from --project --directory --extra --group --env-file" };

/** Programs that run the command in their arguments, by name or by name and subcommand. */
const WRAPPERS = new Map<string, Wrapper>(Object.entries({
  "env": { valued: "-u --unset -C --chdir -a --argv0 -P" },
  "cross-env": {},
  "sudo": { valued: "-u --user -g --group -C -D --chdir -h --host -p --prompt -R -r -T -t -U" },
  "doas": { valued: "-u -C" },
  "nice": { valued: "-n --adjustment" },
  "ionice": { valued: "-c --class -n --classdata" },
  "nohup": {},
  "setsid": {},
  "caffeinate": { valued: "-t -w" },
  "time": { valued: "-f --format -o --output" },
  "timeout": { valued: "-s --signal -k --kill-after", operands: 1 },
  "gtimeout": { valued: "-s --signal -k --kill-after", operands: 1 },
  "stdbuf": { valued: "-i -o -e --input --output --error" },
  "taskset": { operands: 1 },
  "chrt": { operands: 1 },
  "flock": { valued: "-w --timeout -E --conflict-exit-code", operands: 1 },
  "watch": { valued: "-n --interval" },
  "xargs": { valued: "-a --arg-file -d --delimiter -E -I -L -n --max-args -P --max-procs -s" },
  "xvfb-run": { valued: "-n -s -e -f -p -w" },
  "busybox": {},
  "toybox": {},
  "coreutils": {},
  "command": {},
  "builtin": {},
  "exec": { valued: "-a" },
  "wsl": { valued: "-d --distribution -u --user --cd" },
  "npx": NPX,
  "bunx": NPX,
  "npm exec": NPX,
  "pnpm exec": {},
  "pnpm dlx": NPX,
  "yarn exec": {},
  "yarn dlx": NPX,
  "dotenv": { valued: "-e -c -v" },
  "shx": {},
  "bundle exec": {},
  "poetry run": {},
  "pipenv run": {},
  "uv run": UV,
  "uvx": UV,
}));

/** How npx and flock take a script for a shell. */
const SCRIPT_OPTION = /^(-c|--call|--command)$/;

export const ASSIGNMENT = /^[A-Za-z_]\w*=/;

/** The commands that this one would run, if it is a wrapper such as `env`, or `find` with `-exec`. */
export function wrappedCommands([program, ...args]: string[]): string[][] {
  const name = programName(program);
  if (name === "find") return findActions(args);
  // `command -v rm` only looks the name up.
  if (name === "command" && /^-[vV]$/.test(args[0])) return [];
  const subcommand = WRAPPERS.get(`${name} ${args[0]}`);
  const wrapper = subcommand ?? WRAPPERS.get(name);
  if (!wrapper) return [];
  const words = subcommand ? args.slice(1) : name === "env" ? withSplitString(args) : args;
  const valued = wrapper.valued?.split(" ") ?? [];
  let operands = wrapper.operands ?? 0;
  for (let at = 0; at < words.length; at++) {
    if (valued.includes(words[at])) at++;
    else if (words[at].startsWith("-") || ASSIGNMENT.test(words[at])) continue;
    else if (operands-- > 0) continue;
    else if (name === "watch") return [["sh", "-c", words.slice(at).join(" ")]];
    else if (SCRIPT_OPTION.test(words[at - 1] ?? "") && /\s/.test(words[at])) {
      return [["sh", "-c", words[at]]];
    } else return [words.slice(at)];
  }
  return [];
}

/** `env -S "rm x"` splits the string into words. */
function withSplitString(args: string[]): string[] {
  const at = args.findIndex((word) => /^(-[iv]*S|--split-string)/.test(word));
  if (at < 0) return args;
  const attached = args[at].replace(/^(-[iv]*S|--split-string=?)/, "");
  const words = splitWords(attached || (args[at + 1] ?? ""), "posix") ?? [];
  return [...args.slice(0, at), ...words, ...args.slice(at + (attached ? 1 : 2))];
}

function findActions(args: string[]): string[][] {
  const actions: string[][] = [];
  let isInAction = false;
  for (const word of args) {
    if (word === ";" || word === "+") isInAction = false;
    else if (isInAction) actions.at(-1)!.push(word);
    else if (/^-(exec|ok)(dir)?$/.test(word)) {
      actions.push([]);
      isInAction = true;
    }
  }
  return actions;
}
