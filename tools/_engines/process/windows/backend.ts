import crossSpawn from "cross-spawn";
import { type Backend, commandOptions } from "../backend.ts";

interface ParsedCommand {
  command: string;
  args: string[];
  file: string | undefined;
  options: { windowsVerbatimArguments?: boolean };
}

const { _parse: parse } = crossSpawn as unknown as {
  _parse(name: string, args: string[], options: object): ParsedCommand;
};

export const WINDOWS_BACKEND: Backend = {
  /** `npm` and other .cmd programs run only through cmd.exe; cross-spawn quotes so that it expands nothing. */
  // deno-lint-ignore require-await
  async spawn(launch, options) {
    const { command: [name, ...args], cwd, env } = launch;
    const parsed = parse(name, args, { cwd, env });
    if (parsed.file === undefined) throw new Deno.errors.NotFound();
    const throughCmd = parsed.options.windowsVerbatimArguments === true;
    return new Deno.Command(throughCmd || parsed.command !== name ? parsed.command : parsed.file, {
      ...commandOptions(launch, options),
      args: parsed.args,
      windowsRawArguments: throughCmd,
      detached: options.lifetime === "detached",
    }).spawn();
  },

  async endTree(root) {
    try {
      const args = ["/pid", String(root), "/t", "/f"];
      return (await new Deno.Command("taskkill", { args, stdin: "null" }).output()).success;
    } catch {
      return false;
    }
  },

  /** The id of a process that has exited leads to none of its children, and may be reused. */
  endLeftovers: () => Promise.resolve(false),

  watchTree: () => () => {},
};
