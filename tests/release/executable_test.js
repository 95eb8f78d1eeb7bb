import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { BUNDLE_FLAGS } from "#base/system/bundle_flags.mjs";
import { writeNativeSources } from "../../scripts/release/native.ts";
import { smokeTest } from "../../scripts/release/smoke.ts";
import { stage } from "../../scripts/release/stage.ts";
import { ROOT, test } from "../support/sandbox.js";
import { assertShippedPartsRun } from "../support/shipped_parts.js";
import { BROKEN_PROJECT, run } from "./support.js";

const COMPILE = [Deno.execPath(), "run", "-A", join(ROOT, "scripts/compile.ts")];

/** Variables that send every download to a local proxy, which refuses it. */
function offline(box) {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  box.defer(() => listener.close());
  (async () => {
    for await (const connection of listener) connection.close();
  })();
  const proxy = `http://127.0.0.1:${listener.addr.port}`;
  // An empty Deno folder, as a runtime that was downloaded earlier would be used.
  return {
    HTTPS_PROXY: proxy,
    https_proxy: proxy,
    NO_PROXY: "",
    no_proxy: "",
    DENO_DIR: join(box.root, "deno"),
  };
}

test("when the native form fails the smoke test, compile builds the self-unpacking form", async (box, t) => {
  const file = join(box.root, "my tools", "codextools");
  // Deno itself stands in for denort, so deno compile succeeds and its result is not the program.
  const { stdout, stderr } = await run([...COMPILE, "--output", file], ROOT, { DENORT_BIN: Deno.execPath() });
  const cache = join(box.root, "缓 存", "codextools");
  const options = { program: [file], env: { XDG_CACHE_HOME: join(cache, "..") } };
  const version = async () => assert.match((await box.cli(["--version"], options)).stdout, /^codextools /);
  const unpacked = () => join(cache, fs.readdirSync(cache).sort()[0]);
  box.write(BROKEN_PROJECT);

  await t.step("and says why; it is at most 95 MB", () => {
    assert.match(stderr, /in place of the native form. It fails the smoke test at first starts/);
    assert.match(stdout, /self-unpacking form. It passes the smoke test/);
    assert.ok(fs.statSync(file).size <= 95e6);
  });

  await t.step("a download that was cut short is an error, and leaves nothing", async () => {
    const cut = join(box.root, "cut");
    fs.writeFileSync(cut, fs.readFileSync(file).subarray(0, 5e6), { mode: 0o755 });
    const { code, stderr } = await box.cli(["--version"], { ...options, program: [cut] });
    assert.deepEqual([code, fs.readdirSync(cache)], [1, []]);
    assert.match(stderr, /cannot unpack/);
  });

  await t.step("simultaneous first runs all succeed, and leave one private copy", async () => {
    await Promise.all([version(), version(), version(), version()]);
    assert.equal(fs.readdirSync(cache).length, 2, "a link and its folder");
    assert.equal(fs.statSync(unpacked()).mode & 0o777, 0o700);
    assert.match(
      fs.readFileSync(join(unpacked(), "dist/THIRD-PARTY-LICENSES.txt"), "utf8"),
      /^zod .*\n\nMIT/m,
    );
  });

  await t.step("it runs a terminal, a code tool and a document, and has their licences", async () => {
    await assertShippedPartsRun(box, options);
    const read = (path) => fs.readFileSync(join(unpacked(), path), "utf8");
    for (
      const name of ["@ast-grep/cli", "@xterm/headless", "numfmt", "saxen", "unpdf", "pdfjs-dist"]
    ) {
      assert.match(read("dist/THIRD-PARTY-LICENSES.txt"), new RegExp(`^${name} \\d.*\n\n\\s*[^-\\s]`, "m"));
    }
    assert.match(read("dist/cmaps/LICENSE"), /Adobe/);
    assert.match(read("node_modules/node-pty/LICENSE"), /Permission is hereby granted/);
  });

  await t.step("it recovers when the cache was cleaned, and unpacking leaves stdin alone", async () => {
    fs.rmSync(fs.realpathSync(unpacked()), { recursive: true });
    assert.equal((await box.cli(["fs-write", "a.txt"], { ...options, stdin: "piped" })).code, 0);
    assert.equal(box.read("a.txt"), "piped");
  });

  await t.step("it repairs a cache that lacks one file, and removes what a killed start left", async () => {
    const left = `${unpacked()}.999999999.abcdef`;
    fs.mkdirSync(left);
    const licence = join(unpacked(), "dist/THIRD-PARTY-LICENSES.txt");
    fs.rmSync(licence);
    await version();
    assert.deepEqual([fs.existsSync(licence), fs.readdirSync(cache).length], [true, 2]);
  });

  await t.step("it repairs an emptied main.js, with which every check would pass", async () => {
    fs.truncateSync(join(unpacked(), "dist/main.js"));
    assert.equal((await box.cli(["fs-search", "piped", "a.txt", "--expect-none"], options)).code, 1);
    await version();
  });

  await t.step("a warm start needs no other program, and install registers the file itself", async () => {
    const program = ["/bin/sh", "-c", '"../my tools/codextools" "$@"', "sh"];
    const env = { ...options.env, PATH: "" };
    assert.equal((await box.json(["install", "claude", "--print"], { program, env })).entry.command, file);
  });
});

test("without denort, the native form is refused with that reason", async (box) => {
  const [staged, scratch] = ["staged", "scratch"].map((name) => fs.mkdtempSync(join(box.root, name)));
  const source = `import { buildNative } from "./scripts/release/native.ts";
    await buildNative(...Deno.args).catch((error) => console.log(error.constructor.name, error.message));`;
  const { stdout } = await run(
    [Deno.execPath(), "eval", source, staged, scratch, box.path("a")],
    ROOT,
    offline(box),
  );
  assert.match(stdout, /^RuntimeUnreachable deno compile cannot download its runtime/);
});

// Deno runs the very files that it would compile, as its runtime for compiled programs may not be at hand.
test("the native form's entry passes the smoke test, and repairs its cache", async (box) => {
  const [staged, sources] = ["staged", "sources"].map((name) => fs.mkdtempSync(join(box.root, name)));
  await stage(staged);
  writeNativeSources(staged, sources);
  const program = [Deno.execPath(), "run", "-A", ...BUNDLE_FLAGS, join(sources, "start.js")];
  await smokeTest(program);

  const options = { program, env: { XDG_CACHE_HOME: join(box.root, "缓 存#1") } };
  box.write({ ...BROKEN_PROJECT, "a.txt": "TODO\n" });
  const search = async () =>
    assert.match((await box.cli(["fs-search", "TODO", "a.txt"], options)).stdout, /TODO/);
  await search();
  const [unpacked] = fs.globSync(join(options.env.XDG_CACHE_HOME, "codextools/*"));
  fs.truncateSync(join(unpacked, "dist/main.js"));
  fs.rmSync(join(unpacked, "node_modules/@vscode"), { recursive: true });
  await search();
  assert.equal(fs.statSync(unpacked).mode & 0o777, 0o700);
});
