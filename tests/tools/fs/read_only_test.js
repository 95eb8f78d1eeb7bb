import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { IS_WINDOWS, posixOnly } from "../../support/machine.js";
import { PROGRAM, test } from "../../support/sandbox.js";
import { snapshot } from "../../support/trees.js";

/** Modes do not bind root, so root runs the program as nobody. */
const AS_USER = Deno.uid() === 0 ? ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] : ["env"];
const canRun = (path) => spawnSync(AS_USER[0], [...AS_USER.slice(1), "head", "-c1", path]).status === 0;

test(
  "in a read-only folder a writable file can be edited, nothing else is begun, and undo restores",
  async (box) => {
    box.write({ "top/locked/f": "foo", "top/g": "foo" });
    fs.chmodSync(box.path("top/locked"), 0o555);
    box.defer(() => fs.chmodSync(box.path("top/locked"), 0o755));
    if (Deno.uid() === 0) execFileSync("chown", ["-R", "65534:65534", box.root]);
    const cache = join(box.root, "cache");
    const options = { program: [...AS_USER, ...PROGRAM], env: { DENO_DIR: cache, XDG_CACHE_HOME: cache } };
    const run = (...args) => box.cli(args, options);
    const before = snapshot(box.dir);
    assert.match((await run("fs-replace", "foo", "longer")).stdout, /^Made 2 replacements/);
    assert.equal(box.read("top/locked/f"), "longer");
    assert.equal((await run("fs-undo")).code, 0);
    assert.match(
      (await run("fs-write", "top/locked/new", "x")).stderr,
      /Permission denied.*top\/locked\/new'/,
    );
    assert.match(
      (await run("fs-delete", "top", "--recursive", "--permanent")).stderr,
      /top\/locked is read-only/,
    );
    assert.deepEqual(snapshot(box.dir), before);

    const code =
      "chmod u+w top/locked; rm top/locked/f; mkdir -p new/in; : > new/in/f; chmod 555 top/locked new/in new";
    await run("fs-checkpoint", "c");
    execFileSync(AS_USER[0], [...AS_USER.slice(1), "sh", "-ec", code], { cwd: box.dir });
    assert.equal((await run("fs-undo", "--to", "c")).stderr, "");
    assert.deepEqual(snapshot(box.dir), before);
  },
  IS_WINDOWS ? posixOnly("POSIX modes and users") : { ignore: ![PROGRAM[0], PROGRAM.at(-1)].every(canRun) },
);
