import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { installedPackages } from "../../support/packages.js";
import { test } from "../../support/sandbox.js";
import { SAVED_FORMS } from "./samples.js";

const VUE = `<!-- <script>function no() {}</script> -->
<template>
  <p title="😀">{{ price(total) }}</p>
</template>

<script lang="ts">
export default { name: "Cart" };
</script>
<script setup lang="ts" generic="T extends Array<string>">
const total = ref<number>(price(1));

function add(item: T): void {
  save(item);
}
</script>

<style>
.save { color: red; }
</style>
`;
const SVELTE = "<h1>😀</h1><script>export function load() { save(2); }</script>\n";

test("the code tools work in the script blocks of Vue and Svelte files", async (box) => {
  const { text, error } = await box.mcp();
  for (const save of [SAVED_FORMS.plain, SAVED_FORMS["BOM and CRLF"]]) {
    box.write({ "Cart.vue": save(VUE), "a.svelte": save(SVELTE) });
    assert.equal(
      await text("code_outline", { path: "Cart.vue" }),
      "7 export default\n10 const total\n12-14 function add(item: T): void",
    );
    assert.match(await text("code_read", { symbol: "load" }), /^a\.svelte:1 function load/);
    assert.match(
      await text("code_search", { pattern: "save($A)" }),
      /^Cart\.vue\n13:.*\na\.svelte\n1:.*\n\[2 m[^\n]*$/,
    );
    assert.match(
      await text("code_search", { pattern: "save($A)", language: "javascript" }),
      /^a\.svelte\n.*\n\[1 m/,
    );
    await text("code_rewrite", { pattern: "save($A)", rewrite: "$A + 1" });
    assert.equal(box.read("a.svelte"), save(SVELTE.replace("save(2)", "2 + 1")));
    const content = "function add() {\n  log(`a\nb`);\n}";
    assert.doesNotMatch(
      await text("code_edit", { path: "Cart.vue", symbol: "add", content }),
      /syntax|parse/,
    );
    assert.equal(box.read("Cart.vue"), save(VUE.replace(/function add[^}]*\}/, content)));
    assert.match(
      await text("fs_replace_text", { path: "Cart.vue", old: "price(1))", new: "price(1)" }),
      /New syntax error in Cart\.vue, line 10/,
    );
  }
  box.write({ "b.vue": '<script lang="coffee">\nf = -> 1\n</script>\n' });
  assert.match(await error("code_outline", { path: "b.vue" }), /not TypeScript or JavaScript/);
});

test("markup and files of other types that hold the name are named as not reached", async (box) => {
  const many = Object.fromEntries(
    [1, 2, 3, 4, 5].map((n) => [`p${n}.vue`, `<script>\nprice(${n});\n</script>\n`]),
  );
  box.write({ ...many, "Cart.vue": VUE, "page.astro": "{price(2)}\n", "notes.txt": "prices\n" });
  const { text, error } = await box.mcp();
  assert.match(
    await text("code_search", { pattern: "price($A)" }),
    /6 matches[^]*Not reached.*1 file: Cart\.vue/,
  );
  assert.match(
    await text("code_rewrite", { pattern: "price($A)", rewrite: "cost($A)" }),
    /6 matches[^]*Not reached.*"price" stands in 2 files: Cart\.vue, page\.astro/,
  );
  assert.equal(box.read("p4.vue"), "<script>\ncost(4);\n</script>\n");
  assert.match(
    await error("code_rewrite", { pattern: "price($A)", rewrite: "cost($A)" }),
    /Not reached.*Cart\.vue/,
  );
  assert.equal((await box.cli(["code-search", "price($A)", "--expect-none"])).code, 1);
});

test("in vue-select, the options of a component are symbols, and a rewrite can be reversed", async (box) => {
  const installed = installedPackages("vue-select@3.20.4", "vue@2.6.14");
  fs.cpSync(join(installed, "node_modules/vue-select/src"), box.dir, { recursive: true });
  const { text } = await box.mcp();
  const path = "components/Select.vue";
  const before = box.read(path);
  assert.match(
    await text("code_read", { symbol: "isOptionSelected" }),
    /method default\.methods\.isOptionSelected/,
  );
  assert.match(
    await text("code_read", { symbol: "props.filterBy.default" }),
    /default\(option, label, search\)/,
  );
  const reply = await text("code_rewrite", {
    pattern: "this.getOptionLabel($A)",
    rewrite: "this.labelOf($A)",
  });
  assert.equal(box.read(path), before.replaceAll("this.getOptionLabel(", "this.labelOf("));
  assert.doesNotMatch(reply, /parse|syntax/);
  await text("code_rewrite", { pattern: "this.labelOf($A)", rewrite: "this.getOptionLabel($A)" });
  assert.equal(box.read(path), before);
});
