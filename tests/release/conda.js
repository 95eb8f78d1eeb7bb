// Programs from conda-forge, installed once into the temp folder.
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findProgram } from "../support/machine.js";
import { run } from "./support.js";

const MICROMAMBA = findProgram("micromamba");

/** Test options that skip the test on a machine without micromamba. */
export const needsMicromamba = () => ({ ignore: !MICROMAMBA });

/** The folder that holds the programs of these packages, each given as `name=version`. */
export async function condaPrograms(...packages) {
  const prefix = join(tmpdir(), `codextools-test-${packages[0].replace(/\W/g, "-")}-${Deno.uid()}`);
  if (!fs.existsSync(join(prefix, "bin"))) {
    await run([
      MICROMAMBA,
      "create",
      "--quiet",
      "--yes",
      "--prefix",
      prefix,
      "--channel",
      "conda-forge",
      ...packages,
    ]);
  }
  return join(prefix, "bin");
}
