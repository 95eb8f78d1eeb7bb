import assert from "node:assert/strict";
import { test } from "../../support/sandbox.js";
import { SAMPLES, SAVED_FORMS } from "./samples.js";

const brief = ({ start_line, end_line, kind, name }) => `${start_line}-${end_line} ${kind} ${name}`;

test("code_outline gives qualified names and lines in every language, however the file is saved", async (box) => {
  const { json } = await box.mcp(["--format", "json"]);
  for (const [form, save] of Object.entries(SAVED_FORMS)) {
    for (const [path, [text, expected]] of Object.entries(SAMPLES)) {
      box.write({ [path]: save(text) });
      const { symbols } = await json("code_outline", { path });
      assert.deepEqual(symbols.map(brief), expected.split(/,\s+/), `${path}, ${form}`);
    }
    // A folder's files are read by ast-grep itself, and must give the same.
    box.write({ "b.ts": save("/*😀中*/ function 名(a = '😀') {}\nclass B { m() {} }") });
    const { symbols } = await json("code_outline", {});
    assert.deepEqual(symbols.filter(({ path }) => path.endsWith("b.ts")).map(({ signature }) => signature), [
      "function 名(a = '😀')",
      "class B",
      "m()",
    ]);
  }
});

test("a signature is a definition's head on one line", async (box) => {
  const { json } = await box.mcp(["--format", "json"]);
  const cases = [
    ["a.ts", "@d\nexport class A<T = {}> extends B {}", "export class A<T = {}> extends B"],
    [
      "a.ts",
      "function f(\n  a = ')', // (\n  { b }: C,\n): { c: 1 } {}",
      "function f(a = ')', { b }: C): { c: 1 }",
    ],
    ["a.ts", "const f = async (a: A): B => a;", "const f = async (a: A): B"],
    [
      "a.py",
      "@d\ndef f(a: int = 1, *b) -> dict[str, int]:  # c\n  pass",
      "def f(a: int = 1, *b) -> dict[str, int]",
    ],
    ["a.kt", "fun f(a: Int = 1): Int = a", "fun f(a: Int = 1): Int"],
    ["a.rs", "pub fn f<'a>(a: &'a str) -> &'a str { a }", "pub fn f<'a>(a: &'a str) -> &'a str"],
    ["a.go", "package a\nfunc F(a any) interface{} { return a }", "func F(a any) interface{}"],
    ["a.cc", "A::A(int n) : n_(n) {}", "A::A(int n)"],
  ];
  for (const [path, text, signature] of cases) {
    box.write({ [path]: text });
    assert.equal((await json("code_outline", { path })).symbols[0].signature, signature);
  }
});

test("a file's outline is short, says what it left out, and is paged", async (box) => {
  const method = (index) =>
    `  method${index}(first: string, second: number): void {\n${"    work();\n".repeat(9)}  }\n`;
  const text = `class Big {\n  size = 0;\n${
    Array.from({ length: 300 }, (_, index) => method(index)).join("")
  }}\n`;
  box.write({
    "big.ts": text,
    "small.py": "class A:\n    def run(self, fast):\n        pass\n",
    "empty.go": "",
  });
  const { text: call } = await box.mcp(["--max-output", "12000"]);
  assert.equal(await call("code_outline", { path: "small.py" }), "1-3 class A\n 2-3 def A.run(self, fast)");
  assert.match(await call("code_outline", { path: "empty.go" }), /defines no symbols/);
  const short = await call("code_outline", { path: "big.ts" });
  assert.ok(short.length < text.length / 6);
  assert.match(
    short,
    /3292-3302 Big\.method299\n\[Left out: signatures, 1 field or variable\. For all, pass \{"full":true/,
  );
  let all = "";
  for (let offset = 0; offset >= 0;) {
    const page = await call("code_outline", { path: "big.ts", full: true, offset });
    all += page;
    offset = Number(page.match(/Continue with \{"offset":(\d+)/)?.[1] ?? -1);
  }
  assert.match(all, /Continue with/);
  assert.equal(all.match(/Big\.method\d+\(first: string, second: number\): void/g).length, 300);
});

test("a folder's map fits one reply, and leaves out what is ignored or denied", async (box) => {
  box.write({
    ".gitignore": "built\n",
    "sgconfig.yml": "{{{",
    "app/cart.ts": "export class Cart {\n  size = 0;\n  add() {}\n}\nfunction load() {}\n",
    "app/secret.py": "def hidden(): pass\n",
    "app/built/out.js": "function generated() {}\n",
    "app/lib.min.js": "function a(){}".repeat(1000),
    "data/a.txt": "",
    "notes/a.md": "# A\n",
  });
  for (let index = 0; index < 150; index++) {
    const text = Array.from({ length: 30 }, (_, each) => `def function_${each}(): pass\n`).join("");
    box.write({ [`${index < 20 ? "core" : "tests"}/m${index}.py`]: text });
  }
  const { text, error } = await box.mcp(["--max-output", "8000", "--deny", "secret.py"]);
  const app = await text("code_outline", { path: "app" });
  assert.match(app, /^app\/cart\.ts: Cart 1-4 \{add\(\)\}, load\(\) 5$/m);
  assert.match(app, /Skipped 1 file: app\/lib\.min\.js is minified/);
  assert.doesNotMatch(app, /secret|hidden|generated/);
  const all = await text("code_outline", {});
  assert.ok(all.length < 8000);
  assert.equal(all.match(/^core\/m\d+\.py: function_0\(\), .*$/gm).length, 20);
  assert.match(all, /130 test files: tests \(130\)/);
  assert.doesNotMatch(all, /tests\/m/);
  assert.match(
    await text("code_outline", { full: true }),
    /further symbols.* did not fit; outline their folders: tests \(\d+\)/,
  );
  assert.match(await text("code_outline", { path: "tests" }), /^tests\/m100\.py: function_0/);
  assert.match(await text("code_outline", { path: "notes" }), /^notes\/a\.md: A 1/);
  assert.match(await text("code_outline", { path: "data" }), /No file here is in TypeScript/);
  assert.match(await error("code_outline", { path: "data/a.txt" }), /known language/);
  assert.match(await error("code_outline", { path: "app/secret.py" }), /blocked by policy/);
  box.write({ "big.min.js": "function a(){}".repeat(10_000) });
  assert.match(await error("code_outline", { path: "big.min.js" }), /minified and over 128 KB/);
  assert.match(await error("code_outline", { path: "gone.ts" }), /does not exist/);
});

test("enum constants, tests and headings are symbols, and a test does not hide what it is named after", async (box) => {
  box.write({
    "E.java": "enum E { A, B(1) }\n",
    "cart.ts": "class Cart {}\n",
    "a.spec.ts":
      'describe("Cart", () => {\n  it.each([1])(`adds <b> 1.5`, async () => {});\n  context.on("x", () => {});\n});\n',
    "a.md": "---\na: b\n---\n# 标题 #\n\n> # quoted\n\n## Use\ntext\n\n# Two\n",
    "a.kt": "val a: Int\n  get() = 1\n",
  });
  const { text } = await box.mcp();
  const outline = (path) => text("code_outline", { path });
  assert.equal(await outline("E.java"), "1 enum E\n 1 E.A\n 1 E.B(1)");
  assert.equal(await outline("a.spec.ts"), '1-4 describe("Cart")\n 2 it.each(`adds <b> 1.5`)');
  assert.equal(await outline("a.md"), "4-9 # 标题 #\n 8-9 ## Use\n11 # Two");
  assert.equal(await outline("a.kt"), "1-2 val a: Int");
  assert.equal(await text("code_read", { symbol: "Cart" }), "cart.ts:1 class Cart\n1\tclass Cart {}");
  assert.match(await text("code_read", { symbol: "adds <b> 1.5" }), /^a\.spec\.ts:2 test Cart\.adds/);
  assert.match(await text("code_read", { symbol: "Use", path: "a.md" }), /8\t## Use\n9\ttext$/);
});

test("a large file with many outermost variables is outlined", async (box) => {
  const lines = (line) =>
    Array.from({ length: 5000 }, (_, index) => line(`name${index}`.padEnd(60, "x"))).join("\n");
  box.write({ "a.ts": lines((name) => `const ${name} = 1;`), "a.py": lines((name) => `${name} = 1`) });
  const { json } = await box.mcp(["--format", "json"]);
  for (const path of ["a.ts", "a.py"]) {
    assert.equal((await json("code_outline", { path, offset: 4999 })).symbols[0].start_line, 5000);
  }
});
