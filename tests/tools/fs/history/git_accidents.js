// Git commands that lose something, for any version of git and any way of keeping refs.
import assert from "node:assert/strict";
import fs from "node:fs";
import { emptyFolder, snapshot } from "../../../support/trees.js";
import { script, sh, shellServer } from "./support.js";

const commit = (name, text = name) => `echo ${text} > ${name}; git add ${name}; git commit -qm ${name}`;
const LOCAL = "-c protocol.file.allow=always";

/** A clone that is behind its remote, with a submodule, a worktree, branches, stashes and unsaved work. */
const setUp = (initFlags) => `
  git init -q ${initFlags} -b main ../library; (cd ../library; ${commit("lib")})
  git init -q ${initFlags} -b main .; printf 'ignored\\ntrees/\\n' > .gitignore; git add .; ${
  commit("one")
}; ${commit("two")}
  git ${LOCAL} submodule -q add ../library sub; ${commit("clash")}; git tag -am tag v1
  git checkout -qb topic HEAD~0; ${commit("clash", "topic")}; git checkout -q main; ${
  commit("clash", "main")
}; ${commit("three")}
  git branch spare; git worktree add -q trees/side -b side; echo side > trees/side/unsaved
  git clone -q --bare . ../remote; git remote add origin ../remote; git fetch -q; git branch -qu origin/main
  git clone -q ../remote ../mate; (cd ../mate; ${commit("theirs")}; git push -q)
  for n in 1 2; do echo stash$n > one; git stash -q; done
  echo mine > ignored; echo mine > untracked; echo unsaved > sub/lib; cp -a . ../pristine; cp -a ../remote ../pristine-remote`;

const DIRTY = "echo staged > two; git add two; echo unstaged >> two";

/** Each is [what prepares it, the accident]. */
const ACCIDENTS = [
  ["", "git merge topic"],
  ["", "git rebase topic"],
  ["git merge topic || true", "git merge --abort"],
  ["git rebase topic || true", "git rebase --abort"],
  ["", "git pull -q --ff-only"],
  [DIRTY, "git reset -q --hard HEAD~3"],
  [DIRTY, "git commit -qa --amend -m amended"],
  [DIRTY, "git stash -u"],
  ["", "git stash pop; git checkout .; git stash pop; git reset --hard"],
  [
    "",
    "git stash clear; git branch -D topic; git tag -d v1; git reflog expire --expire=now --all; git gc -q --prune=now",
  ],
  ["", "git checkout -q --detach HEAD~1; git branch -m spare spare/renamed; git remote remove origin"],
  [DIRTY, "git rm -qrf .; rm -rf .git"],
  [DIRTY, "rm -rf .git; git init -q; git add one; git commit -qm fresh"],
  ["", "git submodule deinit -f sub; rm -rf .git/modules"],
  ["", "git mv sub moved"],
  ["", "cd sub; git commit -qam inner; git checkout -qb elsewhere"],
  ["", "git worktree remove --force trees/side; git branch -D side"],
  ["", "git worktree add -q trees/new -b new; git clone -q ../library cloned"],
  ["", "rm -rf .git/objects/??"],
];

/** What may happen between an accident and its undo. */
const INTERLUDES = [
  "",
  "git status",
  "git -c gc.reflogExpireUnreachable=now gc -q --prune=now",
];

/** All that git says of the repository. A remote's branches are left out, as they are not moved back. */
export function gitState(box, cwd = box.dir) {
  const state = `git status --porcelain --ignored; git symbolic-ref -q HEAD || true; git ls-files --stage -v
    git log --format='%H %D' --branches --tags --decorate-refs-exclude='refs/remotes' HEAD | sort
    git stash list --format='%H %gs'; git config --local --list; git worktree list; git remote
    git fsck --no-dangling --no-reflogs; ls "$(git rev-parse --git-dir)" | grep -E '^(MERGE_HEAD|rebase-)' || true`;
  return sh(box, `set +e; for d in . sub; do [ -e $d/.git ] && (cd $d; ${state}) 2>&1; done; true`, cwd);
}

/** Runs each accident, undoes it after an interlude, and for some redoes and undoes it again. */
export async function assertAccidentsAreUndone(box, initFlags = "") {
  sh(box, setUp(initFlags));
  const mcp = await shellServer(box);
  for (const [index, [prepare, accident]] of ACCIDENTS.entries()) {
    emptyFolder(box.dir);
    sh(box, `cp -a ../pristine/. .; git status; ${prepare}`);
    const before = [snapshot(box.dir), gitState(box)];
    const { change_id, git_changes, stderr } = await mcp.json("proc_run", script(accident));
    assert.ok(git_changes, `${accident}: ${stderr}`);
    const after = index % 4 === 0 && [snapshot(box.dir), gitState(box)];
    sh(box, `(${INTERLUDES[index % 3] || ":"}) || true`);
    const undo = await mcp.json("fs_undo", { change_id });
    assert.deepEqual([accident, snapshot(box.dir), gitState(box)], [accident, ...before]);
    if (!after) continue;
    const redo = await mcp.json("fs_undo", { change_id: undo.change_id });
    assert.deepEqual([accident, snapshot(box.dir), gitState(box)], [accident, ...after]);
    await mcp.json("fs_undo", { change_id: redo.change_id });
    assert.deepEqual([accident, snapshot(box.dir), gitState(box)], [accident, ...before]);
  }
  assert.ok(fs.existsSync(box.path(".git")));
}
