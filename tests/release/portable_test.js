// The Wine lab builds the zip outside and names it in CODEXTOOLS_TEST_ZIP. Windows itself builds it here.
import assert from "node:assert/strict";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { unzipSync } from "fflate";
import { ROOT, test } from "../support/sandbox.js";
import { assertShippedPartsRun } from "../support/shipped_parts.js";
import { ON_WINDOWS } from "../windows/support.js";
import { BROKEN_PROJECT, run } from "./support.js";

async function build(box) {
  const zip = join(box.root, "codextools.zip");
  const compile = [Deno.execPath(), "run", "-A", join(ROOT, "scripts/compile.ts")];
  await run([...compile, "--target", "windows", "--output", zip]);
  return zip;
}

test(
  "the portable zip, in a folder with spaces and Chinese letters, with nothing on PATH",
  async (box, t) => {
    const place = join(box.root, "Program Files (x86)", "工具 箱");
    const files = unzipSync(fs.readFileSync(Deno.env.get("CODEXTOOLS_TEST_ZIP") ?? await build(box)));
    for (const [name, bytes] of Object.entries(files)) {
      fs.mkdirSync(dirname(join(place, name)), { recursive: true });
      fs.writeFileSync(join(place, name), bytes);
    }
    const folder = join(place, "codextools");
    const options = { program: [join(folder, "codextools.cmd")], env: { PATH: "" } };
    box.write(BROKEN_PROJECT);

    await t.step("holds the licences, and no program twice", () => {
      const names = Object.keys(files);
      for (const name of ["LICENSE", "dist/THIRD-PARTY-LICENSES.txt", "dist/cmaps/LICENSE"]) {
        assert.ok(names.includes(`codextools/${name}`), name);
      }
      const programs = names.flatMap((name) => name.match(/[^/]+\.exe$/) ?? []);
      assert.deepEqual(programs.sort(), ["ast-grep.exe", "deno.exe", "rg.exe"]);
    });

    await t.step("passes on arguments, stdin and exit codes", async () => {
      assert.equal((await box.cli(["fs-write", "中 文.txt"], { ...options, stdin: "a & b\n" })).code, 0);
      assert.match((await box.cli(["fs-search", "a & b"], options)).stdout, /中 文\.txt/);
      assert.equal((await box.cli(["nonsense"], options)).code, 2);
      const byName = { program: ["cmd", "/c", '"codextools" --version'], env: { PATH: folder } };
      assert.match((await box.cli([], byName)).stdout, /^codextools \d/);
    });

    await t.step("runs a terminal, a code tool and a document", () => assertShippedPartsRun(box, options));

    await t.step("draws a picture and reads its text", async () => {
      const shapes = JSON.stringify([{ type: "text", x: 20, y: 20, text: "Ready to ship", font_size: 32 }]);
      await box.json(["img-draw", "a.png", "--width", "400", "--height", "90", "--shapes", shapes], options);
      assert.match((await box.cli(["img-ocr", "a.png"], options)).stdout, /Ready to ship/);
    });

    await t.step("registers a command that a client can start without a shell", async () => {
      for (const client of ["codex", "claude", "cursor"]) {
        const { entry } = await box.json(["install", client, "--print"], options);
        assert.equal(entry.command, join(folder, "deno.exe"));
        const stdin = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" })}\n`;
        const served = await box.cli(entry.args, { program: [entry.command], env: { PATH: "" }, stdin });
        assert.match(served.stdout, /fs_read_text/);
      }
    });
  },
  ON_WINDOWS,
);
