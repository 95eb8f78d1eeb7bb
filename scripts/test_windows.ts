// Runs the tests against the Windows build under Wine.
// Usage: npm run test:windows -- [FILE|FOLDER...] [--filter NAME]
import { readdirSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { parseArgs } from "node:util";
import { PACKAGE_ROOT } from "#base/system/installation.ts";
import { CHECKOUT, DENO, LAB, onThisMachine, refreshLab, run, runInWine, TIMED_OUT } from "./windows/lab.ts";
import { installWantedPackages, TEST_PACKAGES } from "./windows/test_packages.ts";

/** Each file runs in a Wine of its own, so that one which hangs is ended and counts as a failure. */
const MAX_SECONDS_A_FILE = Number(Deno.env.get("CODEXTOOLS_WINE_TIMEOUT") ?? 600);
const JOBS = Number(Deno.env.get("DENO_JOBS") ?? navigator.hardwareConcurrency);
const LOGS = join(LAB, "logs");

/** These build or install things for the machine that runs them. */
const LEFT_OUT = /^tests\/(clients\/|release\/(?!portable))/;
const PORTABLE_TEST = "tests/release/portable_test.js";
const PORTABLE_ZIP = "C:\\codextools.zip";

interface Counts {
  passed: number;
  failed: number;
  skipped: number;
}

type Outcome = Counts & { report: string };

function testFiles(paths: string[]): string[] {
  const below = (path: string): string[] =>
    Deno.statSync(path).isFile ? [path] : (readdirSync(path, { recursive: true }) as string[])
      .filter((name) => /_test\.[jt]s$/.test(name)).sort().map((name) => join(path, name));
  const chosen = (paths.length > 0 ? paths : ["tests"]).map((path) => resolve(PACKAGE_ROOT, path));
  const files = chosen.flatMap(below).map((file) => relative(PACKAGE_ROOT, file));
  return paths.length > 0 ? files : files.filter((file) => !LEFT_OUT.test(file));
}

function inWords({ passed, failed, skipped }: Counts): string {
  return `${passed} passed, ${failed} failed, ${skipped} skipped`;
}

/** A file that was ended has no summary, so its lines are counted. Indented ones are steps of a test. */
function countsIn(report: string): Counts {
  const summary = report.match(/^(ok|FAILED) \| .*/m)?.[0];
  const count = (total: string, verdict: string): number =>
    summary
      ? Number(summary.match(`(\\d+) ${total}`)?.[1] ?? 0)
      : report.match(new RegExp(`^\\S.* \\.\\.\\. ${verdict} \\(`, "gm"))?.length ?? 0;
  return {
    passed: count("passed", "ok"),
    failed: count("failed", "FAILED"),
    skipped: count("ignored", "ignored"),
  };
}

async function runFile(file: string, flags: string[]): Promise<Outcome> {
  const log = join(LOGS, `${file.replaceAll("/", "-")}.log`);
  const startedAt = performance.now();
  const code = await runInWine([DENO, "test", "-A", "--no-check", ...flags, file], {
    cwd: CHECKOUT,
    env: {
      CODEXTOOLS_TEST_PROGRAM: `${CHECKOUT}\\dist\\main.js`,
      CODEXTOOLS_TEST_WINE: "1",
      CODEXTOOLS_TEST_PACKAGES: TEST_PACKAGES,
      CODEXTOOLS_TEST_ZIP: PORTABLE_ZIP,
    },
    log,
    timeoutSeconds: MAX_SECONDS_A_FILE,
  });
  const report = Deno.readTextFileSync(log);
  const counts = countsIn(report);
  if (code === TIMED_OUT || (code !== 0 && counts.failed === 0)) counts.failed++;
  const seconds = Math.round((performance.now() - startedAt) / 1000);
  console.log(`${file}: ${inWords(counts)} (${seconds} s${code === TIMED_OUT ? ", then ended" : ""})`);
  return { ...counts, report };
}

const { positionals, values } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: { filter: { type: "string" } },
});
const files = testFiles(positionals);
await refreshLab();
if (files.includes(PORTABLE_TEST)) {
  const compile = ["run", "-A", "scripts/compile.ts", "--target", "windows"];
  console.log((await run(Deno.execPath(), [...compile, "--output", onThisMachine(PORTABLE_ZIP)])).trim());
}
Deno.mkdirSync(LOGS, { recursive: true });
const outcomes = new Map<string, Outcome>();
await installWantedPackages();
for (let waiting = files; waiting.length > 0;) {
  await Promise.all(Array.from({ length: JOBS }, async () => {
    for (let file; (file = waiting.shift());) {
      outcomes.set(file, await runFile(file, values.filter ? ["--filter", values.filter] : []));
    }
  }));
  if (await installWantedPackages()) {
    waiting = [...outcomes.keys()].filter((file) => outcomes.get(file)!.report.includes("The lab lacks"));
  }
}
const total: Counts = { passed: 0, failed: 0, skipped: 0 };
for (const { report, ...counts } of outcomes.values()) {
  if (counts.failed > 0) console.log(report.slice(Math.max(0, report.indexOf(" ERRORS "))));
  for (const key of ["passed", "failed", "skipped"] as const) total[key] += counts[key];
}
console.log(`Under Wine: ${inWords(total)}. The logs in ${LOGS} give the reason for each skip.`);
Deno.exit(total.failed > 0 ? 1 : 0);
