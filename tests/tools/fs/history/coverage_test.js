// What a snapshot holds and what it skips: ignored data, caches, large files, and entries that cannot be read.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { eventually } from "../../../support/sandbox.js";
import { snapshot } from "../../../support/trees.js";
import { changedBy, COMMIT_ALL, posixTest, script, sh, shellServer, storeFiles } from "./support.js";

const MB = 2 ** 20;

/** A file that takes no room, with some text at its start. */
function sparse(box, name, megabytes) {
  box.write({ [name]: name });
  fs.truncateSync(box.path(name), megabytes * MB);
}

/** A script in a file, which the guard does not read, and so cannot have recorded first or ask about. */
function unread(box, text) {
  fs.writeFileSync(join(box.root, "script.sh"), text);
  return { command: ["sh", "-e", "../script.sh"], reason: "test" };
}

posixTest("git clean is undone with all that is ignored, but for caches, which are named", async (box) => {
  box.write({
    ".gitignore": "data/\n*.db\ndist/\nbuild/\n.env\n",
    "build/tracked": "source",
    "out/tracked": "source",
  });
  sh(box, `${COMMIT_ALL}; git add -f build; git commit -qm build`);
  box.write({
    "data/deep/rows": "rows",
    "dev.db": "x".repeat(2 * MB),
    ".env": "KEY=1",
    "build/notes": "mine",
  });
  const before = snapshot(box.dir);
  box.write({ "dist/a": "", "node_modules/a/b": "", "python/pyvenv.cfg": "", "made/CACHEDIR.TAG": "" });
  const mcp = await shellServer(box);
  assert.match(
    (await mcp.json("proc_run", { ...script("ls"), cwd: "dist" })).warnings[0],
    /^dist is in a cache/,
  );
  await mcp.json("fs_checkpoint", { name: "c" });
  for (const tool of ["fs_diff", "fs_undo"]) {
    const { warnings } = await mcp.json(tool, { [tool === "fs_diff" ? "since" : "to"]: "c" });
    assert.match(warnings[0], /^Not looked at.*: dist, made, node_modules, python\./);
  }
  const { warnings } = await mcp.json("proc_run", script("git clean -fdx"));
  assert.match(warnings[0], /^Gone, and not recorded.*: dist, made, node_modules, python\./);
  await mcp.json("fs_undo");
  assert.deepEqual(snapshot(box.dir), before);

  // The loss of a cache is the newest change, so a hurried undo does not take the edit before it.
  await mcp.json("fs_write_text", { path: "good", content: "edit" });
  box.write({ "dist/a": "" });
  await mcp.json("proc_run", script("rm -r dist"));
  assert.match((await mcp.json("fs_undo")).warnings[0], /not recorded.*: dist\./);
  assert.equal(box.read("good"), "edit");
});

posixTest("large files come back, and one that was overwritten beyond reach is named", async (box) => {
  sparse(box, "medium", 40);
  sparse(box, "huge", 3000);
  const mcp = await shellServer(box);
  const startOf = (name) => sh(box, `head -c ${name.length} ${name}; wc -c < ${name}`).trim();
  const [medium, huge] = ["medium", "huge"].map(startOf);
  for (
    const text of [
      "printf MEDIUM | dd of=medium conv=notrunc; rm huge",
      "echo > other; mv other huge; rm medium",
    ]
  ) {
    assert.equal((await mcp.json("proc_run", script(text))).warnings, undefined);
    await mcp.json("fs_undo");
    assert.deepEqual(["medium", "huge"].map(startOf), [medium, huge]);
  }
  const overwrite = "printf HUGE | dd of=huge conv=notrunc";
  assert.match(
    await mcp.error("proc_run", script(overwrite)),
    /overwrites huge, which is too large to record/,
  );
  const { warnings } = await mcp.json("proc_run", unread(box, overwrite));
  assert.match(warnings[0], /undo will not restore: huge\./);
});

posixTest(
  "over the budget the small files are still covered, and a new file that may be the only copy stays",
  async (box) => {
    // The budget has room for none of them beside the others, and the ignored ones go first.
    box.write({ ".gitignore": "photos/\n.env\n", ".env": "KEY=1", f: "old" });
    for (let index = 0; index < 9; index++) sparse(box, `photos/${index}`, 250);
    const mcp = await shellServer(box);
    const { warnings } = await mcp.json(
      "proc_run",
      unread(box, "echo new > f; rm .env; echo packed > photos.zip; rm photos/0"),
    );
    assert.match(warnings[0], /undo will not restore: photos\/0\./);
    assert.match((await mcp.json("fs_undo")).warnings.join(), /only copy.*: photos.zip\./);
    assert.deepEqual([box.read("f"), box.read(".env"), box.exists("photos.zip")], ["old", "KEY=1", true]);
    assert.equal(storeFiles(box, /large\/./).length, 8);
  },
);

posixTest(
  "what was moved in from an unrecorded place stays, and a move within the project goes back",
  async (box) => {
    box.write({ "node_modules/deep/patched.js": "mine", a: "a" });
    fs.writeFileSync(join(box.home, "download"), "only here");
    const mcp = await shellServer(box);
    await mcp.json("proc_run", script("sleep 0.05"));
    await mcp.json(
      "proc_run",
      unread(box, "mv node_modules/deep/patched.js ~/download .; mv a b; echo more >> b"),
    );
    assert.match((await mcp.json("fs_undo")).warnings[0], /only copy.*: download, patched.js\./);
    assert.deepEqual(fs.readdirSync(box.dir).sort(), ["a", "download", "node_modules", "patched.js"]);
  },
);

posixTest("a file that became a FIFO or lost its permissions is restored", async (box) => {
  box.write({ pipe: "1", closed: "2", "folder/inner": "3" });
  const before = snapshot(box.dir);
  const mcp = await shellServer(box);
  const result = await mcp.json(
    "proc_run",
    script("rm pipe; mkfifo pipe; echo new > closed; chmod 000 closed folder"),
  );
  assert.deepEqual(changedBy(box, result), ["modified closed", "modified folder", "modified pipe"]);
  await mcp.json("fs_undo");
  assert.deepEqual(snapshot(box.dir), before);
});

posixTest(
  "a file that a process is writing is not replaced, and its log does not hold up an undo",
  async (box) => {
    box.write({ ".gitignore": "*.log\n", "dev.log": "start\n", held: "old" });
    const mcp = await shellServer(box);
    await mcp.json("proc_run", script("echo request >> dev.log; echo new > held"));
    const writer = spawn("sh", [
      "-c",
      "exec 3>>held 4>>dev.log; echo more >&4; read line; exec 3>&-; : > ../closed; read line",
    ], { cwd: box.dir });
    box.defer(() => writer.kill());
    await eventually(() => box.read("dev.log").includes("more"));
    assert.match(
      await mcp.error("fs_undo", { force: true, paths: ["held"] }),
      new RegExp(`held is open for writing in sh \\(pid ${writer.pid}\\)`),
    );
    writer.stdin.write("\n");
    await eventually(() => box.exists("../closed"));
    assert.match((await mcp.json("fs_undo")).warnings[0], /still being written: dev.log\./);
    assert.deepEqual([box.read("held"), box.read("dev.log")], ["old", "start\nrequest\nmore\n"]);
  },
);
