import assert from "node:assert/strict";
import fs from "node:fs";
import { delimiter, join } from "node:path";
import { join as shellWords } from "shlex";
import { findProgram, linuxOnly, needs, posixOnly } from "../support/machine.js";
import { PROGRAM, ROOT, test } from "../support/sandbox.js";

const recipes = [...fs.readFileSync(join(ROOT, "docs/ci.md"), "utf8").matchAll(/```sh\r?\n(.*?)```/gs)];

function freePort() {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return listener.addr.port;
}

test("the recipes for CI scripts pass on a sound project, and fail where they should", async (box) => {
  const port = freePort();
  const scripts = {
    generate: "cp schema generated",
    test: "test ! -e broken",
    start:
      `node -e "require('http').createServer((_, reply) => reply.end('up')).listen(${port}, '127.0.0.1')"`,
    e2e: `node -e "fetch('http://127.0.0.1:${port}').then((reply) => reply.text()).then(console.log)"`,
  };
  const source = "list.indexOf(x) !== -1;\n";
  box.write({
    "package.json": JSON.stringify({ version: "1.4.0", scripts }),
    "src/a.js": source,
    schema: "1\n",
    generated: "1\n",
  });
  fs.writeFileSync(join(box.home, "codextools"), `#!/bin/sh\nexec ${shellWords(PROGRAM)} "$@"\n`, {
    mode: 0o755,
  });
  const env = { PATH: box.home + delimiter + Deno.env.get("PATH"), npm_config_update_notifier: "false" };
  const run = (index) => box.cli([recipes[index][1].replace("8123", port)], { program: ["sh", "-ec"], env });

  for (const index of recipes.keys()) {
    const { code, stdout, stderr } = await run(index);
    assert.equal(code, 0, recipes[index][1] + stdout + stderr);
  }
  assert.match(box.read("package.json"), /1\.5\.0/);
  assert.equal(box.read("src/a.js"), "list.includes(x);\n");

  box.write({ "src/a.js": source, "src/b.js": "debugger;\n", schema: "2\n", broken: "" });
  const failed = [await run(0), await run(1), await run(2), await run(3)];
  assert.deepEqual(failed.map(({ code }) => code), [1, 1, 1, 1]);
  assert.match(failed[1].stdout, /^-1\n\+2$/m);
  assert.equal(box.read("src/a.js"), source);
}, {
  ...posixOnly("a POSIX shell"),
  ...Deno.build.os === "linux" ? needs({ bubblewrap: findProgram("bwrap") }) : linuxOnly("bubblewrap"),
});
