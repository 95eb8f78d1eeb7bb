import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import fc from "fast-check";
import { test } from "../../support/sandbox.js";
import { SAVED_FORMS } from "./samples.js";

const TS = `// log(1)
const s = "log(2)", o = { size: 3 };
class A { @cached run(a: Big) { try { log(
  4) } catch (e) { skip(); } } }
`;
const GO = `package a
type T struct { Name string }
func F() error {
	fmt.Println(1)
	x := T{Name: "a"}
	if err != nil {
		return nil
	}
}
`;
const C = "#include <a.h>\nint main(void) { free(p); if (!p) { return 1; } x = p->next; return size(p); }\n";
const JAVA = "class A { int n = 1; A(int a) { } @Test void f() { int m = 2; a.equals(b); new B(1); } }";

/** The file, its text, the pattern, and what it finds. */
const CASES = [
  ["a.ts", TS, "log($A)", ["log(\n  4)"]],
  ["a.ts", TS, "size: $V", ["size: 3"]],
  ["a.ts", TS, "{ size: $V }", ["{ size: 3 }"]],
  ["a.ts", TS, "catch ($E) { $$$ }", ["catch (e) { skip(); }"]],
  ["a.ts", TS, "@cached", ["@cached"]],
  ["a.ts", TS, "Big", ["Big"]],
  ["a.js", "class A { run(a) { go(); } }", "run($A) { $$$BODY }", ["run(a) { go(); }"]],
  ["a.tsx", "const a = <Box gap={1} />;", "<Box gap={$N} />", ["<Box gap={1} />"]],
  ["a.py", "f(a, timeout=3)  # f(b)\n", "f($$$)", ["f(a, timeout=3)"]],
  ["a.py", "f(a, timeout=3)\n", "timeout=$N", ["timeout=3"]],
  ["a.py", "try:\n  a()\nexcept E:\n  pass\n", "except $E:\n  pass", ["except E:\n  pass"]],
  ["a.py", "@cache\ndef f(a):\n  return a\n", "def $F($$$):\n  $$$", ["def f(a):\n  return a"]],
  ["a.go", GO, "fmt.Println($A)", ["fmt.Println(1)"]],
  ["a.go", GO, "if err != nil { return $$$ }", ["if err != nil {\n\t\treturn nil\n\t}"]],
  ["a.go", GO, "Name: $V", ['Name: "a"']],
  ["a.go", GO, "type $T struct { $$$ }", ["type T struct { Name string }"]],
  ["a.c", C, "free($P)", ["free(p)"]],
  ["a.c", C, "free($P);", ["free(p);"]],
  ["a.c", C, "$P->next", ["p->next"]],
  ["a.c", C, "if (!$P) { $$$ }", ["if (!p) { return 1; }"]],
  ["a.c", C, "return size($A)", ["return size(p)"]],
  ["a.c", C, "#include <a.h>", ["#include <a.h>"]],
  ["a.cc", "void f() { auto a = std::move(b); }", "std::move($A)", ["std::move(b)"]],
  ["A.java", JAVA, "$A.equals($B)", ["a.equals(b)"]],
  ["A.java", JAVA, "int $X = $V;", ["int n = 1;", "int m = 2;"]],
  ["A.java", JAVA, "A(int $A) { $$$ }", ["A(int a) { }"]],
  ["A.java", JAVA, "new B($$$)", ["new B(1)"]],
  ["A.java", JAVA, "@Test", ["@Test"]],
  ["a.kt", 'fun f() { println("a") }', "println($A)", ['println("a")']],
  ["a.rs", 'fn f() { a.unwrap(); println!("{}", b); }', "$A.unwrap()", ["a.unwrap()"]],
  ["a.rs", 'fn f() { println!("{}", b); }', "println!($$$)", ['println!("{}", b)']],
  ["a.cs", "class A { void F() { Console.WriteLine(1); } }", "Console.WriteLine($A)", [
    "Console.WriteLine(1)",
  ]],
  ["a.cs", "class A { void F() { G(); } }", "void $F() { $$$ }", ["void F() { G(); }"]],
];

test("code_search makes fragments work in every language", async (box) => {
  const { call } = await box.mcp(["--format", "json"]);
  const found = [];
  for (const [path, text, pattern] of CASES) {
    box.write({ [path]: text });
    const result = JSON.parse((await call("code_search", { pattern, path })).content[0].text);
    found.push([pattern, result.matches?.map((match) => match.text) ?? result]);
  }
  assert.deepEqual(found, CASES.map(([, , pattern, expected]) => [pattern, expected]));
});

test("code_search covers a folder, pages, and explains finding nothing", async (box) => {
  box.write({
    ".gitignore": "built\n",
    "a.ts": "\ufeff/*😀中*/ log(1, 2);\r\nlog(\r\n  3);\r\n",
    "b.ts": SAVED_FORMS["UTF-16"]("log(4);"),
    "c d/-e.py": "log(5)\n",
    "c d/f.py": "log(6)\n",
    "built/a.ts": "log(7);",
    "secret.ts": "log(8);",
    "run": "log(9)\n",
  });
  const { text, error } = await box.mcp(["--deny", "secret.ts"]);
  const search = (args) => text("code_search", { pattern: "log($$$A)", ...args });
  assert.equal(
    await search({}),
    "a.ts\n1:/*😀中*/ log(1, 2);\n2:log(\n3-  3);\nb.ts\n1:log(4);\nc d/-e.py\n1:log(5)\nc d/f.py\n1:log(6)\n[5 matches in 4 files.]",
  );
  assert.match(
    await search({ max_matches: 2, offset: 2 }),
    /^b\.ts\n[^]*log\(5\)\n.*continue with \{"offset":4/,
  );
  assert.match(await search({ path: "run", language: "python" }), /log\(9\)/);
  assert.match(await search({ pattern: "log()" }), /No matches\. .*read as call.*4 files with the word log/);
  assert.match(await search({ pattern: "log($a)" }), /\$a was taken literally/);
  assert.match(await search({ pattern: "absent($A)" }), /None of the 4 source files .*holds the word absent/);
  assert.match(await search({ language: "go" }), /There is no go file/);
  assert.match(await search({ pattern: "log($A) || $B" }), /does not parse as python, so/);
  for (const pattern of ["log($A", "log(1); log(2);"]) {
    assert.match(
      await error("code_search", { pattern, language: "typescript" }),
      /does not parse as one piece/,
    );
  }
  assert.match(await error("code_search", { pattern: "$A" }), /would match everything/);

  const { matches: [match] } = await box.json(["code-search", "log($A, $$$B)", "--deny", "secret.ts"]);
  assert.deepEqual([match.start_column, match.end_column, match.captures], [8, 17, { A: "1", B: "2" }]);
  assert.equal((await box.cli(["code-search", "log(5)"])).stdout, "c d/-e.py:1:log(5)\n");
  assert.equal((await box.cli(["code-search", "log()"])).code, 1);
  assert.equal((await box.cli(["code-search", "log()", "--expect-none"])).code, 0);
  assert.equal((await box.cli(["code-search", "log($A) || $B", "--expect-none"])).code, 1);
});

/** The ending, the text, the pattern, the rewrite, and the text afterwards. */
const REWRITES = [
  ["ts", "/*😀*/ f('中', 1); // f(a, b)\n", "f($A, $B)", "g($B, $A)", "/*😀*/ g(1, '中'); // f(a, b)\n"],
  ["ts", "f(f(f(1)), f(2));\n", "f($$$A)", "g($$$A)", "g(g(g(1)), g(2));\n"],
  ["ts", "f(); f(1, 2,);\n", "f($$$A)", "g(c, $$$A); h($$$A, c)", "g(c); h(c); g(c, 1, 2,); h(1, 2, c);\n"],
  ["ts", "var a = '中';\n", "var $A = $B", "let $A = $B", "let a = '中';\n"],
  ["ts", "var a = 1;\n", "var $A = $B", "let $A = $B;", "let a = 1;\n"],
  ["c", "int f() { return g(1); }\n", "return g($A)", "return $A", "int f() { return 1; }\n"],
  ["ts", "f(a);\n", "f($A)", "`${$A}\\$HOME`", "`${a}$HOME`;\n"],
  ["ts", "a();\n  log(1);\nif (b)\n  log(2);\nc();\n", "log($A)", "", "a();\nif (b)\n  ;\nc();\n"],
  ["ts", "if (a) log(1);\nelse\n  log(2);\nlog(3);\nc();\n", "log($A);", "", "if (a) {}\nelse\n  {}\nc();\n"],
  [
    "js",
    "f()\nlog(1)\nwhile (a) log(2)\ng = () => log(3)\nc()\n",
    "log($A)",
    "",
    "f()\nwhile (a) {}\ng = () => {}\nc()\n",
  ],
  ["js", "log(1)\non && log(2)\nc()\n", "log($A)", "", "on && log(2)\nc()\n"],
  ["ts", "if (a) f(1);\nf(2);\n", "f($A)", "g($A); h()", "if (a) { g(1); h(); }\ng(2); h();\n"],
  [
    "ts",
    "if (a) f(1);\nelse f(2);\n",
    "f($A);",
    "if (b) g($A);",
    "if (a) { if (b) g(1); }\nelse if (b) g(2);\n",
  ],
  ["ts", "if (a) f(1);\n", "f($A)", "g(() => { h($A); })", "if (a) g(() => { h(1); });\n"],
  ...["java", "cs", "cpp"].map((
    ending,
  ) => [
    ending,
    "class A { void m() { for (;;) f(1); c(); } };\n",
    "f($A);",
    "",
    "class A { void m() { for (;;) {} c(); } };\n",
  ]),
  ["c", "void m() { if (a) f(1); }\n", "f($A);", "g($A); h();", "void m() { if (a) { g(1); h(); } }\n"],
  [
    "ts",
    "g = () => f({ a: 1 });\nf({}).b;\nh(f({}));\n",
    "f($A)",
    "$A",
    "g = () => ({ a: 1 });\n({}).b;\nh({});\n",
  ],
  ["js", "g = (a) => copy(a);\n", "copy($A)", "{ ...$A }", "g = (a) => ({ ...a });\n"],
  [
    "ts",
    "{\n\tf(() => {\n\t\ta(`x\n\ty`);\n\t});\n}\n",
    "f($A)",
    "g(\n\t$A,\n)",
    "{\n\tg(\n\t\t() => {\n\t\t\ta(`x\n\ty`);\n\t\t},\n\t);\n}\n",
  ],
  [
    "py",
    "def f():\n    lock(a)\n",
    "lock($A)",
    "with m:\n    use($A)",
    "def f():\n    with m:\n        use(a)\n",
  ],
  [
    "go",
    "package a\nfunc f() { fmt.Println(1) }\n",
    "fmt.Println($A)",
    "log.Print($A)",
    "package a\nfunc f() { log.Print(1) }\n",
  ],
];

test("code_rewrite fills in captures, however the files are saved", async (box) => {
  const { text } = await box.mcp();
  for (const [index, [ending, before, pattern, rewrite, after]] of REWRITES.entries()) {
    const forms = [...Object.values(SAVED_FORMS).entries()];
    for (const [form, save] of forms) box.write({ [`${index}/${form}.${ending}`]: save(before) });
    await text("code_rewrite", { pattern, rewrite, path: String(index) });
    for (const [form, save] of forms) {
      assert.equal(
        box.read(`${index}/${form}.${ending}`, "latin1"),
        Buffer.from(save(after)).toString("latin1"),
      );
    }
  }
});

/** The ending, the text, the rewrite of `f($A)`, and the text afterwards. */
const PARENTHESES = [
  [
    "ts",
    "f(1 + 2); f(a * b); f(g(a + b)); 3 / f(x); y + f(a - b); f(f(-a));",
    "$A * 2",
    "(1 + 2) * 2; a * b * 2; g(a + b) * 2; 3 / (x * 2); y + (a - b) * 2; -a * 2 * 2;",
  ],
  ["ts", "f(a - b); f(a * b); g(f(c ? d : e));", "1 - $A", "1 - (a - b); 1 - a * b; g(1 - (c ? d : e));"],
  ["ts", "f(a || b).c; f(a || b); !f(x as T);", "$A", "(a || b).c; a || b; !(x as T);"],
  ["ts", "f(a + b);", 'g("$A", $A)', 'g("a + b", a + b);'],
  ["js", "x = f({ a }); y = f(b, c);", "() => $A", "x = () => ({ a }); y = f(b, c);"],
  ["js", "x = f(a || b);", "$A ?? 0", "x = (a || b) ?? 0;"],
  ["js", "a()\nf(await b)\nif (c)\n  f(1)\n", "$A.run()", "a()\n;(await b).run()\nif (c)\n  (1).run()\n"],
  ["tsx", "x = <b>{f(a + b)}</b>;", "-$A", "x = <b>{-(a + b)}</b>;"],
  ["py", "x = f(a if b else c) + f(a < b)\n", "$A == 1", "x = ((a if b else c) == 1) + ((a < b) == 1)\n"],
  ["java", "class A { int n = f((int) a + 1); }", "$A * 2", "class A { int n = ((int) a + 1) * 2; }"],
  ["kt", "val n = f(a ?: b)\n", "$A.size", "val n = (a ?: b).size\n"],
  ["go", "package a\nvar n = f(*p)\n", "$A.N", "package a\nvar n = (*p).N\n"],
  ["rs", "fn g() { f(a as u8); f(&b); }", "$A.abs()", "fn g() { (a as u8).abs(); (&b).abs(); }"],
  ["c", "int g() { return 1 / f(a + b); }", "$A * 2", "int g() { return 1 / ((a + b) * 2); }"],
  ["cc", "int g() { return f(*p); }", "$A.n", "int g() { return (*p).n; }"],
  ["cs", "class A { bool B => f(a is T); }", "!$A", "class A { bool B => !(a is T); }"],
];

test("code_rewrite adds the parentheses that keep the meaning, and no others", async (box) => {
  const { text } = await box.mcp();
  const results = [];
  for (const [ending, before, rewrite] of PARENTHESES) {
    box.write({ [`a.${ending}`]: before });
    await text("code_rewrite", { path: `a.${ending}`, pattern: "f($A)", rewrite });
    results.push(box.read(`a.${ending}`));
  }
  assert.deepEqual(results, PARENTHESES.map((row) => row.at(-1)));
});

test("a rewrite of random arithmetic computes what the calls did", async (box) => {
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 4, depthSize: "large" },
      fc.constantFrom("2", "3", "7"),
      fc.tuple(tie("tree"), fc.constantFrom("+", "-", "*", "%", "<", "&&", "|"), tie("tree")).map((p) =>
        p.join(" ")
      ),
      fc.tuple(tie("tree"), tie("tree")).map(([a, b]) => `f(${a}, ${b})`),
      tie("tree").map((a) => `!${a}`),
    ),
  }));
  const before = `x = [\n${fc.sample(tree, { seed: 1, numRuns: 200 }).join(",\n")}];\n`;
  const { text } = await box.mcp();
  for (const rewrite of ["$A - $B", "$B * $A + 1", "$A ? -$B : $A", "$B"]) {
    box.write({ "a.js": before });
    await text("code_rewrite", { pattern: "f($A, $B)", rewrite });
    const run = (code) => new Function(`let x; const f = ($A, $B) => ${rewrite};\n${code} return x;`)();
    assert.doesNotMatch(box.read("a.js"), /f\(/);
    assert.deepEqual(run(box.read("a.js")), run(before), rewrite);
  }
});

test("code_rewrite is all or nothing, and can be undone", async (box) => {
  const files = { "a.js": "f(1);\nf(2);\n", "b.py": "f(3)\n", "secret.js": "f(4);\n" };
  box.write(files);
  const { text, error } = await box.mcp(["--deny", "secret.js"]);
  const args = { pattern: "f($A)", rewrite: "g($A)" };
  assert.match(
    await error("code_rewrite", { ...args, expected_count: 2 }),
    /3 times, not 2: a\.js has 2, b\.py has 1/,
  );
  assert.match(
    await error("code_rewrite", { ...args, rewrite: "g($B)" }),
    /\$B, which the pattern does not capture/,
  );
  assert.match(
    await error("code_rewrite", { ...args, pattern: "f($A, 1)" }),
    /matches nothing[^]*read as call/,
  );
  assert.match(await error("code_rewrite", { ...args, path: ".." }), /outside the workspace/);
  assert.match(
    await text("code_rewrite", { ...args, dry_run: true }),
    /would rewrite 3 matches in 2 files[^]*\+g\(3\)/,
  );
  const contents = () => Object.keys(files).map((name) => box.read(name));
  assert.deepEqual(contents(), Object.values(files));
  await text("code_rewrite", { ...args, expected_count: 3 });
  assert.deepEqual(contents(), ["g(1);\ng(2);\n", "g(3)\n", "f(4);\n"]);
  await text("fs_undo");
  assert.deepEqual(contents(), Object.values(files));
});

test("code_rewrite leaves a match alone rather than drop what the pattern does not cover", async (box) => {
  const { text } = await box.mcp();
  const cases = [
    ["if ($A) $B", "if (a) b();", "if (a) b(); else c();", "else"],
    ["function $F($$$) { $$$ }", "function f(a) { b(); }", "async function g() {}", "async"],
    ["var $A = $_", "var a = 1;", "var b = 1, c = 2;", "c"],
    ["f($A, $A)", "f(a, a);", "f(a, /* why */ a);", "/*"],
  ];
  for (const [pattern, covered, longer, token] of cases) {
    box.write({ "a.js": `${covered}\n${longer}\n` });
    const reply = await text("code_rewrite", { pattern, rewrite: "done();" });
    assert.equal(box.read("a.js"), `done();\n${longer}\n`);
    assert.ok(reply.includes(`does not cover: a.js:2 (${token})`), reply);
  }
});

test("comments that are meant for ast-grep hide nothing", async (box) => {
  const code = "// ast-grep-ignore\nfunction f() { a.b; }\n// ast-grep-ignore: other\nconst c = 1;\n";
  box.write({ "a.ts": code, "b.ts": code });
  const { json } = await box.mcp(["--format", "json"]);
  assert.deepEqual((await json("code_outline")).symbols.map(({ name }) => name), ["f", "c", "f", "c"]);
  assert.equal((await json("code_search", { pattern: "$A.b" })).match_count, 2);
});
