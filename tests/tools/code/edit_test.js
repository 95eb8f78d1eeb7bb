import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { test } from "../../support/sandbox.js";
import { SAVED_FORMS } from "./samples.js";

const CLASS = "class A {\n  /** 文😀 */\n  @old\n  a() {\n    one();\n  }\n\n  b() {} // of b\n}\n";
const PYTHON = "class A:\n    @old\n    def a(self):\n        pass\n\n\ndef b():\n    pass\n";
const OBJECT = "const o = {\n  a() {},\n  b() {}\n};\n";

const KOTLIN = "class A {\n  var a = 1\n    // Why.\n    private set\n  val b: Int\n    get() = 2\n}\n";
const GROUP = "package a\n\n// Types.\ntype (\n\tA struct{}\n\tB int\n)\n";
const OVERLOADS = "/** F. */\nfunction f(a: 1): 1;\nfunction f(a: 2): 2;\nfunction f(a) {}\n";
const ENUM = "enum E {\n  A(1),\n  B(2);\n\n  int n;\n}\n";
const SUITE = 'describe("Cart", () => {\n  it("adds 1.5", () => {});\n});\n';
const NOTES = "# Top\n\n## Use\n\nOld.\n\n```\n# no\n```\n\n### More\n\nEnd\n---\nLast.\n";

/** Edits that must keep the code around them valid. They are in the form of `CASES`. */
const WHOLE_UNITS = [
  ["a.kt", KOTLIN, "a", "delete", undefined, "class A {\n  val b: Int\n    get() = 2\n}\n"],
  ["a.kt", KOTLIN, "b", "insert_after", "val c = 3", KOTLIN.replace("2\n", "2\n\n  val c = 3\n")],
  [
    "a.go",
    GROUP,
    "A",
    "replace",
    "type A struct {\n\tn int\n}",
    GROUP.replace("struct{}", "struct {\n\t\tn int\n\t}"),
  ],
  ["a.go", GROUP, "A", "insert_after", "type C bool", GROUP.replace("\tB", "\tC bool\n\tB")],
  ["a.go", GROUP, "A", "insert_after", "func (A) F() {}", `${GROUP}\nfunc (A) F() {}\n`],
  ["a.go", GROUP, "B", "insert_before", "const N = 1", GROUP.replace("// T", "const N = 1\n\n// T")],
  ["a.ts", OVERLOADS, "f", "insert_before", "let x;", `let x;\n\n${OVERLOADS}`],
  [
    "a.ts",
    OVERLOADS,
    "f",
    "insert_before",
    "function f(): 0;",
    OVERLOADS.replace("2;\n", "2;\nfunction f(): 0;\n"),
  ],
  ["a.ts", OVERLOADS, "f", "replace", "function f(b) {}", OVERLOADS.replace("(a) ", "(b) ")],
  [
    "a.ts",
    OVERLOADS,
    "f",
    "replace",
    "function f(): 0;\nfunction f() {}",
    "/** F. */\nfunction f(): 0;\nfunction f() {}\n",
  ],
  ["a.ts", `${OVERLOADS}g();\n`, "f", "delete", undefined, "g();\n"],
  ["a.ts", "class A {\n  f(): 1;\n  f() {}\n}\n", "f", "delete", undefined, "class A {\n}\n"],
  ["E.java", ENUM, "E.B", "insert_after", "C(3)", ENUM.replace("(2)", "(2),\n  C(3)")],
  ["E.java", ENUM, "B", "replace", "B(5);", ENUM.replace("2", "5")],
  ["E.java", ENUM, "A", "delete", undefined, ENUM.replace("  A(1),\n", "")],
  ["a.ts", "enum E { A, B = 2 }\n", "B", "insert_after", "C", "enum E { A, B = 2, C }\n"],
  ["a.c", "enum e { A, B };\n", "A", "insert_before", "Z", "enum e { Z, A, B };\n"],
  ["a.cs", "enum E { A, B }\n", "E.A", "delete", undefined, "enum E { B }\n"],
  ["a.kt", "enum class E { A, B }\n", "E.A", "delete", undefined, "enum class E { B }\n"],
  ["a.ts", SUITE, "adds 1.5", "insert_after", 'it("b", f);', SUITE.replace("{});", '{});\n  it("b", f);')],
  ["a.md", NOTES, "Use", "replace", "New.", "# Top\n\n## Use\n\nNew.\n\nEnd\n---\nLast.\n"],
  ["a.md", NOTES, "End", "replace", "New.", NOTES.replace("Last", "\nNew")],
  ["a.md", NOTES, "### More", "delete", undefined, NOTES.replace("### More\n\n", "")],
  ["a.md", NOTES, "Top.End", "delete", undefined, NOTES.replace("\nEnd\n---\nLast.\n", "")],
  [
    "a.py",
    "def a():\r    pass\r",
    "a",
    "insert_after",
    "def b():\n    pass",
    "def a():\r    pass\r\r\rdef b():\r    pass\r",
  ],
];

/** The file, its text, the symbol, the action, the content, and the text afterwards. */
const CASES = [
  ["a.ts", CLASS, "A.a", "replace", "a() {\n  two();\n}\n", CLASS.replace("one", "two")],
  ["a.ts", CLASS, "a", "replace", "      a() {\r\n        two();\r\n      }", CLASS.replace("one", "two")],
  ["a.ts", CLASS, "a", "replace", "a() {\n    two();\n  }", CLASS.replace("one", "two")],
  ["a.ts", CLASS, "a", "replace", "a() {\n\ttwo();\n}", CLASS.replace("one", "two")],
  ["a.ts", CLASS, "a", "replace", "@fresh\na() {\n  one();\n}", CLASS.replace("@old", "@fresh")],
  [
    "a.ts",
    CLASS,
    "a",
    "replace",
    "/**\n * B\n */\na() {\n  one();\n}",
    CLASS.replace("/** 文😀", "/**\n   * B\n  "),
  ],
  ["a.ts", CLASS, "a", "replace", "a() {\n  one(`x\ny`);\n}", CLASS.replace("one()", "one(`x\ny`)")],
  ["a.ts", CLASS, "a", "delete", undefined, "class A {\n  b() {} // of b\n}\n"],
  ["a.ts", CLASS, "b", "delete", undefined, CLASS.replace("\n  b() {} // of b\n", "")],
  ["a.ts", CLASS, "a", "insert_before", "z() {}", CLASS.replace("  /**", "  z() {}\n\n  /**")],
  [
    "a.ts",
    CLASS,
    "b",
    "insert_after",
    "c() {\n  x();\n}",
    CLASS.replace("of b\n", "of b\n\n  c() {\n    x();\n  }\n"),
  ],
  ["a.ts", "class A { a() {} b() {} }\n", "a", "delete", undefined, "class A { b() {} }\n"],
  ["a.ts", "class A { a() {} }\n", "a", "insert_after", "b() {}", "class A { a() {} b() {} }\n"],
  ["a.ts", "a();\n\n// B\nexport const b = () => {};\n\nc();\n", "b", "delete", undefined, "a();\n\nc();\n"],
  ["a.ts", "a();\n\nfunction b() {}", "b", "delete", undefined, "a();"],
  ["a.js", OBJECT, "o.a", "replace", "a(x) {},", OBJECT.replace("a()", "a(x)")],
  ["a.js", OBJECT, "a", "replace", "a(x) {} // c", OBJECT.replace("a() {},", "a(x) {}, // c")],
  ["a.js", OBJECT, "a", "insert_after", "c() {} // c", OBJECT.replace("  b", "  c() {}, // c\n  b")],
  ["A.java", "enum E { A {}, B {}; int x; }\n", "B", "delete", undefined, "enum E { A {}, ; int x; }\n"],
  [
    "a.cs",
    "namespace N;\nclass A {}\nclass B {}\n",
    "N.A",
    "delete",
    undefined,
    "namespace N;\nclass B {}\n",
  ],
  ["a.js", OBJECT, "a", "delete", undefined, "const o = {\n  b() {}\n};\n"],
  ["a.js", OBJECT, "a", "insert_after", "c() {}", OBJECT.replace("  b", "  c() {},\n  b")],
  ["a.js", OBJECT, "b", "insert_before", "c() {}", OBJECT.replace("  b", "  c() {},\n  b")],
  ["a.js", OBJECT, "b", "insert_after", "c() {}", OBJECT.replace("b() {}", "b() {},\n  c() {}")],
  ["a.py", PYTHON, "a", "replace", "def a(self):\n    return 1", PYTHON.replace("pass", "return 1")],
  ["a.py", PYTHON, "a", "replace", "def a(self):\n        return 1", PYTHON.replace("pass", "return 1")],
  ["a.py", PYTHON, "a", "replace", "@new\n    def a(self):\n        pass", PYTHON.replace("@old", "@new")],
  [
    "a.py",
    PYTHON,
    "a",
    "replace",
    'def a(self):\n    """A.\n\n    B.\n    """\n    return """x\n  y"""',
    PYTHON.replace("pass", '"""A.\n\n        B.\n        """\n        return """x\n  y"""'),
  ],
  ["a.py", PYTHON, "a", "delete", undefined, "class A:\n    pass\n\n\ndef b():\n    pass\n"],
  ["a.py", PYTHON, "b", "insert_after", "def c():\n    pass", `${PYTHON}\n\ndef c():\n    pass\n`],
  [
    "a.py",
    PYTHON,
    "a",
    "insert_after",
    "def c(self):\n    x",
    PYTHON.replace("pass\n", "pass\n\n    def c(self):\n        x\n"),
  ],
  [
    "a.go",
    "package a\n\n// F.\nfunc F() {\n\ta()\n}\n",
    "F",
    "replace",
    "func F() {\n    b()\n}",
    "package a\n\n// F.\nfunc F() {\n\tb()\n}\n",
  ],
  ["a.go", "package a\n\n// T.\ntype T int\n", "T", "delete", undefined, "package a\n"],
  [
    "a.rs",
    "//! M.\n/// S.\n#[derive(Debug)]\nstruct S;\nimpl S {}\n",
    "S",
    "delete",
    undefined,
    "//! M.\nimpl S {}\n",
  ],
  [
    "A.java",
    "class A {\n  @Override\n  int a() {}\n}\n",
    "a",
    "replace",
    "long a() {}",
    "class A {\n  @Override\n  long a() {}\n}\n",
  ],
  [
    "a.kt",
    "/** A. */\n@Test\nfun a() {\n}\n\n/** B. */\nfun b() = 1\n",
    "a",
    "delete",
    undefined,
    "/** B. */\nfun b() = 1\n",
  ],
  [
    "a.kt",
    "package p\n\nimport a.B\n\n/** A. */\nval a = 1\n\n/** B. */\nfun b() = 1\n",
    "a",
    "delete",
    undefined,
    "package p\n\nimport a.B\n\n/** B. */\nfun b() = 1\n",
  ],
  [
    "a.cs",
    "class A {\n  /// <a/>\n  [Old]\n  void F() {}\n}\n",
    "F",
    "replace",
    "[New]\nint F() {}",
    "class A {\n  /// <a/>\n  [New]\n  int F() {}\n}\n",
  ],
  ["a.c", "struct s { int a; };\nint b;\n", "s", "delete", undefined, "int b;\n"],
  ["a.cc", "// F.\ntemplate <class T>\nT A::f() {}\nint b;\n", "A::f", "delete", undefined, "int b;\n"],
];

test("code_edit changes a symbol as a person would, however the file is saved", async (box) => {
  const { text } = await box.mcp();
  for (const [form, save] of Object.entries(SAVED_FORMS)) {
    for (
      const [path, before, symbol, action, content, after] of form === "UTF-16" ? CASES.slice(0, 2) : CASES
    ) {
      box.write({ [path]: save(before) });
      const reply = await text("code_edit", { path, symbol, action, content });
      const what = `${action} ${symbol} in ${path} (${form}): ${JSON.stringify(content)}`;
      assert.equal(box.read(path, "latin1"), Buffer.from(save(after)).toString("latin1"), what);
      assert.doesNotMatch(reply, /syntax error/, what);
    }
  }
});

test("code_edit keeps together what belongs together", async (box) => {
  const { text } = await box.mcp();
  const results = [];
  for (const [path, before, symbol, action, content] of WHOLE_UNITS) {
    box.write({ [path]: before });
    assert.doesNotMatch(await text("code_edit", { path, symbol, action, content }), /syntax error|parse/);
    results.push(box.read(path));
  }
  assert.deepEqual(results, WHOLE_UNITS.map((row) => row.at(-1)));
});

test("code_edit does not replace code with a placeholder, nor code that changed since it was read", async (box) => {
  const code = `function f() {\n${"  work();\n".repeat(20)}}\n`;
  box.write({ "a.ts": code });
  const { text, error } = await box.mcp();
  const edit = (content, more) => ({ path: "a.ts", symbol: "f", content, ...more });
  assert.match(
    await error("code_edit", edit("function f() {\n  // ... rest unchanged ...\n}")),
    /"force":true/,
  );
  await text("code_read", { symbol: "f" });
  box.write({ "a.ts": code.replace("work", "theirs") });
  assert.match(await error("code_edit", edit("function f() {}")), /changed since it was read/);
  await text("code_edit", edit("function f() {}", { force: true }));
  assert.equal(box.read("a.ts"), "function f() {}\n");
});

test("code_edit refuses what is unclear, and can be undone", async (box) => {
  const java =
    "class A {\n  int x, y;\n  void add(int a) {}\n  void add(String a) {}\n  class B { void add() {} }\n}\n";
  box.write({ "A.java": java, "a.ts": CLASS, "b.ts": "export function f() {}\n", "../out.ts": CLASS });
  const { text, error } = await box.mcp();
  const edit = { path: "A.java", symbol: "add", action: "delete" };
  assert.match(
    await error("code_edit", edit),
    /fits 3 symbols.*\n +3-3 A\.add: void add\(int a\)\n.*String a\)\n.*A\.B\.add.*\n.*"line":3/,
  );
  assert.match(await error("code_edit", { ...edit, symbol: "x" }), /A\.x shares its declaration with A\.y/);
  assert.match(await error("code_edit", { ...edit, action: "replace" }), /content is required/);
  assert.match(await error("code_edit", { ...edit, content: "x" }), /takes no content/);
  assert.match(
    await error("code_edit", { ...edit, path: "../out.ts", symbol: "a" }),
    /outside the workspace/,
  );
  assert.match(
    await text("code_edit", { ...edit, line: 4, dry_run: true }),
    /would have deleted A\.add[^]*- {2}void add\(String/,
  );
  assert.equal(box.read("A.java"), java);
  box.write({ "a.c": "#if A\nint f(int a) {\n#else\nint f(long a) {\n#endif\n  return a;\n}\n" });
  assert.match(
    await error("code_edit", { ...edit, path: "a.c", symbol: "f" }),
    /begins or ends inside an #if/,
  );
  await text("code_edit", { ...edit, line: 4 });
  assert.equal(box.read("A.java"), java.replace("  void add(String a) {}\n", ""));
  await text("fs_undo");
  assert.equal(box.read("A.java"), java);
  assert.match(
    await text("code_edit", { path: "b.ts", symbol: "f", content: "function f() {}" }),
    /f was exported/,
  );
  const { stdout } = await box.cli(["code-edit", "a.ts", "a", "--content", "-"], { stdin: "a() {}\n" });
  assert.match(stdout, /^a\.ts: replaced A\.a, keeping its doc comment and decorators \(change_id/);
});
