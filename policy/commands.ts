import { split } from "shlex";
import type { Settings } from "./settings.ts";

/** A command field's value, with the arguments of the whole call and of the object that holds the field. */
export interface CommandRequest {
  tool: string;
  command: string | string[];
  holder: Record<string, unknown>;
  args: Record<string, unknown>;
}

/** The argument vector to run. */
export function vetCommand({ command }: CommandRequest, _settings: Settings): string[] {
  return typeof command === "string" ? split(command) : command;
}
