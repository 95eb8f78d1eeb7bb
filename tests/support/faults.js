import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { PROGRAM, ROOT } from "./sandbox.js";

const saboteur = new URL("./faulty_main.js", import.meta.url);

/**
 * The program with a fault built in, as faulty_main.js describes. A built executable cannot take one, so the
 * source stands in for it.
 */
export const FAULTY_PROGRAM = PROGRAM.length > 1
  ? [...PROGRAM.slice(0, -1), `${saboteur}?${new URLSearchParams({ main: pathToFileURL(PROGRAM.at(-1)) })}`]
  : [Deno.execPath(), "run", "-A", "--config", join(ROOT, "deno.json"), saboteur.href];
