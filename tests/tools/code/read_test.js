import assert from "node:assert/strict";
import { test } from "../../support/sandbox.js";
import { SAMPLES } from "./samples.js";

test("code_read finds every symbol of every language without a path", async (box) => {
  const { json } = await box.mcp(["--format", "json"]);
  for (const [index, [file, [text, expected]]] of Object.entries(SAMPLES).entries()) {
    box.write({ [`${index}/${file}`]: text });
    for (const [, end, symbol] of expected.matchAll(/-(\d+) \w+ ([^,]+)/g)) {
      const found = await json("code_read", { symbol, path: String(index) });
      const fitting = [found, ...found.others].map(({ name, end_line }) => `${name} ${end_line}`);
      assert.ok(fitting.includes(`${symbol} ${end}`), `${symbol} in ${file}: ${fitting}`);
    }
  }
});

test("code_read gives the doc comment, prefers the definition and lists the others", async (box) => {
  box.write({
    "src/cart.ts":
      "// Copyright A\nclass Cart {\n  n = 1; // of n\n  /** The sum. 中😀 */\n  @cached\n  total() {\n    return 1;\n  }\n}\n",
    "src/use.ts": "import { total } from 'x';\ntotal();\n",
    "tests/fake.ts": "function total() {}\n",
    "secret/a.ts": "class Vault { total() {} }\n",
    "c/a.h": "int sum(int a);\n",
    "c/b.c": "// Adds.\n// Twice.\nint sum(int a) { return a; }\n",
    "gbk.py": new Uint8Array([...new TextEncoder().encode("def old(): # "), 0xd6, 0xd0, 10, 32, 49, 10]),
  });
  const { text, error } = await box.mcp(["--deny", "secret"]);
  assert.equal(
    await text("code_read", { symbol: "total" }),
    "src/cart.ts:4-8 method Cart.total\n4\t  /** The sum. 中😀 */\n5\t  @cached\n6\t  total() {\n7\t    return 1;\n8\t  }\n" +
      "[The name also fits 1 other; choose by path and line:\ntests/fake.ts:1 total: function total()]",
  );
  assert.match(await text("code_read", { symbol: "Cart" }), /^src\/cart\.ts:2-9 /);
  assert.match(await text("code_read", { symbol: "Cart::total()" }), /^src\/cart\.ts:4-8 /);
  assert.match(await text("code_read", { symbol: "sum" }), /^c\/b\.c:1-3 [^]*c\/a\.h:1 sum/);
  assert.match(await text("code_read", { symbol: "old" }), /Not valid utf-8.*gbk\.py/);
  assert.match(await text("code_read", { symbol: "old", encoding: "gbk" }), /# 中\n2\t 1$/);
  assert.match(await error("code_read", { symbol: "Vault" }), /No source file in this folder defines Vault/);
  assert.match(
    await error("code_read", { symbol: "Basket.total" }),
    /same last part: .*Cart\.total \(src\/cart\.ts:5\)/,
  );
  assert.match(await error("code_read", { symbol: "totl", path: "src/cart.ts" }), /Did you mean total\?/);
  assert.match(
    await error("code_read", { symbol: "total", path: "src/cart.ts", line: 3 }),
    /Line 3 .*\n.*\n +5-8 Cart\.total/,
  );
  assert.match(await error("code_read", { symbol: "total", line: 3 }), /line needs the path of a file/);
});

test("a long symbol is cut with the way to continue, and the CLI prints it whole", async (box) => {
  box.write({ "a.py": `def long():\n${'    step("一")\n'.repeat(2000)}` });
  const { text } = await box.mcp(["--max-output", "4000"]);
  const [, last, next] = (await text("code_read", { symbol: "long" }))
    .match(/(\d+)\t.*\n\[It is cut.*fs_read_text with \{"start_line":(\d+),"end_line":2001\}\.\]$/);
  assert.equal(Number(next), Number(last) + 1);
  assert.match((await box.cli(["code-read", "a.py", "long"])).stderr, /The symbol comes first/);
  assert.match((await box.cli(["code-read", "long"])).stdout, /\n2001\t {4}step\("一"\)\n$/);
});

test("among many files that use a name, the few that define it are found", async (box) => {
  for (let index = 0; index < 20; index++) {
    box.write({ [`use${index}.ts`]: "const a = load(1);\nb.odd(2);\n" });
  }
  box.write({ "a.ts": "export async function load() {}\n", "b.ts": "register({ odd() {} });\n" });
  const { text, error } = await box.mcp();
  assert.match(await text("code_read", { symbol: "odd" }), /^b\.ts:1 method odd/);
  assert.match(await text("code_read", { symbol: "load" }), /^a\.ts:1 function load/);
  box.write({ "a.ts": "export function load() {}\n" });
  assert.match(
    await error("code_edit", { path: "a.ts", symbol: "load", action: "delete" }),
    /changed since it was read/,
  );
});
