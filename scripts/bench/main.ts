// Measures the built file beside its peers and prints a Markdown table. docs/benchmark.md has the method.
import { cpus, homedir, totalmem } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { IS_LINUX } from "#base/system/platform.ts";
import { onStopSignal } from "../../commands/signals.ts";
import { PACKAGE_ROOT } from "#base/system/installation.ts";
import { nodeSays } from "./peers.ts";
import { type Measurement, TABLE_HEAD, tableLine } from "./report.ts";
import { Rig } from "./rig.ts";
import { browse, snapshot } from "./rows/browser.ts";
import { taskButton } from "./rows/browser_task.ts";
import { taskBreak, taskFind, taskRename } from "./rows/code_tasks.ts";
import { taskFailure, taskFormat } from "./rows/command_tasks.ts";
import { diffPages } from "./rows/diff_pages.ts";
import { documents } from "./rows/documents.ts";
import { firstSnapshot } from "./rows/first_snapshot.ts";
import { hooks } from "./rows/hooks.ts";
import { size, start, toolsList } from "./rows/listing.ts";
import { log } from "./rows/log.ts";
import { replace, search, tinySearch } from "./rows/many_files.ts";
import { mixed } from "./rows/mixed.ts";
import { edit, editSource, read } from "./rows/one_file.ts";
import { recording } from "./rows/recording.ts";
import { repositorySearch } from "./rows/repository_search.ts";
import { scaleList, scaleReplace, scaleSearch } from "./rows/scale.ts";
import { codeRead, codeSearch } from "./rows/syntax.ts";

const ROWS = new Map<string, (rig: Rig) => Promise<Measurement[]>>(Object.entries({
  start,
  read,
  edit,
  "edit-source": editSource,
  search,
  "search-repository": repositorySearch,
  "tiny-search": tinySearch,
  log,
  replace,
  "code-search": codeSearch,
  "code-read": codeRead,
  hooks,
  recording,
  "first-snapshot": firstSnapshot,
  "diff-pages": diffPages,
  documents,
  browse,
  snapshot,
  "tools-list": toolsList,
  size,
  "scale-search": scaleSearch,
  "scale-list": scaleList,
  "scale-replace": scaleReplace,
  mixed,
  "task-find": taskFind,
  "task-break": taskBreak,
  "task-rename": taskRename,
  "task-failure": taskFailure,
  "task-format": taskFormat,
  "task-button": taskButton,
}));

const USAGE = `Usage: npm run bench -- [ROW...] [--program FILE] [--rounds N] [--cache DIR]
Rows: ${[...ROWS.keys()].join(" ")}`;

function fromUser(path: string): string {
  return resolve(Deno.env.get("INIT_CWD") ?? ".", path);
}

function build(): string {
  const { success, stdout } = new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", join(PACKAGE_ROOT, "scripts", "compile.ts")],
    stderr: "inherit",
  }).outputSync();
  // Stdout is kept for the table.
  Deno.stderr.writeSync(stdout);
  if (!success) throw new Error("The build failed.");
  return join(PACKAGE_ROOT, "dist", "codextools");
}

function setting(rig: Rig): string {
  const load = Deno.loadavg()[0].toFixed(1);
  // The executable also unpacks itself now, before anything is timed.
  const version = rig.run([...rig.program, "--version"]).stdout.trim();
  return `${version}; ${cpus().length} cores of ${cpus()[0].model}, ${
    Math.round(totalmem() / 2 ** 30)
  } GiB; ` +
    `Linux ${Deno.build.arch}, Deno ${Deno.version.deno}, Node ${nodeSays("process.versions.node")}; ` +
    `load average ${load} at the start.`;
}

/** Returns whether every row could be measured. A missed target is a result, not a failure. */
async function measure(rig: Rig, rows: string[]): Promise<boolean> {
  console.log(`${setting(rig)}\n\n${TABLE_HEAD}`);
  let allMeasured = true;
  for (const row of rows) {
    const started = performance.now();
    try {
      for (const line of await ROWS.get(row)!(rig)) console.log(tableLine(row, line));
      console.error(`The row ${row} took ${Math.round((performance.now() - started) / 1000)} s.`);
    } catch (error) {
      console.error(`The row ${row} could not be measured.`, error);
      allMeasured = false;
    }
  }
  return allMeasured;
}

async function main(): Promise<boolean> {
  const cacheHome = Deno.env.get("XDG_CACHE_HOME") || join(homedir(), ".cache");
  const { values, positionals } = parseArgs({
    args: Deno.args,
    allowPositionals: true,
    options: {
      program: { type: "string" },
      rounds: { type: "string" },
      cache: { type: "string", default: join(cacheHome, "codextools-bench") },
      help: { type: "boolean" },
    },
  });
  if (values.help) {
    console.log(USAGE);
    return true;
  }
  const unknown = positionals.find((row) => !ROWS.has(row));
  if (unknown !== undefined) throw new Error(`There is no row "${unknown}".\n${USAGE}`);
  if (!/^[1-9]\d*$/.test(values.rounds ?? "1")) throw new Error("--rounds takes a whole number above 0.");
  if (!IS_LINUX) throw new Error("The benchmark needs Linux, for /proc and the GNU tools.");

  const program = values.program ? fromUser(values.program) : build();
  using rig = new Rig(program, fromUser(values.cache), Number(values.rounds) || undefined);
  // The servers end by themselves when their stdin closes.
  onStopSignal((code) => {
    rig[Symbol.dispose]();
    Deno.exit(code);
  });
  return await measure(rig, positionals.length > 0 ? positionals : [...ROWS.keys()]);
}

try {
  Deno.exit(await main() ? 0 : 1);
} catch (error) {
  console.error((error as Error).message);
  Deno.exit(1);
}
