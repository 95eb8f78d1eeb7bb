import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { linuxOnly } from "../../support/machine.js";
import { test } from "../../support/sandbox.js";
import { snapshot } from "../../support/trees.js";

const OLD = { "src/x": "a\nb\n", gone: "g\n", "中 文": "1\n" };
const NEW = { "src/x": "a\nB\n", "src/fresh": "f\n", "中 文": "2\n" };

function plant(box) {
  for (const [folder, files] of Object.entries({ old: OLD, new: NEW, copy: OLD })) {
    for (const [name, text] of Object.entries(files)) box.write({ [`${folder}/${name}`]: text });
  }
  return (cwd, ...words) =>
    spawnSync("diff", words, { cwd: box.path(cwd), env: { ...box.env, LC_ALL: "C" }, encoding: "utf8" })
      .stdout;
}

const ways = [
  [".", ["old", "new"], "copy", "copy"],
  [".", ["./old", "./new"], "copy", "copy"],
  ["new", ["../old", "."], "copy", "copy"],
  ["old", [".", "../new"], "copy", "copy"],
  [".", ["old", "new"], ".", "old"],
];
for (const [madeIn, trees, appliedIn, patched] of ways) {
  test(`diff -ruN ${trees.join(" ")}, applied in "${appliedIn}", changes one tree`, async (box) => {
    const stdin = plant(box)(madeIn, "-ruN", ...trees);
    const trio = () =>
      Object.fromEntries(["old", "new", "copy"].map((name) => [name, snapshot(box.path(name))]));
    const before = trio();
    const { code, stderr } = await box.cli(["fs-apply-patch"], { stdin, cwd: box.path(appliedIn) });
    assert.equal(code, 0, stderr);
    assert.deepEqual(trio(), { ...before, [patched]: before.new });
  }, linuxOnly("GNU diff"));
}

test("a file compared with a missing one is added under its own name", async (box) => {
  const stdin = plant(box)("new/src", "-uN", "nothing", "fresh");
  await box.json(["fs-apply-patch"], { stdin });
  assert.equal(box.read("fresh"), "f\n");
}, linuxOnly("GNU diff"));

test("a diff that lacks files, or has another form, says so", async (box) => {
  const diff = plant(box);
  const mcp = await box.mcp([], { cwd: box.path("copy") });
  const cures = [[diff(".", "-rc", "old", "new"), /diff -u/], ["fix.patch", /not the name/], [
    diff(".", "-ru", "--color=always", "old", "new"),
    /colour codes/,
  ]];
  for (const [patch, cure] of cures) assert.match(await mcp.error("fs_apply_patch", { patch }), cure);
  assert.match(
    await mcp.text("fs_apply_patch", { patch: diff(".", "-ru", "old", "new") }),
    /Warning: .*no content for 2 files.*Only in old: gone; Only in new\/src: fresh/,
  );
}, linuxOnly("GNU diff"));
