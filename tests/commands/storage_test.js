import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { inflateSync, zstdDecompressSync } from "node:zlib";
import { checkStores } from "../../tools/_engines/history/storage/mod.ts";
import { needsGit, posixOnly } from "../support/machine.js";
import { eventually, test } from "../support/sandbox.js";

const SECRET = "hunter2-7f3a9c41d0e8";
const ZSTD_START = Buffer.from([0x28, 0xb5, 0x2f, 0xfd]);
const usesShell = posixOnly("sh");

function filesBelow(folder) {
  return fs.readdirSync(folder, { recursive: true }).map((name) => join(folder, name))
    .filter((path) => fs.lstatSync(path).isFile());
}

/** The bytes as they are, and all that unpacks from them: zstd frames, and git's deflated objects. */
function* readings(bytes) {
  yield bytes;
  for (const [start, unpack] of [[ZSTD_START, zstdDecompressSync], [0x78, inflateSync]]) {
    for (let at = -1; (at = bytes.indexOf(start, at + 1)) >= 0;) {
      if (unpack === inflateSync && ![0x01, 0x5e, 0x9c, 0xda].includes(bytes[at + 1])) continue;
      try {
        const next = unpack === inflateSync ? -1 : bytes.indexOf(start, at + 1);
        yield* readings(unpack(bytes.subarray(at, next < 0 ? undefined : next)));
      } catch {
        // Those bytes only looked like a start.
      }
    }
  }
}

function holdersOfSecret(box) {
  return filesBelow(box.state).filter((path) =>
    readings(fs.readFileSync(path)).some((bytes) => bytes.includes(SECRET))
  );
}

/** A server with `sh` and the other tools, and `git`, which is not recorded. */
async function session(box, cwd = box.dir) {
  box.configure({ allow_shell: true, sandbox: "off" });
  const server = await box.mcp(["--format", "json"], { cwd });
  const sh = (command) => server.json("proc_run", { command: ["sh", "-c", command], reason: "test" });
  const identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"];
  const git = (...words) =>
    execFileSync("git", [...identity, ...words], { cwd, env: box.env, stdio: "pipe" });
  return { ...server, sh, git };
}

async function succeeds(box, words, options) {
  const { code, stdout, stderr } = await box.cli(words, options);
  assert.equal(code, 0, stdout + stderr);
  return stdout;
}

test(
  "forget purges a file under every name and in every project, and the rest is still undone",
  async (box) => {
    const key = (version) => `TOKEN=${SECRET}\nVERSION=${version}\n`;
    const { json, sh, text } = await session(box);
    box.write({ "notes.txt": "old notes\n", "empty.txt": "", "list.json": "[]" });
    fs.mkdirSync(box.path("hollow"));
    await json("fs_write_text", { path: "draft/key", content: key(1) });
    await json("fs_replace_text", { path: "draft/key", old: "VERSION=1", new: "VERSION=2" });
    await json("fs_move", { source: "draft", destination: "conf" });
    await json("fs_write_text", { path: "conf/key", content: `AGAIN=${SECRET}\n`, append: true });
    const checkpoint = await json("fs_checkpoint", { name: "start" });
    assert.ok(checkpoint);
    const both = await sh("echo one >> conf/key; echo new notes > notes.txt; cp conf/key backup");
    await sh("mv conf/key moved");
    const edit = await json("fs_replace_text", { path: "moved", old: "VERSION=2", new: "VERSION=3" });
    await json("fs_undo", { change_id: edit.change_id });
    fs.linkSync(box.path("moved"), join(box.root, "second-name"));

    const other = join(box.root, "other");
    fs.mkdirSync(other);
    fs.copyFileSync(box.path("moved"), join(other, "borrowed"));
    fs.writeFileSync(join(other, "kept.txt"), "kept\n");
    const elsewhere = await session(box, other);
    const removal = await elsewhere.sh("rm borrowed kept.txt");
    await json("fs_delete", { path: "moved" });
    await json("fs_delete", { path: "backup" });
    assert.ok(holdersOfSecret(box).length >= 9, holdersOfSecret(box).join("\n"));

    const result = await box.json(["storage", "forget", "conf/key"]);
    assert.deepEqual(holdersOfSecret(box), []);
    assert.deepEqual(result.other_names.toSorted(), [box.path("draft/key"), box.path("moved")]);
    assert.deepEqual(result.same_content, [join(other, "borrowed"), box.path("backup")]);
    assert.deepEqual(result.workspaces.toSorted(), [other, box.dir]);
    assert.deepEqual(await checkStores(box.state), []);

    // The servers that were running meanwhile go on with the rewritten stores.
    assert.match(await elsewhere.text("fs_undo", { change_id: removal.change_id }), /Not restored.*borrowed/);
    assert.deepEqual(fs.readdirSync(other), ["kept.txt"]);
    assert.doesNotMatch(await text("fs_diff", { change_id: both.change_id }), new RegExp(SECRET));
    await json("fs_undo", { change_id: both.change_id, paths: ["notes.txt"] });
    assert.equal(box.read("notes.txt"), "old notes\n");
    const later = await sh("rm -r notes.txt empty.txt list.json hollow");
    await box.json(["storage", "forget", "list.json"]);
    await json("fs_undo", { change_id: later.change_id });
    assert.deepEqual([box.read("notes.txt"), box.read("empty.txt"), box.exists("hollow")], [
      "old notes\n",
      "",
      true,
    ]);

    const again = await box.cli(["storage", "forget", "conf/key"]);
    assert.equal(again.code, 1);
    assert.match(again.stdout, /^No history has a copy of /);
  },
  usesShell,
);

test(
  "forget drops the git objects and packs that hold the file, and says what it cannot reach",
  async (box) => {
    const { json, sh, git } = await session(box);
    const commit = () => (git("add", "-A"), git("commit", "-m", "step"));
    git("init");
    git("config", "core.autocrlf", "input");
    box.write({ "a.txt": "a\n", "secrets/.env": `KEY=${SECRET}\r\n` });
    commit();
    git("gc");
    await json("fs_checkpoint", { name: "packed" });
    box.write({ "secrets/.env": `KEY=${SECRET}\r\nMORE=1\r\n` });
    commit();
    await json("fs_checkpoint", { name: "loose" });
    fs.cpSync(box.path(".git/objects"), box.path("spare/objects"), { recursive: true });
    await json("fs_delete", { path: "spare", recursive: true });
    await json("proc_run", { command: ["sh", "-c", "cat secrets/.env; seq 100000"], reason: "test" });
    assert.equal(holdersOfSecret(box).filter((path) => path.includes("/objects/")).length, 2);

    const said = await succeeds(box, ["storage", "forget", "secrets"]);
    assert.deepEqual(holdersOfSecret(box), []);
    assert.match(said, /Dropped 4 git objects or packs[^]*still on the disk: \S+secrets\.[^]*1 command log/);
    git("fsck", "--strict");
    assert.equal((await box.json(["storage", "forget", "secrets", "--logs"])).logs, 1);

    // The file is unchanged, and the next snapshot must not take it to be stored already.
    const { change_id } = await sh("rm secrets/.env a.txt");
    await json("fs_undo", { change_id });
    assert.deepEqual([box.read("secrets/.env"), box.read("a.txt")], [`KEY=${SECRET}\r\nMORE=1\r\n`, "a\n"]);
  },
  usesShell,
);

test("forget follows a project that was moved, and finds a version that no record refers to", async (box) => {
  const { json, sh } = await session(box);
  box.write({ ".env": `FIRST=${SECRET}\n` });
  await sh("true");
  box.write({ ".env": `SECOND=${SECRET}\n` });
  await json("fs_replace_text", { path: ".env", old: "SECOND", new: "THIRD" });
  box.write({ ".env": `FOURTH=${SECRET}\n` });
  await sh("true");
  fs.rmSync(box.path(".env"));
  const moved = join(box.root, "moved");
  fs.renameSync(box.dir, moved);
  assert.equal(holdersOfSecret(box).length, 2);
  await succeeds(box, ["storage", "forget", join(moved, ".env")], { cwd: box.home });
  assert.deepEqual(holdersOfSecret(box), []);
}, usesShell);

test("storage shows what is kept, and clear frees only what it is asked to", async (box) => {
  const { json, sh, error } = await session(box);
  const cache = join(box.root, "cache", "codextools");
  const options = { env: { XDG_CACHE_HOME: join(box.root, "cache") } };
  const [idle, busy] = ["1.0.0-0123456789ab", "1.0.1-0123456789ab"];
  for (const name of [`${idle}.77.AbCdEf`, busy, "state"]) {
    fs.mkdirSync(join(cache, name), { recursive: true });
  }
  fs.symlinkSync(`${idle}.77.AbCdEf`, join(cache, idle));
  fs.writeFileSync(join(cache, idle, "deno"), "x".repeat(5000));
  const isLinux = Deno.build.os === "linux";
  if (isLinux) {
    fs.copyFileSync("/bin/sh", join(cache, busy, "sh"));
    const { output } = box.start(["-c", "echo up; read line"], { program: [join(cache, busy, "sh")] });
    await eventually(() => output.stdout, "the other build to run");
  }
  const login = { saved_at: "2026-01-02T03:04:05.000Z", sites: ["shop.test"] };
  box.write({ "big.bin": randomBytes(200_000) });
  await sh("rm big.bin; seq 100000");
  fs.mkdirSync(join(box.state, "logins"));
  fs.writeFileSync(join(box.state, "logins/shop.json"), JSON.stringify({ ...login, cookies: [SECRET] }));

  const use = await box.json(["storage"], options);
  assert.deepEqual(use.workspaces.map(({ folder, changes }) => [folder, changes]), [[box.dir, 1]]);
  assert.ok(use.workspaces[0].bytes > 200_000 && use.logs.bytes > 500_000 && use.audit.bytes > 0);
  assert.deepEqual([use.builds[0], use.logins], [
    { name: idle, bytes: 5000, running: false },
    [{ name: "shop", ...login }],
  ]);
  const shown = await succeeds(box, ["storage"], options);
  assert.match(shown, /work \(1 change, last [^]*1 command log[^]*shop: shop\.test \(saved 2026-01-02\)/);
  assert.ok(!shown.includes(SECRET));

  for (
    const [words, cause] of [
      [["clear", "--logs", "--login", "../audit"], /no saved login.*Saved: shop/s],
      [["clear", "src"], /no history of its own.*It is part of/s],
      [["clear", ""], /path is empty/],
      [["--logs"], /takes no --logs/],
    ]
  ) assert.match((await box.cli(["storage", ...words])).stderr, cause);
  const freed = await box.json(["storage", "clear", "--logs", "--builds", "--login", "shop"], options);
  assert.deepEqual([freed.workspaces, freed.logs, freed.logins], [[], 1, ["shop"]]);
  assert.deepEqual(fs.readdirSync(cache).sort(), isLinux ? [busy, "state"] : ["state"]);

  const { process_id } = await json("proc_start", { command: ["sleep", "600"], reason: "test" });
  assert.match((await box.cli(["storage", "clear"])).stderr, /still running in .*Nothing was dropped/s);
  await json("proc_stop", { process_id });
  await json("fs_write_text", { path: "a.txt", content: "a\n" });
  await eventually(async () => (await box.cli(["storage", "clear"])).code === 0, "the command's record");
  assert.deepEqual((await box.json(["storage"], options)).workspaces, []);
  await error("fs_undo");
  await json("fs_undo", { change_id: (await sh("rm a.txt")).change_id });
  assert.equal(box.read("a.txt"), "a\n");

  fs.rmSync(box.dir, { recursive: true });
  assert.match(await succeeds(box, ["storage", "clear", box.dir], { cwd: box.home }), /work: 2 changes/);
}, usesShell);

test(
  "a check finds a zeroed block and a lost object, until a snapshot has stored them again",
  async (box) => {
    const { json, git } = await session(box);
    box.write({ "data.bin": randomBytes(100_000) });
    git("init");
    git("hash-object", "-w", "data.bin");
    await json("fs_checkpoint", { name: "first" });
    assert.deepEqual(await checkStores(box.state), []);
    const stored = filesBelow(join(box.state, "snapshots"));
    const pack = stored.find((path) => path.endsWith(".pack"));
    fs.writeFileSync(pack, fs.readFileSync(pack).fill(0, 50_000, 54_096));
    fs.rmSync(stored.find((path) => /objects.[0-9a-f]+$/.test(path)));
    for (const _time of [1, 2]) {
      const [{ folder, count, paths }] = await checkStores(box.state);
      assert.deepEqual([folder, count, paths.at(-1)], [box.dir, 2, box.path("data.bin")]);
    }
    await json("fs_checkpoint", { name: "second" });
    assert.deepEqual(await checkStores(box.state), []);
  },
  needsGit(),
);
