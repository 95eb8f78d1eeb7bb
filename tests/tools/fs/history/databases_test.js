// Real SQLite, through Python's module, in both journal modes.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { eventually } from "../../../support/sandbox.js";
import { changedBy, posixTest, script, sh, shellServer } from "./support.js";

const OPEN = "import os, sqlite3, sys; db = sqlite3.connect('data/app.db', isolation_level=None)";
/** Without a clean end, a log of commits stays beside the database. */
const sql = (text, { crash = false } = {}) =>
  `python3 -c "${OPEN}; db.executescript('${text}')${crash ? "; os._exit(0)" : ""}"`;
const ROWS = "insert into t select randomblob(900) from (select 1 from t limit 500)";
const report = (box) =>
  sh(
    box,
    `cp -r data ../copy; cd ..; mkdir -p look; rm -rf look/data; mv copy look/data; cd look
    python3 -c "${OPEN}; print(*db.execute('pragma integrity_check').fetchone(), *db.execute('select count(*) from t').fetchone())"`,
  ).trim();

function create(box, mode) {
  box.write({ ".gitignore": "data/\n", "code.py": "old", "data/.keep": "" });
  sh(
    box,
    sql(`pragma journal_mode=${mode}; create table t(x); insert into t values (1); ${`${ROWS};`.repeat(9)}`),
  );
  sh(box, sql(ROWS, { crash: true }));
  assert.equal(report(box), "ok 1012");
}

for (const mode of ["wal", "delete"]) {
  posixTest(`${mode}: a database goes back whole, or stays whole`, async (box) => {
    create(box, mode);
    const mcp = await shellServer(box);
    await mcp.json("fs_checkpoint", { name: "c" });
    box.write({ "code.py": "new" });
    sh(box, sql(ROWS));
    await mcp.json("fs_undo", { to: "c" });
    assert.deepEqual([box.read("code.py"), report(box)], ["old", "ok 1512"]);

    assert.equal(
      (await mcp.json("proc_run", script(sql("select * from t", { crash: true })))).change_id,
      undefined,
    );
    for (const crash of [false, true]) {
      const dropped = await mcp.json("proc_run", script(sql("drop table t", { crash })));
      assert.deepEqual(changedBy(box, dropped), ["modified data/app.db"]);
      await mcp.json("fs_undo", { paths: [crash ? "data/app.db" : "data"] });
      assert.equal(report(box), "ok 1512");
    }

    await mcp.json("proc_run", script(sql("delete from t where rowid > 5")));
    sh(box, sql(ROWS, { crash: true }));
    assert.match(await mcp.error("fs_undo"), /app.db.* changed since/);
    assert.equal(report(box), "ok 10");
    await mcp.json("fs_undo", { force: true });
    assert.equal(report(box), "ok 1512");
  });

  posixTest(
    `${mode}: under a live writer an undo is refused, and what was captured meanwhile is whole`,
    async (box) => {
      create(box, mode);
      const loop =
        `${OPEN}\nimport time\ndb.execute('pragma wal_autocheckpoint=8'); db.execute('pragma synchronous=off')\nwhile True: db.execute('update t set x=randomblob(900) where rowid%50=abs(random())%50'); open('../writing', 'w').close(); time.sleep(0.01)`;
      const writer = spawn("python3", ["-c", loop], { cwd: box.dir });
      box.defer(() => writer.kill());
      await eventually(() => box.exists("../writing"));
      const mcp = await shellServer(box);
      const results = [];
      for (let round = 0; round < 3; round++) results.push(await mcp.json("proc_run", script("sleep 0.05")));
      const captured = results.filter(({ changed_count }) => changed_count > 0);
      for (const { change_id } of captured) {
        assert.match(
          await mcp.error("fs_undo", { change_id, force: true }),
          new RegExp(`open for writing in python3 \\(pid ${writer.pid}`),
        );
      }
      // If the writer never paused, the reply says that the database is not recorded.
      for (const result of results) {
        assert.ok(captured.includes(result) || !result.change_id || /app.db/.test(result.warnings));
      }
      writer.kill("SIGKILL");
      await once(writer, "exit");
      assert.equal(report(box), "ok 1012");
      for (const { change_id } of captured.toReversed()) {
        await mcp.json("fs_undo", { change_id, force: true });
        assert.equal(report(box), "ok 1012");
      }
    },
  );
}
