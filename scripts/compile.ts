// Writes dist/codextools: one file that needs neither Node nor Deno, and that has passed the smoke test.
// With --target windows it writes a portable zip for Windows instead, on any system.
// Usage: npm run compile -- [--form auto|native|unpacking | --target windows] [--output FILE]
import { basename, dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { PACKAGE_ROOT } from "#base/system/installation.ts";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { buildNative, RuntimeUnreachable } from "./release/native.ts";
import { buildPortable } from "./release/portable.ts";
import { SmokeFailure, smokeTest } from "./release/smoke.ts";
import { stage } from "./release/stage.ts";
import { buildUnpacking } from "./release/unpacking.ts";

interface Form {
  name: string;
  /** Of its file, after "codextools". */
  ending: string;
  /** Writes `file`, and returns the program to try, unless this system cannot run it. */
  build(file: string): Promise<string | undefined>;
}

// Outside the checkout, where a package that was left out cannot be found in a parent folder.
const scratch = Deno.makeTempDirSync({ prefix: "codextools-stage-" });
const newFolder = (): string => Deno.makeTempDirSync({ dir: scratch });

let staging: Promise<string> | undefined;
function staged(): Promise<string> {
  const folder = newFolder();
  return staging ??= stage(folder).then(() => folder);
}

const NATIVE: Form = {
  name: "the native form",
  ending: IS_WINDOWS ? ".exe" : "",
  build: async (file) => (await buildNative(await staged(), newFolder(), file), file),
};
const UNPACKING: Form = {
  name: "the self-unpacking form",
  ending: "",
  build: async (file) => (await buildUnpacking(await staged(), file), file),
};
const PORTABLE: Form = {
  name: "the portable form for Windows on x64",
  ending: "-windows-x64.zip",
  async build(file) {
    const launcher = await buildPortable(newFolder(), file);
    return IS_WINDOWS ? launcher : undefined;
  },
};

/** The forms to try, in order. */
function formsFor({ form, target }: { form?: string; target?: string }): Form[] {
  if (target !== undefined) {
    if (target !== "windows") throw new Error(`--target must be windows, not "${target}".`);
    if (form !== undefined) throw new Error("--target windows has one form, so leave --form out.");
    return [PORTABLE];
  }
  if (form === "native") return [NATIVE];
  if (form === "unpacking") return [UNPACKING];
  if (form === undefined || form === "auto") return [NATIVE, IS_WINDOWS ? PORTABLE : UNPACKING];
  throw new Error(`--form must be auto, native or unpacking, not "${form}".`);
}

async function compile(form: Form, output: string): Promise<void> {
  await Deno.mkdir(dirname(output), { recursive: true });
  // Renamed into place, so a failed build leaves the last one, and a running copy is not disturbed.
  const beside = await Deno.makeTempDir({ dir: dirname(output), prefix: ".compile-" });
  try {
    const file = join(beside, basename(output));
    const program = await form.build(file);
    if (program) await smokeTest([program]);
    await Deno.rename(file, output);
    const proof = program ? "It passes the smoke test." : "This system cannot run it, so it is untested.";
    console.log(
      `Built ${output} (${(Deno.statSync(output).size / 1e6).toFixed(1)} MB): ${form.name}. ${proof}`,
    );
  } finally {
    await Deno.remove(beside, { recursive: true });
  }
}

async function main(): Promise<void> {
  const { values } = parseArgs({
    args: Deno.args,
    options: { form: { type: "string" }, target: { type: "string" }, output: { type: "string" } },
  });
  const [first, other] = formsFor(values);
  const outputOf = (form: Form): string => {
    const given = values.output ?? join(PACKAGE_ROOT, "dist", `codextools${first.ending}`);
    // A zip that stands in for an .exe must not have its name.
    const name = form.ending === first.ending ? given : given.replace(/(\.exe)?$/i, form.ending);
    return resolve(Deno.env.get("INIT_CWD") ?? ".", name);
  };
  await compile(first, outputOf(first)).catch((error) => {
    if (!other || !(error instanceof RuntimeUnreachable || error instanceof SmokeFailure)) throw error;
    console.error(`Building ${other.name} in place of ${first.name}. ${error.message}`);
    return compile(other, outputOf(other));
  });
}

try {
  await main();
} catch (error) {
  console.error((error as Error).message);
  Deno.exitCode = 1;
} finally {
  await Deno.remove(scratch, { recursive: true });
}
