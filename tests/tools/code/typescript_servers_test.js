import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import fs from "node:fs";
import { dirname, join } from "node:path";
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
    const problems = async (args) =>
      spots(box, (await json("code_diagnostics", { ...args, all: true })).diagnostics);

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

    await t.step("a diagnostic has its place, severity, code and message", async () => {
      box.write({ "src/new.ts": '\ufeffexport const a = "😀", n: number = a;\r\n' });
      const { diagnostics } = await json("code_diagnostics", { all: true });
      const [{ severity, code, message }] = diagnostics;
      assert.deepEqual([spots(box, diagnostics), severity, code], [["src/new.ts:1:23"], "error", "2322"]);
      assert.match(message, /'string' is not assignable to type 'number'/);
      fs.rmSync(box.path("src/new.ts"));
    });

    await t.step(
      "references need no path, and name functions, implementations and what they lack",
      async () => {
        box.write({
          "src/new.ts": "export interface Shape {\n  area(): number;\n}\n" +
            "class Square implements Shape {\n  area() { return 1; }\n}\n" +
            "function sum(shape: Shape) {\n  return shape.area(); // area\n}\n",
          "src/loose.ts": "export const f = (x: any) => x.area();\n",
          "src/App.vue": "<template>{{ shape.area() }}</template>\n",
        });
        const found = await json("code_references", { symbol: "Shape.area" });
        assert.deepEqual(
          found.references.map(({ line, within, is_implementation }) => [line, within, is_implementation]),
          [[2, "Shape.area", undefined], [5, "Square.area", true], [8, "sum", undefined]],
        );
        assert.deepEqual(found.not_reached, [box.path("src/App.vue"), box.path("src/loose.ts")]);
        assert.deepEqual(spots(box, found.possible_uses), ["src/App.vue:1:20", "src/loose.ts:1:32"]);
        assert.match(found.warnings.join(), /npm install .*@vue\/typescript-plugin/);
        for (const name of ["new.ts", "loose.ts", "App.vue"]) fs.rmSync(box.path(`src/${name}`));
      },
    );

    await t.step(
      "a rename that would capture or collide is refused, and one beside a namesake is not",
      async () => {
        const rename = { path: "src/new.ts", symbol: "rate", line: 1, new_name: "tax" };
        for (
          const [text, cause] of [
            [
              "const rate = 2;\nexport function f(n: number) {\n  const tax = 1;\n  return n * rate + tax;\n}\n",
              /mean another tax.*new\.ts:4: return n \* tax \+ tax/,
            ],
            [
              "export const f = (rate: number) =>\n  rate + tax;\nconst tax = 1;\n",
              /would become the renamed one/,
            ],
            ["export const rate = 1;\nexport const tax = 2;\n", /redeclare|would become/],
          ]
        ) {
          box.write({ "src/new.ts": text });
          assert.match(await error("code_rename", rename), cause);
          assert.equal(box.read("src/new.ts"), text);
        }
        box.write({
          "src/new.ts": "const rate = 2;\nexport const f = (tax: 1) => tax, g = { rate, tax: rate };\n",
        });
        await json("code_rename", rename);
        assert.equal(
          box.read("src/new.ts"),
          "const tax = 2;\nexport const f = (tax: 1) => tax, g = { rate: tax, tax: tax };\n",
        );
        fs.rmSync(box.path("src/new.ts"));
      },
    );

    await t.step("a name is followed into its library", async () => {
      const found = await json("code_read", { symbol: "Set.add", path: "src/sum.ts", line: 5 });
      assert.match(found.path, /lib\.es2015\.collection\.d\.ts$/);
      assert.match(found.content, /Appends a new element[^]*add\(value: T\): this/);
      assert.match(await error("code_read", { symbol: "Map.add", path: "src/sum.ts" }), /not_found/);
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

    await t.step(
      "a move corrects a component without its plugin, and names what it could not correct",
      async () => {
        const others = {
          "src/App.vue": '<script>import { TAX } from "./money/tax";</script>\n',
          "src/alias.ts": 'import "@/money/tax";\n',
          "src/unrelated.ts": 'export const tax = "./other/tax";\n',
        };
        box.write(others);
        const { imports } = await json("fs_move", {
          source: "src/money/tax.ts",
          destination: "src/vat.ts",
          update_imports: true,
        });
        assert.deepEqual(imports.not_reached, [box.path("src/alias.ts")]);
        assert.equal(box.read("src/App.vue"), others["src/App.vue"].replace("money/tax", "vat"));
        await json("fs_undo");
        for (const name of Object.keys(others)) fs.rmSync(box.path(name));
      },
    );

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

    await t.step(
      "a tsconfig.json that the compiler rejects is an error, or a warning beside an answer",
      async () => {
        box.write({ "tsconfig.json": TSCONFIG.replace("noEmit", "noEmitt") });
        const { diagnostics, error_count } = await json("code_diagnostics", { paths: ["src/sum.ts"] });
        assert.deepEqual([error_count, diagnostics[0].path], [1, box.path("tsconfig.json")]);
        assert.match((await json("code_references", ADD)).warnings.join(), /did not load cleanly.*noEmitt/);
      },
    );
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

test("a rename reaches the other packages of a monorepo, and names those that use its build", async (box) => {
  const packages = {
    ".gitignore": "dist\n",
    "a/package.json": '{"name": "a", "types": "dist/index.d.ts"}',
    "a/tsconfig.json": TSCONFIG,
    "a/src/index.ts": "export function «greet»() {}\n",
    "a/dist/index.d.ts": "export declare function greet(): void;\n",
    "b/tsconfig.json": TSCONFIG,
    "b/src/index.ts": 'import { «greet» } from "../../a/src/index";\n«greet»();\n',
    "c/tsconfig.json": TSCONFIG,
    "c/src/built.ts": 'import { greet } from "../../a";\ngreet();\n',
    "c/src/own.ts": "export function greet() {}\n",
    "c/src/unbuilt.ts": 'import { greet } from "a";\ngreet();\n',
  };
  box.write(filled(packages));
  install(box, NATIVE_TYPESCRIPT);
  const reply = await (await box.mcp()).text("code_rename", {
    path: "a/src/index.ts",
    symbol: "greet",
    new_name: "hail",
  });
  assert.deepEqual(onDisk(box, packages), filled(packages, "hail"));
  assert.match(reply, /^Left alone: 1 use .*\nNot reached.* 2 files: c.src.built\.ts, c.src.unbuilt\.ts$/m);
});

test("a Deno project gets Deno's own server", async (box) => {
  const project = {
    "deno.json": '{"imports": {"#tax": "./tax.ts"}}',
    "tax.ts": "export const «rate» = Deno.pid;\n",
    "main.ts": 'import { «rate» } from "#tax";\nexport const text: string = «rate»;\n',
  };
  box.write(filled(project));
  const { json } = await box.mcp(["--format", "json"], { env: { PATH: dirname(Deno.execPath()) } });
  assert.deepEqual(spots(box, (await json("code_diagnostics", { all: true })).diagnostics), ["main.ts:2:14"]);
  const { server } = await json("code_rename", { path: "tax.ts", symbol: "rate", new_name: "vat" });
  assert.deepEqual([server, onDisk(box, project)], ["deno", filled(project, "vat")]);
});

test("code_read starts a server for a library's name only when the CLI asks for that", async (box) => {
  box.write({
    ".gitignore": "node_modules\n",
    "tsconfig.json": TSCONFIG,
    "src/a.ts": 'export const n = JSON.parse("1");\n',
  });
  install(box, NATIVE_TYPESCRIPT);
  box.defer(() => box.cli(["host", "stop"]));
  const { error } = await box.mcp();
  assert.match(
    await error("code_read", { symbol: "JSON.parse", follow: true }),
    /start the language server with code_diagnostics/,
  );
  assert.match((await box.cli(["code-read", "JSON.parse"])).stderr, /pass --follow/);
  assert.match(
    (await box.cli(["code-read", "JSON.parse", "--follow"])).stdout,
    /Converts a JavaScript Object[^]*parse\(text: string/,
  );
  assert.match((await box.cli(["code-references", "n"])).stdout, /^1 reference to n/);
});
