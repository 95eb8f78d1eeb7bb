import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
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

test("without denort, compile builds the self-unpacking form", async (box, t) => {
  const file = join(box.root, "my tools", "codextools");
  const { stdout } = await run([...COMPILE, "--output", file], ROOT, offline(box));
  const cache = join(box.root, "缓 存", "codextools");
  const options = { program: [file], env: { XDG_CACHE_HOME: join(cache, "..") } };
  const version = async () => assert.match((await box.cli(["--version"], options)).stdout, /^codextools /);
  const unpacked = () => join(cache, fs.readdirSync(cache).sort()[0]);
  box.write(BROKEN_PROJECT);

  await t.step("and says so; it is at most 95 MB", () => {
    assert.match(stdout, /self-unpacking form/);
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

  await t.step("a warm start needs no other program, and install registers the file itself", async () => {
    const program = ["/bin/sh", "-c", '"../my tools/codextools" "$@"', "sh"];
    const env = { ...options.env, PATH: "" };
    assert.equal((await box.json(["install", "claude", "--print"], { program, env })).entry.command, file);
  });
});

test("deno compile accepts the project and embeds every asset", async (box) => {
  // Deno itself stands in for denort. The result is not the program, but its payload is the real one.
  const file = box.path("codextools");
  await run([...COMPILE, "--form", "native", "--output", file], ROOT, { DENORT_BIN: Deno.execPath() });
  const payload = fs.readFileSync(file);
  const { platform, arch } = globalThis.process;
  const isEmbedded = (asset) => payload.includes(fs.readFileSync(join(ROOT, "node_modules", asset)));
  for (
    const pattern of [
      "@vscode/ripgrep-*/bin/rg",
      "@ast-grep/cli-*/ast-grep",
      `node-pty/prebuilds/${platform}-${arch}/*`,
      "pdfjs-dist/cmaps/GBK-EUC-H.bcmap",
      "@napi-rs/canvas-*/*.node",
      "node-screenshots-*/*.node",
      `robotjs/prebuilds/${platform}-${arch}/*.node`,
      "@tesseract.js-data/*/4.0.0_best_int/*.gz",
      "tesseract.js-core/*-lstm.wasm",
      "tesseract.js/src/worker-script/node/*.js",
      "playwright-core/{browsers.json,cli.js,index.mjs}",
    ]
  ) {
    const assets = fs.globSync(pattern, { cwd: join(ROOT, "node_modules") });
    assert.notDeepEqual(assets, [], pattern);
    assert.deepEqual(assets.filter((asset) => !isEmbedded(asset)), []);
  }
  // The bundle hides its imports and workers from Deno's analysis, so each file must be there by name.
  await run([Deno.execPath(), "run", "-A", join(ROOT, "scripts/bundle.ts"), box.path("bundle")]);
  const modules = fs.globSync("*.js", { cwd: box.path("bundle") });
  assert.ok(modules.includes("regex.worker.js"));
  const names = new Set(payload.toString("latin1").match(/(?<=")[\w.-]+\.js(?=")/g));
  assert.deepEqual(modules.filter((name) => !names.has(name)), []);
  assert.ok(payload.length - fs.statSync(Deno.execPath()).size < 160e6, "development packages stay out");
});
