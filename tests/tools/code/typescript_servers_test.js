import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import fs from "node:fs";
import { join } from "node:path";
import { installedPackages } from "../../support/packages.js";
import { test } from "../../support/sandbox.js";
import {
  filled,
  install,
  markedSpots,
  NATIVE_TYPESCRIPT,
  OLD_TYPESCRIPT,
  onDisk,
  spots,
  TSCONFIG,
} from "./server_support.js";

const SHOP = {
  "tsconfig.json": TSCONFIG,
  "README.md": "调用add方法。\n",
  "src/cart.ts":
    'import { TAX } from "./money/tax";\nexport class Cart {\n  «add»(price: number) {\n    return price * TAX;\n  }\n}\n',
  "src/money/tax.ts": "export const TAX = 2;\n",
  "src/sum.ts": "export class Sum {\n  add() {}\n}\nnew Sum().add();\nnew Set().add(1);\n",
  "src/windows.ts":
    '\ufeffimport { Cart } from "./cart"; /* 购物车😀 */ new Cart().«add»(1);\r\n\r\nnew Cart().«add»(2);',
  "src/separator.ts":
    'import { Cart } from "./cart";\nconst 文字 = "a\u2028b";\nnew Cart().«add»(文字.length);\n',
  "src/订单 %20#1.ts":
    'import { Cart } from "./cart";\nexport const loose = (x: any) => new Cart().«add»(1) + x.add(2);\n',
  "tests/outside.ts": 'import { Cart } from "../src/cart";\n// add once\nnew Cart().«add»(3);\n',
};
const ADD = { path: "src/cart.ts", symbol: "Cart.add" };
const NEW_USER = 'import { Cart } from "./cart";\nnew Cart().add(4);\n';

for (
  const [server, packages] of [["tsc", NATIVE_TYPESCRIPT], ["typescript-language-server", OLD_TYPESCRIPT]]
) {
  test(`references, renames, moves and diagnostics with ${server}`, async (box, t) => {
    const original = filled(SHOP);
    box.write(original);
    install(box, packages);
    const { json, error } = await box.mcp(["--format", "json"]);
    const references = async (args = ADD) => spots(box, (await json("code_references", args)).references);
    const problems = async (args) => spots(box, (await json("code_diagnostics", args)).diagnostics);

    await t.step("the first answer is whole, and has no namesake", async () => {
      const found = await json("code_references", ADD);
      assert.deepEqual([found.server, spots(box, found.references)], [server, markedSpots(SHOP)]);
      assert.equal(found.references[0].text, "add(price: number) {");
    });

    await t.step("every place that it gives can be asked about", async () => {
      for (const spot of markedSpots(SHOP)) {
        const [path, line, column] = spot.split(":");
        assert.deepEqual(await references({ path, line: +line, column: +column }), markedSpots(SHOP), spot);
      }
    });

    await t.step("a dry run shows the diff and writes nothing", async () => {
      const { change_id, files } = await json("code_rename", { ...ADD, new_name: "put", dry_run: true });
      assert.match(files[0].diff, /^- {2}add\(price: number\) \{\n\+ {2}put\(price/m);
      assert.deepEqual([change_id, onDisk(box, SHOP)], [null, original]);
    });

    await t.step("a rename changes only the name's bytes, lists what is left, and is undone", async () => {
      const renamed = await json("code_rename", { ...ADD, new_name: "添加商品" });
      assert.deepEqual(onDisk(box, SHOP), filled(SHOP, "添加商品"));
      assert.deepEqual([renamed.edit_count, renamed.file_count, renamed.namesake_count], [6, 5, 3]);
      const left = ["src/订单 %20#1.ts:2:57", "README.md:1:3", "tests/outside.ts:2:4"];
      assert.deepEqual(spots(box, renamed.leftovers), left);
      assert.deepEqual(await problems({ paths: ["src"] }), []);
      await json("fs_undo");
      assert.deepEqual(onDisk(box, SHOP), original);
    });

    await t.step("a rename at an imported name reaches its definition", async () => {
      await json("code_rename", { path: "src/cart.ts", symbol: "TAX", line: 4, new_name: "RATE" });
      assert.equal(box.read("src/money/tax.ts"), "export const RATE = 2;\n");
      assert.equal(box.read("src/cart.ts"), original["src/cart.ts"].replaceAll("TAX", "RATE"));
      await json("fs_undo");
    });

    await t.step("it learns of files that are made, changed and deleted behind its back", async () => {
      const inNewFile = async () => (await references()).filter((spot) => spot.startsWith("src/new.ts"));
      box.write({ "src/new.ts": NEW_USER });
      assert.deepEqual(await inNewFile(), ["src/new.ts:2:12"]);
      // The size stays, and the time may.
      box.write({ "src/new.ts": NEW_USER.replace(";\nnew", "; new") });
      assert.deepEqual(await inNewFile(), ["src/new.ts:1:43"]);
      fs.rmSync(box.path("src/new.ts"));
      assert.deepEqual(await references(), markedSpots(SHOP));
    });

    await t.step("diagnostics cover what changed, and keep a fault until it is mended", async () => {
      const checked = async () => {
        const { file_count, diagnostics } = await json("code_diagnostics");
        return [file_count, ...spots(box, diagnostics)];
      };
      assert.deepEqual([await checked(), await checked()], [[7], [0]]);
      box.write({ "src/new.ts": '\ufeffexport const a = "😀", n: number = a;\r\n' });
      assert.deepEqual([await checked(), await checked()], [[1, "src/new.ts:1:23"], [1, "src/new.ts:1:23"]]);
      const [{ severity, code, message }] = (await json("code_diagnostics")).diagnostics;
      assert.deepEqual([severity, code], ["error", "2322"]);
      assert.match(message, /'string' is not assignable to type 'number'/);
      fs.rmSync(box.path("src/new.ts"));
      assert.deepEqual(await checked(), [0]);
    });

    await t.step("a file's diagnostics follow a change to what it imports", async () => {
      box.write({ "src/money/tax.ts": "export const OTHER = 2;\n" });
      assert.deepEqual(await problems({ paths: ["src/cart.ts"] }), ["src/cart.ts:1:10"]);
      box.write(original);
      assert.deepEqual(await problems({ paths: ["src/cart.ts"] }), []);
    });

    await t.step("a move corrects the imports of and in a file, as one change", async () => {
      const moved = await json("fs_move", {
        source: "src/cart.ts",
        destination: "src/shop/basket.ts",
        update_imports: true,
      });
      assert.equal(moved.imports.file_count, 5);
      assert.match(box.read("src/shop/basket.ts"), /from "\.\.\/money\/tax"/);
      assert.equal(box.read("src/windows.ts"), original["src/windows.ts"].replace("./cart", "./shop/basket"));
      assert.match(box.read("tests/outside.ts"), /"\.\.\/src\/shop\/basket"/);
      assert.deepEqual(await problems({ paths: ["."] }), []);
      await json("fs_undo");
      assert.deepEqual([onDisk(box, SHOP), box.exists("src/shop")], [original, false]);
    });

    await t.step("a folder moves too, and a refused move corrects nothing", async () => {
      const taken = { source: "src/cart.ts", destination: "src/sum.ts", update_imports: true };
      assert.match(await error("fs_move", taken), /already exists/);
      assert.deepEqual(onDisk(box, SHOP), original);
      await json("fs_move", { source: "src/money", destination: "src/rates", update_imports: true });
      assert.match(box.read("src/cart.ts"), /from "\.\/rates\/tax"/);
      await json("fs_undo");
    });

    await t.step("overloads are renamed together, and a private name stays private", async () => {
      const text =
        "export class A {\n  #«n» = 1;\n  f(a: 1): void;\n  f(a: 2): void;\n  f(a: number) { this.#«n» = a; }\n}\n";
      box.write(filled({ "src/new.ts": text }));
      await json("code_rename", { path: "src/new.ts", symbol: "A.f", new_name: "g" });
      await json("code_rename", { path: "src/new.ts", symbol: "#n", line: 2, new_name: "count" });
      assert.equal(box.read("src/new.ts"), text.replaceAll("«n»", "count").replaceAll(" f(", " g("));
      fs.rmSync(box.path("src/new.ts"));
    });

    await t.step(
      "a file in GBK keeps its bytes, and is refused where a line to edit is not ASCII",
      async () => {
        const inGbk = (text) => ({ "src/new.ts": Buffer.from(text, "latin1") });
        box.write(inGbk(`// \xb9\xba\xce\xef\n${NEW_USER}`));
        await json("code_rename", { ...ADD, new_name: "put" });
        assert.equal(
          box.read("src/new.ts", "latin1"),
          `// \xb9\xba\xce\xef\n${NEW_USER.replace("add", "put")}`,
        );
        await json("fs_undo");
        box.write(inGbk(NEW_USER.replace("new C", "/* \xb9\xba */ new C")));
        assert.match(
          await error("code_rename", { ...ADD, new_name: "put" }),
          /src.+new\.ts is not valid utf-8.*Convert/,
        );
        fs.rmSync(box.path("src/new.ts"));
        assert.deepEqual(onDisk(box, SHOP), original);
      },
    );

    await t.step("what is no symbol of the project is an error, and changes nothing", async () => {
      const comment = { path: "tests/outside.ts", symbol: "add", line: 2 };
      assert.match(await error("code_references", comment), /no_match.*knows no symbol \\"add\\"/);
      await error("code_rename", { ...comment, new_name: "put" });
      await error("code_rename", { path: "src/sum.ts", symbol: "add", line: 5, new_name: "put" });
      assert.deepEqual(onDisk(box, SHOP), original);
    });
  });
}

test("renaming a common method of RxJS is one call, spares its namesakes and adds no compiler error", async (box) => {
  const sources = join(installedPackages("rxjs@7.8.2"), "node_modules/rxjs/src");
  fs.cpSync(sources, box.path("src"), { recursive: true, filter: (path) => !/tsconfig|\.js$/.test(path) });
  box.write({ "tsconfig.json": TSCONFIG.replace('"es2022"', '"esnext","dom"') });
  install(box, NATIVE_TYPESCRIPT);
  const compile = async () => (await box.cli([], { program: [box.path("node_modules/.bin/tsc")] })).stdout;
  const before = await compile();
  const { json } = await box.mcp(["--format", "json"]);
  const path = "src/internal/Subscription.ts";
  const renamed = await json("code_rename", {
    path,
    symbol: "Subscription.add",
    new_name: "addTeardown",
  });
  assert.deepEqual([renamed.edit_count, renamed.file_count], [28, 23]);
  assert.match(box.read("src/internal/operators/finalize.ts"), /subscriber\.addTeardown\(callback\)/);
  assert.match(box.read("src/internal/operators/distinct.ts"), /distinctKeys\.add\(key\)/);
  assert.equal(await compile(), before);
  // No compiler sees this use, as its object has the type any.
  assert.match(renamed.leftovers[0].text, /isFunction\(value\.add\)/);
});

test("a rename reaches the other packages of a monorepo", async (box) => {
  const packages = {
    "package.json": "{}",
    "a/tsconfig.json": TSCONFIG,
    "a/src/index.ts": "export function «greet»() {}\n",
    "b/tsconfig.json": TSCONFIG,
    "b/src/index.ts": 'import { «greet» } from "../../a/src/index";\n«greet»();\n',
  };
  box.write(filled(packages));
  install(box, NATIVE_TYPESCRIPT);
  await (await box.mcp()).text("code_rename", {
    path: "a/src/index.ts",
    symbol: "greet",
    new_name: "hail",
  });
  assert.deepEqual(onDisk(box, packages), filled(packages, "hail"));
});
