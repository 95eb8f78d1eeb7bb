import assert from "node:assert/strict";
import { test } from "../../support/sandbox.js";
import { filled, install, markedSpots, onDisk, spots, TSCONFIG, VUE } from "./server_support.js";

/** Its tsconfig.json does not include the components, and nothing imports App.vue. */
const APP = {
  "tsconfig.json": TSCONFIG.replace('["src"]', '["src/**/*.ts"]'),
  "src/money.ts": "export function «price»(cents: number) {\n  return cents / 100;\n}\n",
  "src/Row.vue":
    '<script setup lang="ts">\ndefineProps<{ itemCount: number }>();\n</script>\n<template>{{ itemCount }}</template>\n',
  "src/App.vue":
    '<script setup lang="ts">\r\nimport { «price» } from "./money";\r\nimport Row from "./Row.vue";\r\n' +
    '</script>\r\n<template>\r\n  <p>价格😀 {{ «price»(1) }}</p>\r\n  <Row :item-count="«price»(2)" />\r\n</template>\r\n',
  "src/List.vue":
    '<script setup lang="ts">\nimport Row from "./Row.vue";\n</script>\n<template><Row :item-count="1" /></template>\n',
};

test("with Vue's plugin, the server's tools reach templates", async (box, t) => {
  const original = filled(APP);
  box.write(original);
  install(box, VUE);
  const { json } = await box.mcp(["--format", "json"]);

  await t.step("references, from a script file and from a template", async () => {
    for (const target of [{ symbol: "price" }, { path: "src/App.vue", symbol: "price", line: 6 }]) {
      const { references, not_reached } = await json("code_references", target);
      assert.deepEqual([spots(box, references), not_reached], [markedSpots(APP), []]);
    }
  });

  await t.step("a rename, which keeps a template's kebab case", async () => {
    await json("code_rename", { path: "src/App.vue", symbol: "price", line: 6, new_name: "cost" });
    assert.deepEqual(onDisk(box, APP), filled(APP, "cost"));
    await json("fs_undo");
    await json("code_rename", { path: "src/Row.vue", symbol: "itemCount", line: 2, new_name: "rowTotal" });
    for (const name of ["src/App.vue", "src/List.vue", "src/Row.vue"]) {
      assert.equal(
        box.read(name),
        original[name].replaceAll("itemCount", "rowTotal").replace("item-count", "row-total"),
      );
    }
    await json("fs_undo");
  });

  await t.step("a move of a script file, and of a component", async () => {
    await json("fs_move", { source: "src/money.ts", destination: "src/lib/cash.ts", update_imports: true });
    await json("fs_move", { source: "src/Row.vue", destination: "src/parts/Row.vue", update_imports: true });
    assert.equal(
      box.read("src/App.vue"),
      original["src/App.vue"].replace("./money", "./lib/cash").replace("./Row", "./parts/Row"),
    );
  });

  await t.step("diagnostics", async () => {
    box.write({ "src/lib/cash.ts": "export function price(cents: string) {\n  return cents.length;\n}\n" });
    const { diagnostics } = await json("code_diagnostics", { all: true });
    assert.deepEqual(spots(box, diagnostics), ["src/App.vue:6:19", "src/App.vue:7:27"]);
  });
});

test("a renamed prop keeps its shorthand's variable, and a deleted component is missed", async (box) => {
  const app = (template) =>
    `<script setup lang="ts">\nimport Row from "./Row.vue";\nconst itemCount = 1;\n</script>\n<template>${template}</template>\n`;
  box.write({
    "tsconfig.json": TSCONFIG,
    "src/main.ts": "export {};\n",
    "src/Row.vue": APP["src/Row.vue"].replace("{{ itemCount }}", "{{ 1 ? 2 :itemCount }}"),
    "src/App.vue": app('<Row :itemCount /><Row v-if="1 > 0" :item-count id="a"/><Row :itemCount ="2" />'),
  });
  install(box, VUE);
  const { json } = await box.mcp(["--format", "json"]);
  await json("code_rename", { path: "src/Row.vue", symbol: "itemCount", line: 2, new_name: "rowTotal" });
  assert.equal(
    box.read("src/App.vue"),
    app(
      '<Row :rowTotal="itemCount" /><Row v-if="1 > 0" :row-total="itemCount" id="a"/><Row :rowTotal ="2" />',
    ),
  );
  assert.match(box.read("src/Row.vue"), /2 :rowTotal }}/);
  await json("fs_delete", { path: "src/Row.vue" });
  for (const all of [false, true]) {
    assert.deepEqual(spots(box, (await json("code_diagnostics", { all })).diagnostics), ["src/App.vue:2:17"]);
  }
});
