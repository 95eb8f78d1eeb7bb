import assert from "node:assert/strict";
import fs from "node:fs";
import { findProgram, needs } from "../../support/machine.js";
import { eventually, test } from "../../support/sandbox.js";
import { install, NATIVE_TYPESCRIPT, OLD_TYPESCRIPT, PYRIGHT, spots, TSCONFIG } from "./server_support.js";

/** In each, `old` has an old problem, and `far` uses the function through a file between. */
const PROJECTS = {
  tsc: {
    packages: NATIVE_TYPESCRIPT,
    files: {
      "tsconfig.json": TSCONFIG,
      "src/tax.ts": "export function tax(n: number) {\n  return n;\n}\nexport const old: string = 1;\n",
      "src/between.ts": 'import { tax } from "./tax";\nexport const levy = tax;\n',
      "src/far.ts": 'import { levy } from "./between";\nlevy(1);\nexport const old: string = 2;\n',
      "src/apart.ts": "export const wrong: string = 3;\n",
    },
    change: {
      path: "src/tax.ts",
      old: "export function tax(n: number)",
      new: "\n\nexport function tax(n: number, _: 1)",
    },
    broken: "src/far.ts:2:1",
    importer: "src/between.ts",
    unimported: ["src/zone.ts", "export const z = levy;\n", /Add import from "\.\/between"/],
  },
  pyright: {
    packages: PYRIGHT,
    files: {
      "pyproject.toml": "[tool.pyright]\n",
      "tax.py": "def tax(n: int):\n    return n\nold: str = 1\n",
      "between.py": "from tax import tax\nlevy = tax\n",
      "far.py": "from between import levy\nlevy(1)\nold: str = 2\n",
      "apart.py": "wrong: str = 3\n",
    },
    change: { path: "tax.py", old: "def tax(n: int)", new: "\n\ndef tax(n: int, rate: int)" },
    broken: "far.py:2:1",
    importer: "between.py",
    unimported: ["zone.py", "z = tax\n", /from tax import tax/],
  },
  clangd: {
    program: "clangd",
    files: {
      "compile_flags.txt": "-xc++\n",
      "tax.h": "int tax(int n);\n",
      "between.h": '#include "tax.h"\n',
      "far.cpp": '#include "between.h"\nint t = tax(1);\nint *old = 1.5;\nint *older = 2.5;\n',
      "apart.cpp": "int *wrong = 3.5;\n",
    },
    change: { path: "tax.h", old: "int n", new: "int n, int rate" },
    broken: "far.cpp:2:9",
    importer: "between.h",
  },
};

for (
  const [server, { packages, program = "node", files, change, broken, importer, unimported }] of Object
    .entries(PROJECTS)
) {
  test(`code_diagnostics tells what a change broke from what was broken, with ${server}`, async (box, t) => {
    box.write(files);
    if (packages) install(box, packages);
    const { json } = await box.mcp(["--format", "json"]);
    const check = async (args) => {
      const { diagnostics, old_count, file_count } = await json("code_diagnostics", args);
      return [spots(box, diagnostics), old_count, file_count];
    };

    await t.step("before any change there is nothing to check", async () => {
      assert.deepEqual(await check(), [[], 0, 0]);
    });

    await t.step("a broken caller is new, and old problems are a count though they have moved", async () => {
      assert.equal((await json("fs_replace_text", change)).warnings, undefined);
      assert.deepEqual([await check(), await check()], [[[broken], 2, 3], [[broken], 2, 3]]);
      assert.equal((await check({ all: true }))[0].length, 4);
      await json("fs_undo");
    });

    await t.step("the importer of a deleted file has a new error", async () => {
      await json("fs_delete", { path: change.path });
      assert.ok((await check())[0].some((spot) => spot.startsWith(`${importer}:1:`)));
      await json("fs_undo");
    });

    if (!unimported) return;
    await t.step("a moved file's problems stay old", async () => {
      const source = Object.keys(files).at(-1);
      await json("fs_move", { source, destination: source.replace("apart", "aside") });
      assert.deepEqual((await check({ paths: ["."] })).slice(0, 2), [[], 3]);
      await json("fs_undo");
    });

    await t.step("a new error names the import that cures it", async () => {
      const [path, content, fix] = unimported;
      await json("fs_write_text", { path, content });
      assert.match((await json("code_diagnostics")).diagnostics[0].fix, fix);
      fs.rmSync(box.path(path));
    });

    await t.step("an edit that the history does not know hides no problem", async () => {
      box.write({ [importer]: files[importer] + files[importer].replace("levy = tax", "more = none") });
      const { diagnostics, warnings } = await json("code_diagnostics");
      assert.ok(spots(box, diagnostics).some((spot) => spot.startsWith(`${importer}:4:`)));
      assert.match(warnings.join(), /history lacks the earlier text of .*between/);
    });
  }, needs({ [program]: findProgram(program) }));
}

test("an edit's own reply has its new errors, if a server is running", async (box) => {
  box.write(PROJECTS.tsc.files);
  install(box, NATIVE_TYPESCRIPT);
  const { text } = await box.mcp();
  const rename = { path: "src/tax.ts", old: "function tax", new: "function vat" };
  assert.doesNotMatch(await text("fs_replace_text", rename), /Warning/);
  await text("fs_undo");
  await text("code_references", { symbol: "tax" });
  // On a busy machine the check may not finish in time, which the reply then says.
  const reply = await eventually(async () => {
    const reply = await text("fs_replace_text", rename);
    await text("fs_undo");
    return !reply.includes("did not finish") && reply;
  });
  assert.match(
    reply,
    /This edit caused 1 new error:\nsrc.between\.ts:1:10: error: .*no exported member 'tax'/,
  );
  assert.doesNotMatch(await text("fs_replace_text", { ...rename, new: "function  tax" }), /caused/);
});

for (const [server, packages] of Object.entries({ tsc: NATIVE_TYPESCRIPT, tsserver: OLD_TYPESCRIPT })) {
  test(`after a client's own edit, the hook tells its new errors, and code_diagnostics knows of it, with ${server}`, async (box) => {
    box.write(PROJECTS.tsc.files);
    install(box, packages);
    const { text } = await box.mcp([], { name: "claude-code" });
    await text("code_references", { symbol: "tax" });
    const edit = async (old_string, new_string) => {
      const tool_input = JSON.stringify({ file_path: box.path("src/tax.ts"), old_string, new_string });
      const call = { tool_name: "Edit", tool_input, tool_use_id: crypto.randomUUID(), cwd: box.dir };
      assert.equal(await text("hook", { hook_event_name: "PreToolUse", ...call }), "{}");
      box.write({ "src/tax.ts": box.read("src/tax.ts").replace(old_string, new_string) });
      const reply = JSON.parse(await text("hook", { hook_event_name: "PostToolUse", ...call }));
      return reply.hookSpecificOutput?.additionalContext ?? "";
    };
    const forModel = await eventually(async () => {
      assert.doesNotMatch(await edit("function vat", "function tax"), /caused/);
      const forModel = await edit("function tax", "function vat");
      return !forModel.includes("did not finish") && forModel;
    });
    assert.match(forModel, /This edit caused 1 new error:\nsrc.between\.ts:1:10: error: .*'tax'/);
    assert.match(await text("code_diagnostics"), /^1 new error .*; 2 old problems/);
  });

  test(`what a file that is gone had defined is missed as new, with ${server}`, async (box) => {
    box.write({
      "tsconfig.json": TSCONFIG,
      "src/env.d.ts": "declare const VERSION: string;\ninterface Array<T> { last(): T }\n",
      "src/about.ts": "export const about = VERSION + [1].last();\n",
      "src/lib/rates.ts": "export const tax = 1;\nexport const vat = 2;\n",
      "src/index.ts": 'export * from "./lib/rates";\n',
      "src/use.ts": 'import { vat } from "./index";\nexport const old = vat + unheard;\n',
    });
    install(box, packages);
    const { json } = await box.mcp(["--format", "json"]);
    const check = async () => spots(box, (await json("code_diagnostics")).diagnostics);
    await json("fs_move", { source: "src/lib", destination: "src/money", update_imports: true });
    assert.deepEqual(await check(), []);
    await json("fs_replace_text", { path: "src/money/rates.ts", old: "export const vat", new: "const vat" });
    assert.deepEqual(await check(), ["src/use.ts:1:10"]);
    await json("fs_delete", { path: "src/env.d.ts" });
    assert.deepEqual(await check(), ["src/about.ts:1:22", "src/about.ts:1:36", "src/use.ts:1:10"]);
  });

  test(`a running server sees the JSON files that scripts import as they are now, with ${server}`, async (box) => {
    box.write({
      "tsconfig.json": TSCONFIG,
      "src/en.json": '{ "title": "Cart" }',
      "src/page.ts":
        'import en from "./en.json";\nimport zh from "./zh.json";\nexport default [en.title, zh];\n',
    });
    install(box, packages);
    const { json } = await box.mcp(["--format", "json"]);
    const all = async () => spots(box, (await json("code_diagnostics", { all: true })).diagnostics);
    assert.deepEqual(await all(), ["src/page.ts:2:16"]);
    await json("fs_write_text", { path: "src/zh.json", content: "{}" });
    await json("fs_replace_text", { path: "src/en.json", old: "title", new: "heading" });
    assert.deepEqual(await all(), ["src/page.ts:3:20"]);
    const { file_count, warnings } = await json("code_diagnostics");
    assert.equal(file_count, 1);
    assert.match(warnings.join(), /en\.json.* changed too/);
  });
}

test("a running server sees what is installed in one package of a monorepo", async (box) => {
  box.write({
    "app/package.json": "{}",
    "app/tsconfig.json": TSCONFIG,
    "app/src/page.ts": 'export { n } from "fresh";\n',
  });
  install(box, NATIVE_TYPESCRIPT);
  const { json } = await box.mcp(["--format", "json"]);
  const errors = async () => (await json("code_diagnostics", { all: true })).error_count;
  assert.equal(await errors(), 1);
  box.write({ "app/node_modules/fresh/index.d.ts": "export const n: number;\n" });
  assert.equal(await errors(), 0);
});
