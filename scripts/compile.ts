// Writes dist/codextools: one file that needs neither Node nor Deno.
// With --target windows it writes a portable zip for Windows instead, on any system.
// Usage: npm run compile -- [--form auto|native|unpacking | --target windows] [--output FILE]
import { basename, dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { IS_WINDOWS } from "#base/system/platform.ts";
import { PACKAGE_ROOT } from "#base/system/installation.ts";
import { buildNative, RuntimeUnreachable } from "./release/native.ts";
import { buildPortable } from "./release/portable.ts";
import { stage } from "./release/stage.ts";
import { buildUnpacking } from "./release/unpacking.ts";

/** Returns the name of the form that it built. */
async function build(form: string, staged: string, output: string): Promise<string> {
  if (form === "portable") {
    await buildPortable(staged, output);
    return "the portable form for Windows on x64";
  }
  await stage(staged);
  if (form !== "unpacking") {
    try {
      await buildNative(staged, output);
      return "the native form, by deno compile";
    } catch (error) {
      if (form === "native" || !(error instanceof RuntimeUnreachable)) throw error;
      console.error("deno compile cannot download its runtime, denort, so the other form is built.");
    }
  }
  await buildUnpacking(staged, output);
  return "the self-unpacking form";
}

function formFor({ form, target }: { form?: string; target?: string }): string {
  if (target !== undefined) {
    if (target !== "windows") throw new Error(`--target must be windows, not "${target}".`);
    if (form !== undefined) throw new Error("--target windows has one form, so leave --form out.");
    return "portable";
  }
  if (["auto", "native", "unpacking"].includes(form ??= "auto")) return form;
  throw new Error(`--form must be auto, native or unpacking, not "${form}".`);
}

async function compile(form: string, output: string): Promise<void> {
  await Deno.mkdir(dirname(output), { recursive: true });
  // Outside the checkout, where a package that was left out cannot be found in a parent folder.
  const staged = await Deno.makeTempDir({ prefix: "codextools-stage-" });
  // Renamed into place, so a failed build leaves the last one, and a running copy is not disturbed.
  const beside = await Deno.makeTempDir({ dir: dirname(output), prefix: ".compile-" });
  try {
    const built = await build(form, staged, join(beside, basename(output)));
    await Deno.rename(join(beside, basename(output)), output);
    console.log(`Built ${output} (${(Deno.statSync(output).size / 1e6).toFixed(1)} MB): ${built}.`);
  } finally {
    for (const folder of [staged, beside]) await Deno.remove(folder, { recursive: true });
  }
}

try {
  const { values } = parseArgs({
    args: Deno.args,
    options: { form: { type: "string" }, target: { type: "string" }, output: { type: "string" } },
  });
  const form = formFor(values);
  const ending = form === "portable" ? "-windows-x64.zip" : IS_WINDOWS ? ".exe" : "";
  const output = values.output ?? join(PACKAGE_ROOT, "dist", `codextools${ending}`);
  await compile(form, resolve(Deno.env.get("INIT_CWD") ?? ".", output));
} catch (error) {
  console.error((error as Error).message);
  Deno.exit(1);
}
