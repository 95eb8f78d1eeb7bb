import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "../../../support/sandbox.js";
import { snapshot } from "../../../support/trees.js";
import { COMMIT_ALL, JSON_REPLIES, posixTest, sh, writeAwkwardTree } from "./support.js";

posixTest(
  "going back to a checkpoint restores every kind of entry, and can itself be undone",
  async (box) => {
    const change = writeAwkwardTree(box);
    sh(
      box,
      "mkdir hollow; mkdir -m 700 private; echo s > private/key; chmod 600 private/key; ln -s loop loop",
    );
    const mcp = await box.mcp(JSON_REPLIES);
    const before = snapshot(box.dir);
    const { checkpoint_id } = await mcp.json("fs_checkpoint", { name: "start" });
    sh(
      box,
      `${change}; rm -r hollow private loop; mkdir -p new/hollow sealed; echo x > sealed/x; chmod 555 sealed`,
    );
    await mcp.json("fs_write_text", { path: "by/tool", content: "x" });
    const after = snapshot(box.dir);

    const dry = await mcp.json("fs_undo", { to: "start", dry_run: true });
    assert.deepEqual([dry.change_id, snapshot(box.dir)], [null, after]);
    const back = await mcp.json("fs_undo", { to: checkpoint_id });
    assert.deepEqual([back.paths, snapshot(box.dir)], [dry.paths, before]);
    assert.match((await box.cli(["fs-undo", "--to", "start"])).stdout, /^Nothing to take back/);
    assert.equal((await mcp.json("fs_undo")).undone, back.change_id);
    assert.deepEqual(snapshot(box.dir), after);

    await mcp.json("fs_undo", { to: "start", paths: ["private/key", "crlf.txt"] });
    const { "private/": folder, "private/key": key, "crlf.txt": crlf } = before;
    assert.deepEqual(snapshot(box.dir), {
      ...after,
      "private/": folder,
      "private/key": key,
      "crlf.txt": crlf,
    });
    assert.match(
      (await box.cli(["fs-history"])).stdout,
      /fs_undo to \w+: crlf.txt[^]*fs_checkpoint "start"\n$/,
    );
    fs.chmodSync(box.path("sealed"), 0o755);
  },
);

test("a name means its newest checkpoint, and ids of the wrong kind are explained", async (box) => {
  const mcp = await box.mcp(JSON_REPLIES);
  await mcp.json("fs_checkpoint", { name: "prompt" });
  const { change_id } = await mcp.json("fs_write_text", { path: "f", content: "1" });
  const { checkpoint_id } = await mcp.json("fs_checkpoint", { name: "prompt" });
  box.write({ f: "2" });
  await mcp.json("fs_undo", { to: "prompt" });
  assert.equal(box.read("f"), "1");
  assert.match(await mcp.error("fs_undo", { change_id: checkpoint_id }), /is a checkpoint.*to/);
  assert.equal((await mcp.json("fs_diff", { change_id: "prompt" })).since, checkpoint_id);
  assert.match(await mcp.error("fs_undo", { to: change_id }), /is a change/);
  assert.match(await mcp.error("fs_undo", { to: "../other" }), /No checkpoint/);
  assert.match(await mcp.error("fs_undo", { to: "prompt", change_id }), /not both/);
});

posixTest("going back to a checkpoint leaves what git ignored then, unless it is missing", async (box) => {
  const folders = [
    "out",
    "a/out",
    "a/gen",
    "a/b/gen",
    "gen",
    "[x]/tmp",
    "tmp",
    "logs/keep",
    "logs/old",
    "b/out",
    "mine",
  ];
  box.write({
    ...Object.fromEntries(folders.map((folder) => [`${folder}/f`, "old"])),
    ".gitignore": "\ufeffout/\r\nlogs/*\r\n!logs/keep\r\n.env",
    "a/.gitignore": "/gen\n",
    "b/.gitignore": "!out\n",
    "[x]/.gitignore": "tmp\n",
    ".env": "old",
  });
  sh(box, "git init -q; echo mine >> .git/info/exclude");
  const files = folders.map((folder) => `${folder}/f`);
  const ignored = sh(box, `git check-ignore '${files.join("' '")}'`).trim().split("\n");
  assert.equal(ignored.length, 6);
  await box.json(["fs-checkpoint", "c"]);
  box.write(Object.fromEntries([...files, ".env"].map((file) => [file, "new"])));
  box.write({ ".gitignore": "", "a/.gitignore": "" });
  await box.json(["fs-undo", "--to", "c"]);
  assert.deepEqual([...files, ".env"].filter((file) => box.read(file) !== "old"), [...ignored, ".env"]);
  // An ignored file comes back if it is missing, if a recorded change wrote it, or if it is named.
  fs.rmSync(box.path(ignored[0]));
  await box.json(["fs-write", ignored[1], "by a tool"]);
  const { warnings } = await box.json(["fs-undo", "--to", "c"]);
  assert.match(warnings[0], /^Left alone, as it is ignored and no recorded change wrote it: .env, /);
  await box.json(["fs-undo", "--to", "c", "--paths", ".env"]);
  assert.deepEqual([...files, ".env"].filter((file) => box.read(file) !== "old"), ignored.slice(2));
});

posixTest(
  "in a subfolder, the CLI finds the repository's history and heeds its settings file",
  async (box) => {
    box.write({ a: "old", secret: "old", "sub/deep/b": "old" });
    sh(box, COMMIT_ALL);
    const inside = { cwd: box.path("sub/deep") };
    await box.json(["fs-write", "a", "new"]);
    await box.json(["fs-write", "secret", "new"]);
    for (const settings of [{ deny: ["/secret"] }, { max_level: "L1" }, { tools: ["fs_history"] }]) {
      box.write({ ".codextools.json": JSON.stringify(settings) });
      assert.equal((await box.cli(["fs-undo"], inside)).code, 3);
    }
    assert.equal((await box.json(["fs-history"], inside)).count, 2);
    assert.equal((await box.json(["fs-history", "--workspace", "."], inside)).count, 0);
    fs.rmSync(box.path(".codextools.json"));
    await box.json(["fs-undo"], inside);
    await box.json(["fs-undo"], inside);
    assert.deepEqual([box.read("a"), box.read("secret")], ["old", "old"]);

    await box.json(["fs-write", "a", "new"]);
    await box.json(["fs-write", "b", "new"], inside);
    await box.json(["fs-undo"], inside);
    await box.json(["fs-undo"], inside);
    assert.deepEqual([box.read("a"), box.read("sub/deep/b")], ["old", "old"]);

    // The work outside the subfolder comes back too, and so does the repository.
    box.configure({ allow_shell: true });
    box.write({ a: "unsaved", "sub/deep/b": "unsaved" });
    for (const command of [["git", "reset", "--hard"], ["rm", "-rf", "../../.git"]]) {
      await box.json(["proc-run", "--reason", "test", "--", ...command], inside);
      await box.json(["fs-undo"], inside);
      assert.equal(sh(box, "git status --porcelain"), " M a\n M sub/deep/b\n");
    }
  },
);

test("a home folder is never recorded", async (box) => {
  fs.writeFileSync(join(box.home, "f"), "x");
  const { code, stderr } = await box.cli(["fs-checkpoint"], { cwd: box.home });
  assert.equal(code, 1);
  assert.match(stderr, /home folder, which is never recorded/);
});
