#!/usr/bin/env node
// The npm package's `codextools`.
import { fileURLToPath } from "node:url";
import { runDeno } from "./run_deno.mjs";

const main = fileURLToPath(new URL("../dist/main.js", import.meta.url));
const words = globalThis.process.argv.slice(2);
// These two flags let the bundle find its packages, and keep Deno from reading the user's project files.
runDeno(["run", "-A", "--no-config", "--node-modules-dir=manual", main, ...words]);
