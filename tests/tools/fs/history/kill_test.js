import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { FAULTY_PROGRAM } from "../../../support/faults.js";
import { eventually, isAlive, test } from "../../../support/sandbox.js";
import { emptyFolder, snapshot } from "../../../support/trees.js";
import {
  COMMIT_ALL,
  JSON_REPLIES,
  makePruningDue,
  posixTest,
  script,
  sh,
  shellServer,
  storeFiles,
} from "./support.js";

const CHANGE = "echo 2 > a; rm -r d; ln -s a d; echo > new";

function reset(box) {
  emptyFolder(box.dir);
  box.write({ a: "1", "d/x": "x" });
  return snapshot(box.dir);
}

/** Runs the CLI with a fault at its first change to the disk, then at its second, until it has no more. */
async function atEachStep(box, kind, prepare, check) {
  for (let step = 1; step < 100; step++) {
    const result = await box.cli(await prepare(), {
      program: FAULTY_PROGRAM,
      env: { FAULT: `${kind} ${step}` },
    });
    await check(result, `step ${step}: ${result.stderr}`);
    if (!result.stderr.includes("injected")) return assert.ok(step > 10);
  }
  assert.fail("The steps do not end.");
}

for (const kind of ["kill", "fail", "zero"]) {
  posixTest(`a command can be undone when its recording is made to ${kind} at each step`, async (box) => {
    const mcp = await shellServer(box);
    const marker = `: ${box.root}-command`;
    let before;
    await atEachStep(box, kind, () => {
      before = reset(box);
      fs.rmSync(`${box.state}/snapshots`, { recursive: true, force: true });
      return ["proc-run", "--reason", "test", "--", "sh", "-c", `${marker}; ${CHANGE}`];
    }, async (_, where) => {
      await eventually(() => spawnSync("pgrep", ["-f", marker]).status === 1, "the command to end");
      if (isDeepStrictEqual(snapshot(box.dir), before)) {
        // What was left of the store must still work.
        reset(box);
        await mcp.json("proc_run", script(CHANGE));
      }
      const commands = (await mcp.json("fs_history")).changes.filter((each) => each.kind === "command");
      assert.equal(commands.length, 1, where);
      await mcp.json("fs_undo", { change_id: commands[0].change_id });
      assert.deepEqual(snapshot(box.dir), before, where);
    });
  });
}

posixTest("the undo of a command is all or nothing when it is killed at each step", async (box) => {
  const mcp = await shellServer(box);
  let before, after, change_id;
  await atEachStep(box, "kill", async () => {
    before = reset(box);
    ({ change_id } = await mcp.json("proc_run", script(CHANGE)));
    after = snapshot(box.dir);
    return ["fs-undo", change_id];
  }, async (_, where) => {
    const { changes: [newest], warnings } = await mcp.json("fs_history");
    assert.equal(warnings, undefined, where);
    if (newest.undoes !== change_id) {
      assert.deepEqual(snapshot(box.dir), after, where);
      await mcp.json("fs_undo", { change_id });
    }
    assert.deepEqual(snapshot(box.dir), before, where);
  });
});

posixTest("the undo of a git command is all or nothing when it is killed at each step", async (box) => {
  sh(
    box,
    `echo 1 > f; ${COMMIT_ALL}; git branch spare; echo 2 > f; git stash -q; echo 3 > f; git commit -qam later`,
  );
  const mcp = await shellServer(box);
  const state = () => [box.read("f"), sh(box, "git show-ref; git stash list; git status --porcelain")];
  const before = state();
  let after, change_id;
  await atEachStep(box, "kill", async () => {
    if (!after || isDeepStrictEqual(state(), before)) {
      ({ change_id } = await mcp.json(
        "proc_run",
        script("git reset -q --hard HEAD~1; git branch -D spare; git stash clear"),
      ));
    }
    after = state();
    return ["fs-undo", change_id];
  }, async (_, where) => {
    const { changes: [newest], warnings } = await mcp.json("fs_history", { limit: 1 });
    assert.deepEqual([warnings, state()], [undefined, newest.undoes === change_id ? before : after], where);
  });
});

for (const kind of ["cut", "zero"]) {
  test(`an edit can be taken back after a power cut at each step, when unflushed bytes are ${kind}`, async (box) => {
    const mcp = await box.mcp(JSON_REPLIES);
    const patch = "*** Begin Patch\n*** Update File: a\n-1\n+2\n*** Update File: hard\n-shared\n+in place\n" +
      "*** Delete File: d/x\n*** Add File: new\n+new\n*** End Patch";
    let before, known;
    await atEachStep(box, kind, async () => {
      reset(box);
      box.write({ hard: "shared\n" });
      fs.linkSync(box.path("hard"), box.path("twin"));
      before = snapshot(box.dir);
      known = (await mcp.json("fs_history", { limit: 1 })).changes[0]?.change_id;
      return ["fs-apply-patch", `--patch=${patch}`];
    }, async (_, where) => {
      const { changes: [newest], warnings } = await mcp.json("fs_history", { limit: 1 });
      assert.equal(warnings, undefined, where);
      // The change was whole, but its files had not reached the disk.
      if (newest?.change_id !== known) {
        await mcp.json("fs_undo", { change_id: newest.change_id, force: true });
      }
      assert.deepEqual(snapshot(box.dir), before, where);
    });
  });
}

posixTest(
  "a prune that runs out of space leaves no partial pack, and is not tried again at once",
  async (box) => {
    const mcp = await shellServer(box);
    let failures = 0;
    await atEachStep(box, "fail", async () => {
      fs.rmSync(`${box.state}/snapshots`, { recursive: true, force: true });
      box.write({ f: "kept", waste: randomBytes(5000) });
      makePruningDue(box, (await mcp.json("fs_checkpoint")).checkpoint_id);
      fs.rmSync(box.path("waste"));
      return ["fs-checkpoint"];
    }, ({ stderr }, where) => {
      const packs = storeFiles(box, /\.pack$/);
      // Only the old pack's removal is left to the next prune.
      if (packs.length > 1) {
        return assert.match(
          fs.readFileSync(storeFiles(box, /index$/)[0], "utf8"),
          /^pack [^]*pruned [1-9]\d+ \d+\n$/,
          where,
        );
      }
      if (
        /could not be pruned/.test(stderr) &&
        /pruned [1-9]\d+ \d+\n$/.test(fs.readFileSync(storeFiles(box, /index$/)[0], "utf8"))
      ) failures++;
    });
    assert.ok(failures >= 3);
  },
);

posixTest("a checkpoint survives when pruning is killed at each step", async (box) => {
  const mcp = await shellServer(box);
  let before;
  await atEachStep(box, "kill", async () => {
    fs.rmSync(`${box.state}/snapshots`, { recursive: true, force: true });
    before = reset(box);
    await mcp.json("fs_checkpoint", { name: "kept" });
    sh(box, `${CHANGE}; head -c 5000 /dev/urandom > waste`);
    makePruningDue(box, (await mcp.json("fs_checkpoint")).checkpoint_id);
    fs.rmSync(box.path("waste"));
    return ["fs-checkpoint"];
  }, async (_, where) => {
    await mcp.json("fs_undo", { to: "kept" });
    assert.deepEqual(snapshot(box.dir), before, where);
  });
  assert.equal(storeFiles(box, /\.pack$/).length, 1);
});

posixTest("after a server is killed its command is undone, without what was written later", async (box) => {
  const before = reset(box);
  const killed = await shellServer(box);
  killed.call("proc_run", script(`${CHANGE}; sleep 600`)).catch(() => {});
  await eventually(() => box.exists("new"));
  Deno.kill(killed.pid, "SIGKILL");
  await eventually(() => !isAlive(killed.pid));
  // A command gets two seconds to end, and a file's time of change is rounded down to a second.
  await new Promise((resolve) => setTimeout(resolve, 3200));
  box.write({ mine: "later" });
  const [{ change_id, interrupted }] = (await box.json(["fs-history"])).changes;
  const { warnings } = await box.json(["fs-undo", change_id]);
  assert.match(warnings[0], /Left alone.*: mine\./);
  const { mine, ...rest } = snapshot(box.dir);
  assert.deepEqual([interrupted, mine.slice(4), rest], [true, "later", before]);
  await box.json(["fs-undo", change_id, "--force"]);
  assert.deepEqual(snapshot(box.dir), before);
});
