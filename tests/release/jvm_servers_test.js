// The Java and Kotlin servers, from conda-forge. They are too large and too slow for the main suite.
import assert from "node:assert/strict";
import fs from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { test } from "../support/sandbox.js";
import { filled, markedSpots, onDisk, spots } from "../tools/code/server_support.js";
import { condaPrograms, needsMicromamba } from "./conda.js";

const PACKAGES = ["jdtls=1.57.0", "kotlin-language-server=1.3.13", "openjdk=21"];
const PATIENT = { timeout: 300_000 };

/** A client whose PATH has both servers. They are installed once. */
async function connect(box) {
  const programs = await condaPrograms(...PACKAGES);
  // Unless it has this list, jdtls tries to download it.
  const cache = join(box.home, ".cache");
  fs.mkdirSync(join(cache, "tooling/gradle"), { recursive: true });
  fs.writeFileSync(join(cache, "tooling/gradle/versions.json"), "[]");
  const env = {
    XDG_CACHE_HOME: cache,
    PATH: programs + delimiter + box.env.PATH,
    CONDA_PREFIX: dirname(programs),
  };
  const { client, json, error } = await box.mcp(["--format", "json"], { env });
  return {
    client,
    json: (tool, args) => json(tool, args, PATIENT),
    error: (tool, args) => error(tool, args, PATIENT),
  };
}

const JAVA = {
  "src/shapes/Shape.java": "package shapes;\npublic interface Shape {\n  int «area»();\n}\n",
  "src/square/Square.java":
    "package square;\npublic class Square implements shapes.Shape {\n  public int «area»() { return 1; }\n}\n",
  "src/user/Sum.java": "package user;\nimport square.Square;\npublic class Sum {\n  int rate = 2;\n" +
    "  int of(shapes.Shape shape) {\n    int tax = 1;\n    return shape.«area»() * rate + tax;\n  }\n" +
    "  Object one() { return new Square(); }\n}\n",
};

test("Java: implementations, a capture, new errors, and a move before and after a restart", async (box) => {
  box.write(filled(JAVA));
  let { client, json, error } = await connect(box);
  const { references } = await json("code_references", { symbol: "Shape.area" });
  assert.deepEqual(spots(box, references), markedSpots(JAVA));
  assert.deepEqual(references.map(({ is_implementation }) => !!is_implementation), [false, true, false]);
  await error("code_rename", { path: "src/user/Sum.java", symbol: "Sum.rate", new_name: "tax" });

  await json("fs_replace_text", {
    path: "src/shapes/Shape.java",
    old: "area()",
    new: "area(List<Shape> all)",
  });
  const { diagnostics } = await json("code_diagnostics", { all: true });
  assert.match(diagnostics[0].fix, /Import 'List' \(java\.util\)/);
  await json("fs_undo");

  for (const isRestarted of [false, true]) {
    if (isRestarted) {
      await client.close();
      ({ client, json } = await connect(box));
    }
    const move = {
      source: "src/square/Square.java",
      destination: "src/shapes/Square.java",
      update_imports: true,
    };
    await json("fs_move", move);
    assert.match(box.read(move.destination), /^package shapes;/);
    assert.match(box.read("src/user/Sum.java"), /import shapes\.Square;/);
    assert.equal((await json("code_diagnostics", { all: true })).error_count, 0);
    await json("fs_undo");
    assert.deepEqual(onDisk(box, JAVA), filled(JAVA));
  }
}, needsMicromamba());

const KOTLIN = {
  "src/Cart.kt": "package shop\n\nclass Cart {\n    fun «add»(price: Int) = price\n}\n",
  "src/Use.kt": "package shop\n\nfun use() = Cart().«add»(1)\nfun other() = mutableSetOf(1).add(2)\n",
};

test("Kotlin: references, a rename and diagnostics", async (box) => {
  // Without a build file, this script tells the server where Kotlin's library is.
  box.write({
    ...filled(KOTLIN),
    "kls-classpath": `#!/bin/sh\nfind "$CONDA_PREFIX" -name 'kotlin-stdlib-2*.jar'\n`,
  });
  fs.chmodSync(box.path("kls-classpath"), 0o755);
  const { json } = await connect(box);
  assert.deepEqual(
    spots(box, (await json("code_references", { symbol: "Cart.add" })).references),
    markedSpots(KOTLIN),
  );
  await json("code_rename", { path: "src/Cart.kt", symbol: "Cart.add", new_name: "put" });
  assert.deepEqual(onDisk(box, KOTLIN), filled(KOTLIN, "put"));
  box.write({ "src/Use.kt": filled(KOTLIN)["src/Use.kt"] });
  assert.deepEqual(spots(box, (await json("code_diagnostics", { all: true })).diagnostics), [
    "src/Use.kt:3:20",
  ]);
}, needsMicromamba());
