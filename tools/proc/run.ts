import * as z from "zod";
import { recordCommand, recordField, renderCommandChanges } from "../_engines/history/command_changes.ts";
import { defineTool } from "../tool.ts";
import {
  filterField,
  FULL_RUN_FIELDS,
  reasonField,
  tailField,
  unconfinedField,
} from "./_lib/command_fields.ts";
import { exitCodeOf, notesForRun, renderRun } from "./_lib/run_report.ts";
import { fitRuns } from "./_lib/fit_runs.ts";
import { runCommand } from "./_lib/runner.ts";
import { settleConfinement } from "./_lib/confinement.ts";
import { auditCommand } from "./_lib/audit.ts";

export default defineTool({
  name: "proc_run",
  level: "L3",
  everyday: true,
  description: "Run a program to its end. Without allow_shell nothing is expanded, and " +
    "pipes, redirection, && and file utilities (cat, rm...) are refused. Long output is folded to its failures.",
  details: "The command is a list of words, or one string that is split by POSIX quoting. `env` adds to " +
    "the environment. stdin is empty unless `stdin` is given; on the CLI, `--stdin -` passes on a pipe. " +
    "Editors and credential prompts fail at once. A timeout ends the process tree, unless `on_timeout` is " +
    "background: the command then goes on as `process_id`. " +
    "`unconfined` runs it outside the sandbox, after the user's yes. " +
    "`filter` and `tail` choose lines from both streams together. What a reply leaves out is in `log_path`. " +
    "The result names the files that it `changed`, and `fs_undo` takes its `change_id`. " +
    "A non-zero exit is a result, not an error: `returncode` is null " +
    "after a timeout and -1 when the program could not start. The CLI streams the output and exits with " +
    "the child's code, 124 after a timeout or 127 when it could not start.",
  input: z.object({
    ...FULL_RUN_FIELDS,
    filter: filterField,
    tail: tailField,
    unconfined: unconfinedField,
    reason: reasonField,
    record: recordField,
  }),
  examples: [
    { command: ["npm", "test"], reason: "run the tests" },
    { command: "cargo build --release", reason: "build", cwd: "server", timeout_sec: 600 },
  ],
  async run(args, ctx) {
    await settleConfinement([args], args.reason, ctx);
    const facts = {
      record: args.record,
      reason: args.reason,
      commands: [args.command],
      folders: [args.cwd ?? ctx.paths.base],
    };
    const { value, changes } = await recordCommand(
      ctx,
      facts,
      () => runCommand(args, ctx, { stream: true, tolerant: true }),
    );
    return { ...fitRuns([value], ctx)[0], ...changes };
  },
  needs: ({ on_timeout }) => ({ stateful: on_timeout === "background" }),
  cli: {
    positionals: ["command"],
    stdinOnRequest: "stdin",
    stdinKeepsBytes: true,
    exitCode: (result) => exitCodeOf(result),
  },
  render: (result, view) => renderRun(result, view),
  notes: (result, view) => [...notesForRun(result, view), ...renderCommandChanges(result, view)],
  audit: auditCommand,
});
