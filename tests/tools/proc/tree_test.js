import assert from "node:assert/strict";
import { endTree } from "../../../tools/_engines/process/process_tree.ts";
import { linuxOnly } from "../../support/machine.js";

Deno.test(
  "a program gets its time to end even where the system will not list processes",
  linuxOnly("/proc"),
  async () => {
    const args = ["-c", "trap 'sleep 0.3; exit 7' TERM; echo up; while :; do sleep 0.05; done"];
    const child = new Deno.Command("sh", { args, stdout: "piped", stderr: "null", detached: true }).spawn();
    const output = child.stdout.getReader();
    await output.read();
    const { readDirSync } = Deno;
    Deno.readDirSync = () => {
      throw new Deno.errors.PermissionDenied();
    };
    try {
      await endTree(child.pid, 60_000);
    } finally {
      Deno.readDirSync = readDirSync;
    }
    await output.cancel();
    assert.equal((await child.status).code, 7);
  },
);
