import { findCommand } from "./commands/cli/find_command.ts";
import { runCommand } from "./commands/cli/run_command.ts";

// Exit outright: a pending read of stdin or a library's timer must not keep the process alive.
Deno.exit(await runCommand(findCommand(Deno.args)));
