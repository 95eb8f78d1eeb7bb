import assert from "node:assert/strict";
import { installedPackages } from "../support/packages.js";
import { test } from "../support/sandbox.js";
import {
  ANT_DESIGN,
  ANT_DRAWER,
  ANT_PICKERS,
  BOOTSTRAP,
  bundledPage,
  ELEMENT_PLUS,
  elementPlusPage,
  TOM_SELECT,
  VUE_PACKAGES,
  WIDGET_PACKAGES,
  withPackages,
} from "../tools/browser/library_forms.js";
import { browse, NEEDS_BROWSER, refOf } from "../tools/browser/support.js";

async function open(box, packages) {
  const folder = installedPackages(...packages);
  const pages = withPackages(folder);
  const { mcp, show, evaluate } = await browse(box, pages);
  const fieldsOf = (table) =>
    Object.entries(table).map(([selector, value]) => ({
      selector,
      [Array.isArray(value) ? "values" : "value"]: value,
    }));
  return {
    mcp,
    show,
    showBundled: (source) => show(bundledPage(pages, folder, source)),
    fill: (table, more) => mcp.text("browser_fill_form", { fields: fieldsOf(table), ...more }),
    refuse: (table) => mcp.error("browser_fill_form", { fields: fieldsOf(table) }),
    click: (selector) => mcp.text("browser_click", { selector }),
    valueOf: async (expression) => JSON.parse(await evaluate(`[${expression}]`))[0],
  };
}

const ORDER = {
  customer: "李雷",
  urgent: true,
  tags: ["G", "F"],
  day: "2026-03-04",
  period: ["2026-05-01", "2026-06-02"],
  region: ["zj", "hz", "xh"],
  stops: [["zj", "nb"]],
  extras: ["bow"],
  shipping: "air",
};

/** `#one` takes one row, and `#many` has checkboxes, of which that of Lime is checked. */
async function checkTreeSelects({ fill, refuse, valueOf }) {
  for (let round = 0; round < 2; round++) {
    assert.equal(
      await fill({ "#one": "Lemon", "#many": ["Veg"] }),
      'Filled 2 fields.\n  #one = "Lemon"\n  #many = "Leek", "Other"',
    );
    assert.deepEqual(await valueOf("[values.one, values.many]"), ["lemon", ["leek", "other"]]);
  }
  assert.match(await refuse({ "#one": "Other" }), /several options.*\n.*"Fruit \/ Other", "Veg \/ Other"/);
  assert.match(await refuse({ "#one": "Kale" }), /"Veg \/ Kale" of #one is disabled/);
  assert.match(await fill({ "#one": "Fruit / Other", "#many": [] }), /#many = nothing$/);
  assert.deepEqual(await valueOf("[values.one, values.many]"), ["other fruit", []]);
}

test("Element Plus and Tom Select", async (box, t) => {
  const { mcp, show, fill, refuse, click, valueOf } = await open(box, VUE_PACKAGES);
  await show(ELEMENT_PLUS);

  await t.step("a form that the library rejects gives its messages, each time", async () => {
    assert.equal(await click("text=Save"), "Clicked text=Save.\nInvalid field Customer: Name the customer");
    assert.match(
      await fill({ ".urgent": false }, { submit: "text=Save" }),
      /^Filled 1 field and clicked submit\.\n.*\nInvalid field Customer: Name the customer$/,
    );
  });

  await t.step("one call fills every widget and reads it back, and a second changes nothing", async () => {
    const form = {
      "text=Customer": "李雷",
      "text=Urgent": true,
      ".bare": true,
      ".slow": true,
      ".tags": ["Gift", "Fragile"],
      "text=Packing": "A / B",
      ".searched": "Cold",
      "text=Day": "2026-03-04",
      ".period": ["2026-05-01", "2026-06-02"],
      ".region": "浙江 / 杭州 / 西湖",
      ".stops": ["浙江 / 宁波"],
      ".el-autocomplete": "Ring twice",
      "text=Shipping": "Air",
      ".extras": ["Bow"],
      "text=Count": "12",
    };
    const states = `Filled 15 fields and submitted.
  text=Customer = "李雷"
  text=Urgent = checked
  .bare = checked
  .slow = checked
  .tags = "Gift", "Fragile"
  text=Packing = "A / B"
  .searched = "Cold"
  text=Day = "2026-03-04"
  .period = "2026-05-01", "2026-06-02"
  .region = "浙江 / 杭州 / 西湖"
  .stops = "浙江 / 宁波"
  .el-autocomplete = "Ring twice"
  text=Shipping = "Air"
  .extras = "Bow"
  text=Count = "9"
Alert: Order saved`;
    for (let round = 0; round < 2; round++) {
      assert.equal(await fill(form, { submit: "button >> text=Save" }), states);
      const more = { bare: true, slow: true, packing: "A", searched: "C", count: 9, note: "Ring twice" };
      assert.deepEqual(await valueOf("values"), { ...ORDER, ...more });
    }
  });

  await t.step("the snapshot shows each control, and its refs can be filled and clicked", async () => {
    const page = await mcp.text("browser_snapshot");
    assert.match(page, /switch "Urgent" \[\w+\] checked/);
    assert.match(page, /radio "Air" \[\w+\] checked/);
    await fill({
      [refOf(page, 'switch "Urgent"')]: false,
      [refOf(page, 'radio "Post"')]: true,
      [refOf(page, 'combobox "Tags"')]: "Fragile",
      [refOf(page, 'combobox "Packing"')]: "Gift",
    });
    await click(refOf(page, 'checkbox "Card"'));
    await click(".bare input");
    // A click on its label leaves the input's own state the opposite of the switch's.
    await click("text=Urgent");
    assert.match(await mcp.text("browser_snapshot"), /switch "Urgent" \[\w+\] checked/);
    assert.equal(await fill({ ".urgent": false }), "Filled 1 field.\n  .urgent = unchecked");
    assert.deepEqual(
      await valueOf(
        "[values.urgent, values.shipping, values.tags, values.packing, values.extras, values.bare]",
      ),
      [false, "post", ["F"], "G", ["bow", "card"], false],
    );
  });

  await t.step("what cannot be done says why, and changes nothing", async () => {
    const before = await valueOf("values");
    const refusals = [
      [{ ".locked": true }, /\.locked is disabled/],
      [{ ".shipping": "Sea" }, /The option "Sea" of \.shipping is disabled/],
      [{ ".packing": ["Fragile", "Cold"] }, /exactly one option/],
      [{ ".searched": "Warm" }, /no option "Warm"\.\nIts options: "Gift"/],
      [
        { ".region": "浙江/杭州" },
        /"杭州" of \.region only opens another menu.*\nIts options: "西湖", "滨江"/,
      ],
      [{ "text=Day": "soon" }, /did not take "soon": it holds "2026-03-04"/],
    ];
    for (const [table, cause] of refusals) assert.match(await refuse(table), cause);
    assert.deepEqual(await valueOf("values"), before);
  });

  await t.step("a modal is named, and stays open while its widgets are filled", async () => {
    assert.match(await click("text=Edit"), /^Clicked text=Edit\.\nModal open: Delivery/);
    await fill({ ".inner": "2026-01-02", ".innerTags": ["Cold", "Gift"] });
    assert.deepEqual(await valueOf("[values.inner, values.innerTags]"), ["2026-01-02", ["C", "G"]]);
    await click("[aria-label='Close this dialog']");
    assert.match(await click("text=Remove"), /\nModal open: Remove the order\? This cannot be undone\./);
  });

  await t.step("so is a drawer, whose tree selects are filled by label or by path", async () => {
    const template = `<button id=go @click="values.isOpen = true">Go</button>
      <el-drawer v-model=values.isOpen title=Foods>
      <el-tree-select id=one v-model=values.one :data=foods></el-tree-select>
      <el-tree-select id=many v-model=values.many :data=foods multiple show-checkbox></el-tree-select></el-drawer>`;
    await show(elementPlusPage(template, { many: ["lime"], isOpen: false }));
    assert.match(await click("#go"), /^Clicked #go\.\nModal open: Foods/);
    await checkTreeSelects({ fill, refuse, valueOf });
  });

  await t.step(
    "a searched list drops earlier choices, a cascader opens again, and a transfer is refused",
    async () => {
      const template =
        `<el-select id=people v-model=values.people multiple filterable remote :remote-method=search>
      <el-option v-for="name in found" :key=name :value=name></el-option></el-select>
      <el-cascader class=kind v-model=values.kind :options=foods :props="{ checkStrictly: true }"></el-cascader>
      <el-transfer :data="[{ key: 1, label: 'Ann' }]"></el-transfer>`;
      await show(elementPlusPage(template, {}));
      await fill({ "#people": ["Ann"], ".kind": "Veg" });
      await fill({ ".kind": "Fruit", "#people": ["Bob"] });
      assert.deepEqual(await valueOf("values"), { people: ["Bob"], kind: ["fruit"] });
      assert.match(await refuse({ ".el-transfer": ["Ann"] }), /is a transfer/);
    },
  );

  await t.step("a select that a later field changes is read as it is then", async () => {
    const template =
      `<el-select id=size v-model=values.size><el-option value=S></el-option><el-option value=L></el-option>
      </el-select><input id=next @input="values.size = $event.target.value || undefined">`;
    await show(elementPlusPage(template, {}));
    assert.match(await fill({ "#size": "S", "#next": "L" }), /#size = "L"/);
    assert.match(await fill({ "#size": "S", "#next": "" }), /#size = nothing/);
  });

  await t.step("Tom Select is filled through its select, its label or its off-screen input", async () => {
    await show(TOM_SELECT);
    const chosen = "[one.value, [...many.selectedOptions].map(({ value }) => value)]";
    for (let round = 0; round < 2; round++) {
      assert.equal(
        await fill({ "#one": "Cold", "text=Tags": ["Cold", "Fragile"], "#after": "x" }),
        'Filled 3 fields.\n  #one = "Cold"\n  text=Tags = "Cold", "Fragile"\n  #after = "x"',
      );
      assert.deepEqual(await valueOf(chosen), ["Cold", ["Cold", "Fragile"]]);
    }
    await fill({ "#one-ts-control": "Fragile", "#many": "Gift" });
    assert.deepEqual(await valueOf(chosen), ["Fragile", ["Gift"]]);
  });
}, NEEDS_BROWSER);

test("Ant Design's form", async (box, t) => {
  const { mcp, showBundled, fill, refuse, click, valueOf } = await open(box, WIDGET_PACKAGES);
  await showBundled(ANT_DESIGN);
  await mcp.text("browser_wait", { text: "Save" });

  await t.step("its messages are given", async () => {
    assert.equal(await click("text=Save"), "Clicked text=Save.\nInvalid field customer: Name the customer");
  });

  await t.step("one call fills every widget, and a second changes nothing", async () => {
    const form = {
      "#customer": "李雷",
      "#urgent": true,
      "#tags": ["Gift", "Fragile"],
      "#day": "2026-03-04",
      "#period": ["2026-05-01", "2026-06-02"],
      "#region": ["浙江", "杭州", "西湖"],
      "#stops": ["浙江 / 宁波"],
      "text=shipping": "Air",
      "#extras": ["Bow"],
    };
    const states = `Filled 9 fields and submitted.
  #customer = "李雷"
  #urgent = checked
  #tags = "Gift", "Fragile"
  #day = "2026-03-04"
  #period = "2026-05-01", "2026-06-02"
  #region = "浙江 / 杭州 / 西湖"
  #stops = "宁波"
  text=shipping = "Air"
  #extras = "Bow"
Alert: Order saved`;
    for (let round = 0; round < 2; round++) {
      assert.equal(await fill(form, { submit: "button >> text=Save" }), states);
      assert.deepEqual(await valueOf("values"), { ...ORDER, shipping: "Air", extras: ["Bow"] });
    }
  });

  await t.step("its modal is named", async () => {
    assert.match(await click("text=Remove"), /\nModal open: Remove the order\? This cannot be undone\./);
  });

  await t.step("and so is its drawer", async () => {
    await showBundled(ANT_DRAWER);
    assert.equal(await click("#go"), "Clicked #go.\nModal open: Cart Empty");
  });

  await t.step("its tree selects are filled by label or by path", async () => {
    await showBundled(ANT_PICKERS);
    await checkTreeSelects({ fill, refuse, valueOf });
  });

  await t.step("its pickers hold what the reply says", async () => {
    const period = "input[date-range=start]";
    await fill({
      "#day": "2026-03-04",
      "#year": "2027",
      "#time": "9:30 AM",
      [period]: ["2026-03-04", "2026-03-06"],
    });
    assert.match(await refuse({ "#day": "2026-03-08" }), /did not take "2026-03-08"/);
    assert.deepEqual(await valueOf("[values.day, values.year]"), ["2026-03-04", "2027"]);
    await fill({ "#year": "", "#time": "9:30 PM", [period]: "2026-01-01" });
    assert.deepEqual(
      await valueOf("[values.year, values.time, values.period]"),
      [null, "9:30 PM", ["2026-01-01", "2026-03-06"]],
    );
  });
}, NEEDS_BROWSER);

test("Bootstrap's modal is named, though it comes only after its backdrop", async (box) => {
  const { show, click } = await open(box, ["bootstrap@5.3.9"]);
  await show(BOOTSTRAP);
  assert.equal(await click("#go"), "Clicked #go.\nModal open: Are you sure?");
}, NEEDS_BROWSER);
