import assert from "node:assert/strict";
import fs from "node:fs";
import { findProgram, needs } from "../../support/machine.js";
import { test } from "../../support/sandbox.js";
import { filled, install, markedSpots, onDisk, PYRIGHT, spots } from "./server_support.js";

/** Enough files that a server which is asked too early has not seen them all. */
function many(nameOf, textOf) {
  return Object.fromEntries(
    Array.from({ length: 12 }, (_, index) => [nameOf(index + 10), textOf(index + 10)]),
  );
}

/**
 * `user` is a further file that uses the method, `fault` a line that breaks that file, and `typo` a broken project file.
 * `namesFile` is a rename that must also move a file, with that file's old and new path.
 */
const PROJECTS = {
  "pyright-langserver": {
    prepare: (box) => install(box, PYRIGHT),
    files: {
      "pyproject.toml": '[tool.pyright]\ninclude = ["shop"]\n',
      "tests/outside.py": "from shop.cart import Cart\nCart().«add»(1)\n",
      "shop/__init__.py": "",
      "shop/cart.py": "class Cart:\n    def «add»(self, price):\n        return price\n\nset().add(1)\n",
      "shop/windows.py": '\ufefffrom shop.cart import Cart; 名 = "😀"; Cart().«add»(1)\r\nCart().«add»(2)',
      ...many((n) => `shop/use${n}.py`, () => "from .cart import Cart\nCart().«add»(1)\n"),
    },
    typo: { "pyproject.toml": "[tool.pyright\n" },
    target: { path: "shop/cart.py", symbol: "Cart.add" },
    user: ["shop/zone.py", "from .cart import Cart\nCart().«add»(1)\n"],
    fault: "Cart().missing()\n",
  },
  "clangd": {
    program: "clangd",
    prepare(box) {
      const sources = fs.readdirSync(box.path("src")).filter((name) => name.endsWith(".cpp"));
      const entryOf = (file) => ({ directory: box.path("src"), file, arguments: ["c++", "-c", file] });
      box.write({ "compile_commands.json": JSON.stringify(sources.map(entryOf)) });
    },
    files: {
      "src/cart.h": "struct Cart {\n  int «add»(int price);\n};\nstruct Sum { void add(); };\n",
      "src/cart.cpp": '#include "cart.h"\nint Cart::«add»(int price) { Sum().add(); return price; }\n',
      "src/windows.cpp": '\ufeff#include "cart.h"\r\n/* 购物车😀 */ int w = Cart().«add»(1);',
      "tests/outside.cpp": '#include "../src/cart.h"\nint t = Cart().«add»(1);\n',
      ...many((n) => `src/use${n}.cpp`, (n) => `#include "cart.h"\nint u${n} = Cart().«add»(1);\n`),
    },
    target: { path: "src/cart.h", symbol: "Cart.add" },
    user: ["src/zone.cpp", '#include "cart.h"\nint z = Cart().«add»(1);\n'],
    fault: "int y = Cart().missing();\n",
  },
  "gopls": {
    isOptional: true,
    files: {
      "go.mod": "module shop\n\ngo 1.21\n",
      "cart/cart.go":
        "package cart\n\ntype Cart struct{}\n\nfunc (Cart) «Add»() int { return 1 }\n\ntype Sum struct{}\n\nfunc (Sum) Add() {}\n",
      "windows.go": 'package shop\r\n\r\nimport "shop/cart"\r\n\r\nvar 名, W = "😀", cart.Cart{}.«Add»()\r\n',
      ...many(
        (n) => `use${n}/use.go`,
        () => 'package use\n\nimport "shop/cart"\n\nvar U = cart.Cart{}.«Add»()\n',
      ),
    },
    typo: { "go.mod": "modul shop\n" },
    target: { path: "cart/cart.go", symbol: "Cart.Add" },
    user: ["zone.go", 'package shop\n\nimport "shop/cart"\n\nvar Z = cart.Cart{}.«Add»()\n'],
    fault: "var Y = cart.Cart{}.Missing()\n",
  },
  "rust-analyzer": {
    isOptional: true,
    files: {
      "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs":
        "pub struct Cart;\nimpl Cart {\n    pub fn «add»(&self) {}\n}\npub fn add() {}\npub mod windows;\n",
      "src/windows.rs": "pub fn w() {\r\n    /* 购物车😀 */ crate::Cart.«add»();\r\n}",
    },
    typo: { "Cargo.toml": "[package\n" },
    target: { path: "src/lib.rs", symbol: "Cart.add" },
    user: ["tests/zone.rs", "pub fn z() { shop::Cart.«add»(); }\n"],
    namesFile: [
      { path: "src/lib.rs", symbol: "windows", line: 6, new_name: "panes" },
      "src/windows.rs",
      "src/panes.rs",
    ],
    fault: "pub fn y() { let _: u8 = true; }\n",
  },
  "jdtls": {
    isOptional: true,
    files: {
      "src/Cart.java":
        "public class Cart {\n  int «add»() { new java.util.HashSet<Cart>().add(this); return 1; }\n}\n",
      "src/Windows.java": "class Windows {\r\n  /* 购物车😀 */ int w = new Cart().«add»();\r\n}",
      ...many((n) => `src/Use${n}.java`, (n) => `class Use${n} { int u = new Cart().«add»(); }\n`),
    },
    target: { path: "src/Cart.java", symbol: "Cart.add" },
    user: ["src/Zone.java", "class Zone { int z = new Cart().«add»(); }\n"],
    namesFile: [
      { path: "src/Cart.java", symbol: "Cart", new_name: "Basket" },
      "src/Cart.java",
      "src/Basket.java",
    ],
    fault: "class Fault { int y = new Cart().missing(); }\n",
  },
};

const isError = ({ severity }) => severity === "error";

/** These servers need a whole toolchain, so they run only where this variable names them. */
const ALSO = (Deno.env.get("CODEXTOOLS_TEST_SERVERS") ?? "").split(",");

for (
  const [server, { prepare, files, target, user, fault, typo, namesFile, isOptional, program = "node" }]
    of Object
      .entries(
        PROJECTS,
      )
) {
  const options = isOptional
    ? { ignore: !ALSO.includes(server) }
    : needs({ [program]: findProgram(program) });
  test(`references, a rename and diagnostics with ${server}`, async (box, t) => {
    box.write(filled(files));
    prepare?.(box);
    const { json, error } = await box.mcp(["--format", "json"]);
    // On a busy machine the Java server takes over a minute to start.
    const references = async () =>
      spots(box, (await json("code_references", target, { timeout: 150_000 })).references);
    const grown = { ...files, [user[0]]: user[1] };

    await t.step("the first answer is whole", async () => {
      assert.deepEqual(await references(), markedSpots(files));
    });

    await t.step("it learns of a new file and of a changed one", async () => {
      box.write(filled({ [user[0]]: `\n${user[1]}` }));
      assert.deepEqual(await references(), markedSpots({ ...files, [user[0]]: `\n${user[1]}` }));
      box.write(filled({ [user[0]]: user[1] }));
      assert.deepEqual(await references(), markedSpots(grown));
    });

    await t.step("a rename changes only the name's bytes, and so does one straight back", async () => {
      const renamed = await json("code_rename", { ...target, new_name: "Insert" });
      assert.deepEqual(onDisk(box, grown), filled(grown, "Insert"));
      assert.deepEqual([renamed.server, renamed.leftovers], [server, []]);
      assert.ok(renamed.namesake_count > 0);
      assert.equal((await json("code_diagnostics", { all: true })).error_count, 0);
      await json("code_rename", { ...target, symbol: "Cart.Insert", new_name: renamed.old_name });
      assert.deepEqual(onDisk(box, grown), filled(grown));
    });

    await t.step("diagnostics find a fault, and lose it once it is mended", async () => {
      const faultyLines = async () =>
        (await json("code_diagnostics", { paths: [user[0]], all: true })).diagnostics
          .filter(isError).map(({ line }) => line);
      box.write(filled({ [user[0]]: user[1] + fault }));
      assert.deepEqual([...new Set(await faultyLines())], [user[1].split("\n").length]);
      box.write(filled({ [user[0]]: user[1] }));
      assert.deepEqual(await faultyLines(), []);
    });

    if (namesFile) {
      await t.step("a rename moves the file that bears the name, and a move renames", async () => {
        const [rename, source, destination] = namesFile;
        for (
          const [tool, args] of [["code_rename", rename], ["fs_move", {
            source,
            destination,
            update_imports: true,
          }]]
        ) {
          await json(tool, args);
          assert.deepEqual([box.exists(source), box.exists(destination)], [false, true], tool);
          assert.deepEqual(
            (await json("code_diagnostics", { all: true })).diagnostics.filter(isError),
            [],
            tool,
          );
          await json("fs_undo");
          assert.deepEqual([onDisk(box, grown), box.exists(destination)], [filled(grown), false]);
        }
      });
    }

    if (typo) {
      await t.step("a project that does not load is an error", async () => {
        box.write(typo);
        const { diagnostics } = await json("code_diagnostics", { paths: [target.path] });
        assert.ok(diagnostics.filter(isError).some(({ path }) => path === box.path(Object.keys(typo)[0])));
      });
    }

    if (isOptional) return;
    await t.step("a move is refused if the server cannot correct imports", async () => {
      const move = { source: target.path, destination: `${target.path}.moved`, update_imports: true };
      assert.match(await error("fs_move", move), /cannot update imports.*Nothing was moved/);
      assert.ok(box.exists(target.path));
    });
  }, options);
}

test("a Python method's overrides are listed, renamed with it, and not made by accident", async (box) => {
  const files = {
    "base.py":
      "class Base:\n    def «rate»(self): return self.«rate»\nclass Apart:\n    def rate(self): pass\n",
    "kinds.py": "import base\r\nclass Middle(base.Base): pass\r\nclass Leaf(Middle, list[base.Apart]):\r\n" +
      "    def «rate»(self): return self.«rate»\r\n    def tax(self): pass\r\n" +
      "class Twin(base.Base):\r\n    def «rate»(self): return self.«rate»\r\n",
  };
  box.write(filled(files));
  install(box, PYRIGHT);
  const { json, error } = await box.mcp(["--format", "json"]);
  const { references } = await json("code_references", { symbol: "Base.rate" });
  const overrides = references.filter(({ is_implementation }) => is_implementation);
  assert.deepEqual(overrides.map(({ within }) => within), ["Leaf.rate", "Twin.rate"]);
  assert.match(
    await error("code_rename", { path: "base.py", symbol: "Base.rate", new_name: "tax" }),
    /would override/,
  );
  await json("code_rename", { path: "kinds.py", symbol: "Twin.rate", new_name: "fee" });
  assert.deepEqual(onDisk(box, files), filled(files, "fee"));
});

test("C++ overloads are separate symbols, so one must be chosen", async (box) => {
  box.write({ "a.cpp": "void put(int) {}\nvoid put(char *) {}\nint main() { put(1); }\n" });
  const { text, error } = await box.mcp();
  const put = { path: "a.cpp", symbol: "put", new_name: "store" };
  assert.match(
    await error("code_rename", put),
    /separate symbols:\n {2}1: void put\(int\).*\n {2}2: void put\(char/,
  );
  assert.match(
    await text("code_rename", { ...put, line: 1 }),
    /Left alone: 1 use of other symbols named put/,
  );
  assert.equal(box.read("a.cpp"), "void store(int) {}\nvoid put(char *) {}\nint main() { store(1); }\n");
}, needs({ clangd: findProgram("clangd") }));
