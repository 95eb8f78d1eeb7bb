#!/usr/bin/env node
// The npm package's `codextools`.
import { fileURLToPath } from "node:url";
import { BUNDLE_FLAGS } from "../policy/_base/system/bundle_flags.mjs";
import { runDeno } from "./run_deno.mjs";

const main = fileURLToPath(new URL("../dist/main.js", import.meta.url));
const words = globalThis.process.argv.slice(2);
runDeno(["run", "-A", ...BUNDLE_FLAGS, main, ...words]);
