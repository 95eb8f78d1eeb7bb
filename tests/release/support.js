import assert from "node:assert/strict";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "../support/sandbox.js";

/** Runs a program that must succeed, with this machine's own environment, where npm finds its settings. */
export async function run([program, ...args], cwd = ROOT, env = {}) {
  const { success, stdout, stderr } = await new Deno.Command(program, { args, cwd, env }).output();
  const output = { stdout: new TextDecoder().decode(stdout), stderr: new TextDecoder().decode(stderr) };
  assert.ok(success, `${program} ${args.join(" ")}\n${output.stdout}${output.stderr}`);
  return output;
}

/** A git repository with the checkout's files as they are now, and nothing installed or built. */
export async function freshClone(box, name = "fresh clone") {
  const clone = join(box.root, name);
  const { stdout } = await run(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const file of stdout.split("\0").filter((name) => name && fs.existsSync(join(ROOT, name)))) {
    fs.mkdirSync(dirname(join(clone, file)), { recursive: true });
    fs.copyFileSync(join(ROOT, file), join(clone, file));
  }
  const git = [
    "git",
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@localhost",
    "-c",
    "commit.gpgsign=false",
  ];
  for (const words of [["init"], ["add", "."], ["commit", "-m", "Test"]]) {
    await run([...git, ...words], clone);
  }
  return clone;
}

/** Files that Deno or Node would trip over, if they read the user's project. */
export const BROKEN_PROJECT = {
  "deno.json": "{ broken",
  "deno.lock": "{ broken",
  "package.json": "{ broken",
  "tsconfig.json": "{ broken",
  ".npmrc": "registry=not a url\n[",
};
