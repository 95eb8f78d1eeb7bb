import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { linuxOnly } from "../../support/machine.js";
import { test } from "../../support/sandbox.js";

const CONFLICT = "function a() {\n<<<<<<< HEAD\n  f(1);\n=======\n  f(2);\n>>>>>>> other\n}\n";

/** The file, its text, and what is said of it. Each defines `a` and calls `f`. */
const BROKEN = [
  ["a.ts", "function a() {\n  if (x) {\n    f(1);\n}\nfunction b() {}\n", /a bracket is missing/],
  ["b.ts", CONFLICT, /line 2 \(conflict markers/],
  ["a.py", "def a():\n    f(1\n\ndef b():\n    pass\n", /a bracket is missing/],
  ["b.py", "def a():\n    x = 1\n  f(1)\n", /line 3 \(its indent/],
  ["A.java", "class A {\n  void a() {\n    f(1);\n  }\n  }\n  void b() {}\n}\n", /a bracket is missing/],
  ["a.c", "int a() {\n  if (x) {\n  f(1);\n}\nint b() {}\n", /a bracket is missing/],
  ["a.kt", "fun a() {\n  f(1)\n\nfun b() {}\n", /a bracket is missing/],
];

test("a file that does not parse is said to, and is not edited by its symbols", async (box) => {
  const { text, error, call } = await box.mcp();
  const reply = async (tool, args) => (await call(tool, args)).content[0].text;
  for (const [path, content, cause] of BROKEN) {
    box.write({ [path]: content });
    assert.match(await text("code_outline", { path }), cause, path);
    assert.match(await reply("code_read", { path, symbol: "b" }), /does not parse/, path);
    assert.match(await text("code_search", { path, pattern: "f($A)" }), /does not parse/, path);
    assert.match(await error("code_edit", { path, symbol: "a", action: "delete" }), cause, path);
    assert.match(await error("code_rewrite", { path, pattern: "f($A)", rewrite: "g($A)" }), cause, path);
    assert.equal(box.read(path), content);
  }
  assert.equal((await box.cli(["code-search", "f(1, 2)", "--expect-none"])).code, 1);
});

test("a small error can be repaired, and valid code is not taken for broken", async (box) => {
  box.write({
    "a.ts": "function a() {\n  let x = = 1;\n}\n",
    "text.ts": `const s = \`\n${CONFLICT}\`;\nconst r = /\\(/; // 1)\n`,
    "variance.ts": "export interface Box<out T> {}\nconst r = /[(]/;\n",
    "macro.c": "API int WINAPI f(void) { EACH(x) { g('{'); } }\n",
    "odd.ts": 'const mark = "\ufffd";\n',
    "cart.PY": "def total(): pass\n",
    "b.Py": "def other(): pass\n",
  });
  const { text } = await box.mcp();
  await text("code_edit", { path: "a.ts", symbol: "a", content: "function a() {}" });
  assert.equal(box.read("a.ts"), "function a() {}\n");
  // The grammar rejects this valid escape, which must not make the regex's bracket count.
  box.write({ "raw.ts": "const s = String.raw`\\x{0}`;\nconst r = /[(]/;\nfunction f() {}\n" });
  await text("code_edit", { path: "raw.ts", symbol: "f", action: "delete" });
  fs.rmSync(box.path("raw.ts"));
  const map = await text("code_outline");
  assert.doesNotMatch(map, /parse|FFFD|gbk/);
  assert.match(map, /b\.Py: other\(\) 1\ncart\.PY: total\(\) 1/);
  assert.equal(await text("code_outline", { path: "cart.PY" }), "1 def total()");
});

const LIBRARY = ["x86_64", "aarch64"].map((cpu) => `/lib/${cpu}-linux-gnu/libm.so.6`).find(fs.existsSync);

test("a parser that the system cannot load is an error that names the cause", async (box) => {
  box.write({ "a.ts": "function f() { g(1); }\n" });
  const { error, text } = await box.mcp([], { env: { LD_LIBRARY_PATH: box.home } });
  // The server has started. From now on the loader finds a library without the versions that ast-grep needs.
  fs.copyFileSync(LIBRARY, join(box.home, "libgcc_s.so.1"));
  const cause = /ast-grep, cannot start here: .*version .* not found/;
  assert.match(await error("code_outline", { path: "a.ts" }), cause);
  assert.match(await error("code_search", { path: "a.ts", pattern: "g($A)" }), cause);
  assert.match(await text("fs_replace_text", { path: "a.ts", old: "1)", new: "1" }), cause);
}, { ignore: !LIBRARY, ...linuxOnly("Linux's loader") });
