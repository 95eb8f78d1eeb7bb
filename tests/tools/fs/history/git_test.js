import assert from "node:assert/strict";
import fs from "node:fs";
import { delimiter, join } from "node:path";
import { snapshot } from "../../../support/trees.js";
import { assertAccidentsAreUndone, gitState } from "./git_accidents.js";
import { COMMIT_ALL, posixTest, script, sh, shellServer } from "./support.js";

const START = "git init -qb main; echo 1 > f; git add f; git commit -qm one; echo 2 > f; git commit -qam two";

posixTest("git's accidents are undone, also after a status or a gc", (box) => assertAccidentsAreUndone(box));

posixTest("a commit on another branch stays, and one on the same branch stops the undo", async (box) => {
  sh(box, `${START}; git branch other; git init -q --bare ../remote; git remote add origin ../remote`);
  const mcp = await shellServer(box);
  const log = () =>
    sh(box, "git log --format=%s main; echo; git log --format=%s other").replaceAll("\n", " ");
  await mcp.json("proc_run", script("git reset -q --hard HEAD~1"));
  sh(box, "git switch -q other; echo g > g; git add g; git commit -qm three");
  assert.match(await mcp.error("fs_undo"), /HEAD is at other and no longer at main/);
  sh(box, "git switch -q main; echo staged > h; git add h");
  await mcp.json("fs_undo");
  assert.deepEqual([log(), sh(box, "git status --porcelain")], ["two one  three two one ", "A  h\n"]);

  await mcp.json("proc_run", script("git commit -qm pushed; git push -q origin main"));
  sh(box, "git commit -q --allow-empty -m later");
  const state = gitState(box);
  assert.match(await mcp.error("fs_undo"), /In git, since .*: main has moved to/);
  assert.equal(gitState(box), state);
  sh(box, "git reset -q HEAD~1");
  assert.match((await mcp.json("fs_undo")).warnings[0], /also on origin\/main/);
  assert.deepEqual([log(), sh(box, "git log -1 --format=%s origin/main")], [
    "two one  three two one ",
    "pushed\n",
  ]);
});

posixTest(
  "an undo that git refuses leaves the files as they were, and recording starts no git",
  async (box) => {
    sh(box, START);
    // This git notes each start, and fails to move a ref.
    const fake = join(box.root, "bin");
    fs.mkdirSync(fake);
    const real = sh(box, "command -v git").trim();
    fs.writeFileSync(
      join(fake, "git"),
      `#!/bin/sh\necho >> ${fake}/starts\ncase "$*" in *update-ref*) exit 1; esac\nexec ${real} "$@"`,
      { mode: 0o755 },
    );
    const env = { PATH: fake + delimiter + box.env.PATH };
    await box.json(["proc-run", "--reason", "test", "--", real, "reset", "--hard", "HEAD~1"], { env });
    assert.equal(fs.existsSync(join(fake, "starts")), false);
    const after = [snapshot(box.dir), gitState(box)];
    assert.match(
      (await box.cli(["fs-undo"], { env })).stderr,
      /git update-ref failed[^]*Nothing was changed/,
    );
    assert.deepEqual([snapshot(box.dir), gitState(box)], after);
    await box.json(["fs-undo"]);
    assert.equal(box.read("f"), "2\n");
  },
);

posixTest("every form of the index is read by what it stages", async (box) => {
  const forms = {
    flags: ["", "touch added; git add -N added; git update-index --skip-worktree kept"],
    compressed: ["", "git update-index --index-version 4"],
    split: ["", "git update-index --split-index"],
    sha256: ["--object-format=sha256", ":"],
  };
  const mcp = await shellServer(box);
  for (const [cwd, [flag, convert]] of Object.entries(forms)) {
    box.write({
      [`${cwd}/a/${"长".repeat(60)}`]: "",
      [`${cwd}/f`]: "1",
      [`${cwd}/kept`]: "1",
      [`${cwd}/gone`]: "",
    });
    const folder = box.path(cwd);
    sh(
      box,
      `git init -q ${flag}; git add -A; git commit -qm all; ${convert}; echo 2 > f; git add f; git rm -q gone`,
      folder,
    );
    const refreshed = await mcp.json("proc_run", {
      ...script("touch f a/*; git status; git fetch . HEAD"),
      cwd,
    });
    assert.equal(refreshed.change_id, undefined, cwd);
    const before = gitState(box, folder);
    await mcp.json("proc_run", { ...script("git reset -q --hard"), cwd });
    sh(box, "git status", folder);
    await mcp.json("fs_undo");
    assert.equal(gitState(box, folder), before, cwd);
  }
});

posixTest("in a second worktree, undo restores its own state and leaves the other's branch", async (box) => {
  sh(box, `mkdir main; cd main; ${START}; git worktree add -q ../side -b side; git branch spare`);
  const mcp = await shellServer(box, [], { cwd: box.path("side") });
  await mcp.json(
    "proc_run",
    script(
      "git reset -q --hard HEAD~1; git branch -D spare; git -C ../main commit -q --allow-empty -m theirs",
    ),
  );
  await mcp.json("fs_undo");
  const branches = sh(
    box,
    "git for-each-ref --format='%(refname:short) %(subject)'; git status --porcelain",
    box.path("side"),
  );
  assert.equal(branches, "main theirs\nside two\nspare two\n");
});

posixTest("going back to a checkpoint brings back refs and stashes, but moves no branch", async (box) => {
  sh(
    box,
    `${START}; git branch spare; echo 3 > f; git stash -q; git switch -qc topic HEAD~1; echo 4 > f; git commit -qam four; git switch -q main`,
  );
  const mcp = await shellServer(box);
  await mcp.json("fs_checkpoint", { name: "c" });
  const before = gitState(box);
  sh(box, "git branch -D spare; git stash clear; git merge topic || true");
  await mcp.json("fs_undo", { to: "c" });
  assert.equal(gitState(box), before);

  sh(box, "echo 5 > f; git commit -qam five; git switch -q topic");
  assert.match(await mcp.error("fs_undo", { to: "c" }), /taken at main, and HEAD is now at topic/);
  sh(box, "git switch -q main");
  await mcp.json("fs_undo", { to: "c" });
  assert.equal(sh(box, "cat f; git log -1 --format=%s; git status --porcelain"), "2\nfive\n M f\n");
  sh(box, "rm -rf .git");
  await mcp.json("fs_undo", { to: "c" });
  assert.equal(gitState(box), before);
});

posixTest("the rules block does not stand in the way of an undo", async (box) => {
  box.write({ f: "" });
  sh(box, COMMIT_ALL);
  box.write({ "AGENTS.md": "My rules" });
  const { change_id } = await box.json(["proc-run", "--reason", "test", "--", "git", "clean", "-f"]);
  await box.cli(["rules", "sync"]);
  assert.ok(box.exists("AGENTS.md"));
  assert.equal((await box.json(["fs-undo"])).undone, change_id);
  assert.equal(box.read("AGENTS.md"), "My rules");
});
