// Writes dist/codextools: one file that needs neither Node nor Deno.
// Usage: npm run compile -- [--form auto|native|unpacking] [--output FILE]
import { basename, dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { IS_WINDOWS } from "../policy/_base/platform.ts";
import { PACKAGE_ROOT } from "../policy/_base/installation.ts";
import { buildNative, RuntimeUnreachable } from "./release/native.ts";
import { stage } from "./release/stage.ts";
import { buildUnpacking } from "./release/unpacking.ts";

/** Returns the name of the form that it built. */
async function build(form: string, staged: string, output: string): Promise<string> {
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

async function compile(form: string, output: string): Promise<void> {
  if (!["auto", "native", "unpacking"].includes(form)) {
    throw new Error(`--form must be auto, native or unpacking, not "${form}".`);
  }
  await Deno.mkdir(dirname(output), { recursive: true });
  // Outside the checkout, where a package that was left out cannot be found in a parent folder.
  const staged = await Deno.makeTempDir({ prefix: "codextools-stage-" });
  // Renamed into place, so a failed build leaves the last one, and a running copy is not disturbed.
  const beside = await Deno.makeTempDir({ dir: dirname(output), prefix: ".compile-" });
  try {
    await stage(staged);
    const built = await build(form, staged, join(beside, basename(output)));
    await Deno.rename(join(beside, basename(output)), output);
    console.log(`Built ${output} (${(Deno.statSync(output).size / 1e6).toFixed(1)} MB): ${built}.`);
  } finally {
    for (const folder of [staged, beside]) await Deno.remove(folder, { recursive: true });
  }
}

try {
  const { form, output } = parseArgs({
    args: Deno.args,
    options: {
      form: { type: "string", default: "auto" },
      output: {
        type: "string",
        default: join(PACKAGE_ROOT, "dist", `codextools${IS_WINDOWS ? ".exe" : ""}`),
      },
    },
  }).values;
  await compile(form, resolve(Deno.env.get("INIT_CWD") ?? ".", output));
} catch (error) {
  console.error((error as Error).message);
  Deno.exit(1);
}
