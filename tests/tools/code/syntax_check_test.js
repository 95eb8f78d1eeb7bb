import assert from "node:assert/strict";
import fc from "fast-check";
import { onlyRenames } from "../../../tools/_engines/syntax/check/renames.ts";
import { test } from "../../support/sandbox.js";
import { SAMPLES, SAVED_FORMS } from "./samples.js";

const PYTHON = 'def f(a):\n    if a:\n        one("""\n x""")\n    two()\n';

/** The file, its text, what is replaced and by what, and the line that is warned of. */
const CASES = [
  ["a.ts", "// 中😀\nf(1);\ng(2);\n", "f(1)", "f(1", 2],
  ["a.ts", "function f() {\n  a();\n}\nfunction g() {\n  b();\n}\n", "a();\n}", "a();", 3],
  ["a.ts", "const a = b;\n", "b", "function", 1],
  ["a.tsx", "const a =\n  <b>c</b>;\n", "</b>", "</b", 2],
  ["a.js", "a = [1,\n2];\n", "2]", "2", 2],
  ["a.py", PYTHON, "two()", "two(", 5],
  ["a.py", PYTHON, "    two", "      two", 5],
  ["a.py", PYTHON, "    if a", "    b = 1\n     if a", 3],
  ["a.py", PYTHON, "        one", "    one", 3],
  ["a.py", PYTHON, "    two()", "    two(a,\n  b)  # (\n    x = 1 + \\\n 2", null],
  ["A.java", "class A {\n  int a = 1;\n}\n", "1;", "1", 2],
  ["a.kt", "fun f() {\n  g(1)\n}\n", "(1)", "(1", 2],
  ["a.go", "package a\nfunc f() {\n\tg(1)\n}\n", "(1)", "(1", 3],
  ["a.go", "package a\nvar a = 1\n", "1", "``", null],
  ["a.rs", "fn f() {\n    g(1);\n}\n", "(1)", "(1", 2],
  ["a.rs", "fn f() {\n    g(1);\n}\n", "g(1);", 'g(r"");\n    ///\n    fn h() {}', null],
  ["a.c", "int f() {\n  return 1;\n}\n", "1;", "1", 2],
  ["a.cc", "int f() {\n  return g(1);\n}\n", "(1)", "(1", 2],
  ["a.cc", "int f() {\n  return g(1);\n}\n", "1", 'R"()"', null],
  ["a.cs", "class A {\n  int F() => G(1);\n}\n", "(1)", "(1", 2],
  ["a.json", '{\n  "a": 1,\n  "b": 2\n}\n', "2", "2,", 3],
  ["a.json", '{\n  "a": 1\n}\n', "1", "1 // c", 2],
  ["a.json", '{\n  // c\n  "a": 1\n}\n', "1", "1, // d", null],
  ["tsconfig.json", '{\n  "a": 1\n}\n', "1", "1, // c", null],
  ["tsconfig.json", '{\n  "a": 1\n}\n', "1", "[1", 2],
  ["a.yaml", "a:\n  b: 1\n  c: 2\n", "  c", " c", 3],
  ["a.YML", "a: 1\nb: 2\n", "b:", "a:", 2],
  ["a.yml", "a: 1\n---\nb: 2\n", "2", "!Ref ${{ x }}", null],
  ["a.yaml", "a: 1\n", "a: 1", "{{- if .X }}\na: 1\n{{- end }}", null],
  ["a.toml", "a = 1\nb = 2\n", "2", "two", 2],
  ["pom.xml", "<a>\n  <b>1</b>\n</a>\n", "</b>", "</c>", 2],
  ["a.xml", "<a>\n  <b>1</b>\n</a>\n", "1", "1 && 2", 2],
  [
    "a.xml",
    '<?xml version="1.0" encoding="GBK"?>\n<!DOCTYPE a SYSTEM "a.dtd">\n<a>1</a>\n',
    ">1",
    ">&own;",
    null,
  ],
  ["a.ipynb", '{\n "cells": [],\n "nbformat": 4\n}\n', "[],", "[]", 2],
  ["a.txt", "f(1)\n", "(1)", "(1", null],
  // Errors that were there.
  [
    "a.ts",
    "function f() {\n  a(1;\n}\nfunction g() {\n  b(2);\n}\n",
    "function f",
    "one();\n\nfunction f",
    null,
  ],
  ["a.ts", "function f() {\n  a(1;\n}\nfunction g() {\n  b(2);\n}\n", "a(1", "a(1, 3", null],
  ["a.ts", "function f() {\n  a(1;\n}\nfunction g() {\n  b(2);\n}\n", "(2)", "(2", 5],
  ["a.json", '{\n  "a": 1\n  "b": 2\n}\n', "2", "3", null],
  ["a.py", "a = 1\n  b = 2\n", "1", "3", null],
];

const lineWarnedOf = (reply) => Number(reply.match(/New syntax error in \S+, line (\d+)/)?.[1]) || null;

test("an edit warns of the line of a new syntax error, and of no old one", async (box) => {
  const { text } = await box.mcp();
  for (const save of [SAVED_FORMS.plain, SAVED_FORMS["BOM and CRLF"]]) {
    const replies = [];
    for (const [path, before, old, fresh] of CASES) {
      box.write({ [path]: save(before) });
      replies.push([path, fresh, lineWarnedOf(await text("fs_replace_text", { path, old, new: fresh }))]);
      assert.equal(box.read(path), save(before.replace(old, fresh)));
    }
    assert.deepEqual(replies, CASES.map(([path, , , fresh, line]) => [path, fresh, line]));
  }
});

test("every tool that edits warns, and one that only moves content does not", async (box) => {
  const { text } = await box.mcp();
  const patch = "--- a/a.js\n+++ b/a.js\n@@ -2 +2 @@\n-  g(1);\n+  g(1;\n";
  const calls = [
    ["fs_write_text", { path: "a.js", content: "function f() {\n  g(1;\n}\n", overwrite: true }],
    ["fs_replace_regex", { path: "a.js", pattern: "1\\)", repl: "1" }],
    ["fs_replace_batch", { old: "1)", new: "1" }],
    ["fs_apply_patch", { patch }],
    ["code_edit", { path: "a.js", symbol: "f", content: "function f() {\n  g(1;\n}", force: true }],
    ["code_rewrite", { pattern: "g($A)", rewrite: "g($A" }],
  ];
  for (const [tool, args] of calls) {
    box.write({ "a.js": "function f() {\n  g(1);\n}\n" });
    assert.match(await text(tool, args), /New syntax error in a\.js, line 2.*: g\(1;/, tool);
  }
  await text("fs_replace_text", { path: "a.js", old: "1", new: "1)" });
  assert.doesNotMatch(await text("fs_undo"), /syntax/);
  assert.doesNotMatch(await text("fs_copy_file", { source: "a.js", destination: "b.js" }), /syntax/);
  assert.equal(lineWarnedOf(await text("fs_write_text", { path: "new.json", content: "[1,\n2" })), 2);
  assert.equal(
    lineWarnedOf(await text("fs_write_text", { path: "new.json", content: "]", append: true })),
    null,
  );
  for (const [path, [content]] of Object.entries(SAMPLES)) {
    assert.doesNotMatch(await text("fs_write_text", { path: `new/${path}`, content }), /syntax/, path);
  }
});

test("a change to many files names a few of them and counts the rest, on the CLI too", async (box) => {
  box.write(Object.fromEntries(Array.from({ length: 8 }, (_, index) => [`f${index}.py`, "f(1)\n"])));
  const { code, stderr } = await box.cli(["fs-replace", "1)", "1", "."]);
  assert.equal(code, 0);
  assert.equal(stderr.match(/New syntax error in f\d\.py, line 1/g).length, 5);
  assert.match(stderr, /New syntax errors are in 3 more files/);
});

Deno.test("only an exchange of plain names is spared the parser", () => {
  const spared = (before, after) =>
    onlyRenames(new TextEncoder().encode(before), new TextEncoder().encode(after));
  assert.ok(spared("getUser(a.user); user", "fetchUser(a.account); users"));
  const others = [["a b", "a if"], ["a", ""], ["f(a)", "f(a"], ["a", "a b"], ["a1", "1a"], ["r'a'", "z'a'"], [
    '"\\n"',
    '"\\u"',
  ], ["a()", "b("]];
  assert.deepEqual(others.filter(([before, after]) => spared(before, after)), []);
  const text = fc.string({ unit: fc.constantFrom("a", "b", "(", " "), maxLength: 5 });
  const shape = (code) => code.replace(/\w+/g, "x");
  fc.assert(fc.property(text, text, (a, b) => spared(a, b) === (shape(a) === shape(b))), {
    seed: 1,
    numRuns: 2000,
  });
});
