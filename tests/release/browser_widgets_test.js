import assert from "node:assert/strict";
import { installedPackages } from "../support/packages.js";
import { test } from "../support/sandbox.js";
import { bundledPage, WIDGET_PACKAGES, withPackages } from "../tools/browser/library_forms.js";
import { browse, NEEDS_BROWSER, refOf } from "../tools/browser/support.js";

const PACED = { human_like: true, mouse_move_steps: 4 };

const ANT_FORM = `
  import { useState } from "react";
  import { createRoot } from "react-dom/client";
  import { AutoComplete, Modal, Select, Slider, Switch } from "antd";
  const options = Array.from({ length: 60 }, (_, n) => ({ value: "v" + (n + 1), label: "City " + (n + 1), disabled: n === 49 }));
  window.values = {};
  const field = (name) => ({ id: name, "aria-label": name, style: { width: 300 }, onChange: (value) => values[name] = value });
  function Form() {
    const [isOpen, setOpen] = useState(false);
    return <main><h1>Behind</h1>
      <Select {...field("city")} options={options} defaultValue="v1" />
      <Select {...field("searched")} options={options} showSearch />
      <Select {...field("many")} options={options} mode="multiple" defaultValue={["v2", "v30"]} />
      <AutoComplete {...field("free")} options={[{ value: "tea" }]} />
      <Slider {...field("volume")} defaultValue={30} step={5} />
      <Slider {...field("price")} max={20000} />
      <Switch {...field("gift")} />
      <button onClick={() => setOpen(true)}>Edit</button>
      <Modal open={isOpen} title="Address" onCancel={() => setOpen(false)}>
        <Select {...field("inner")} options={options} virtual={false} />
      </Modal>
    </main>;
  }
  createRoot(document.querySelector("div")).render(<Form />);`;

const CODE_MIRROR = `
  import { basicSetup, EditorView } from "codemirror";
  window.view = new EditorView({ doc: "old", extensions: [basicSetup], parent: document.body });`;

test("widgets of real packages", async (box, t) => {
  const folder = installedPackages(...WIDGET_PACKAGES);
  const pages = withPackages(folder);
  const { mcp, show, evaluate } = await browse(box, pages);
  const showBundled = (source) => show(bundledPage(pages, folder, source));
  const fill = (fields, more) => mcp.text("browser_fill_form", { fields, ...more });
  const refuse = (field) => mcp.error("browser_fill_form", { fields: [field] });
  const valueOf = async (expression) => JSON.parse(await evaluate(`[${expression}]`))[0];

  await t.step("Ant Design's selects, sliders and switch are filled in one call", async () => {
    await showBundled(ANT_FORM);
    await mcp.text("browser_wait", { text: "Behind" });
    const page = await mcp.text("browser_snapshot");
    assert.match(page, /slider \[\w+\] = "30"/);
    const filled = await fill([
      { selector: refOf(page, 'combobox "city"'), value: "City 45" },
      { selector: "#searched", value: "City 33" },
      { selector: "#many", values: ["City 2", "City 41"] },
      { selector: "#free", value: "tea" },
      { selector: "#volume", value: 45 },
      { selector: "#price [role=slider]", value: 12345 },
      { selector: "#gift", value: true },
    ]);
    assert.match(
      filled,
      /^Filled 7 fields\.\n.* = "City 45"\n[^]*#price \S+ = "12345"\n {2}#gift = checked$/,
    );
    const expected = {
      city: "v45",
      searched: "v33",
      many: ["v2", "v41"],
      free: "tea",
      volume: 45,
      price: 12345,
    };
    assert.deepEqual(await valueOf("values"), { ...expected, gift: true });
    await fill([{ selector: ".ant-select", value: "City 4" }, { selector: "#volume", value: 0 }], PACED);
    assert.deepEqual(await valueOf("[values.city, values.volume]"), ["v4", 0]);
  });

  await t.step("a value that they cannot take is an error that says why", async () => {
    assert.match(
      await refuse({ selector: "#city", value: "Paris" }),
      /no option "Paris"\.\nIts options: "City 1", .*"City 60"/,
    );
    assert.match(await refuse({ selector: "#city", value: "City 50" }), /"City 50" of #city is disabled/);
    assert.match(await refuse({ selector: "#city", values: ["City 1", "City 2"] }), /exactly one option/);
    assert.match(await refuse({ selector: "#many", values: ["City 3", "Paris"] }), /no option "Paris"/);
    assert.match(await refuse({ selector: "#volume", value: 101 }), /a number from 0 to 100, not "101"/);
    assert.deepEqual(await valueOf("[values.city, values.many, values.volume]"), ["v4", ["v2", "v41"], 0]);
    assert.match(await refuse({ selector: "#volume", value: 12 }), /went from 0 to 1[05], but not to 12/);
    assert.match(
      await fill([{ selector: "#free", value: "rice" }]),
      /no option "rice", so that was only typed/,
    );
    assert.equal(await valueOf("values.free"), "rice");
  });

  await t.step("its modal stands for the page, and stays open while its select is used", async () => {
    await mcp.text("browser_press_key", { key: "Escape" });
    await mcp.text("browser_click", { selector: "text=Edit" });
    await fill([{ selector: "#inner", value: "City 59" }]);
    await refuse({ selector: "#inner", value: "Paris" });
    assert.equal(await valueOf("values.inner"), "v59");
    const page = await mcp.text("browser_snapshot");
    assert.match(
      page,
      /^Page .*\ndialog "Address"[^]*\n\(The page behind this modal dialog is left out\..*\)$/,
    );
    assert.doesNotMatch(page, /Behind/);
  });

  await t.step("AG Grid has its column names, and scrolls to its last row", async () => {
    await show(`<div id=grid style="height:300px"></div>
      <script src=/node_modules/ag-grid-community/dist/ag-grid-community.min.js></script><script>
      agGrid.createGrid(grid, { columnDefs: [{ field: "price", filter: true }, { field: "name" }],
        rowData: Array.from({ length: 1000 }, (_, n) => ({ price: n, name: "Item " + n })) })</script>`);
    await mcp.text("browser_wait", { text: "Item 0" });
    const page = await mcp.text("browser_snapshot");
    assert.match(page, /\| Price[^|\n]*\| Name[^|\n]*\|\n[^]*\| 0 \| Item 0 \|/);
    const scrolled = await mcp.text("browser_mouse", { action: "scroll", selector: "#grid", dy: 100_000 });
    assert.match(scrolled, /Now div\.ag-\S+ is at 0,(\d+) of \d+,\1\./);
    await mcp.text("browser_wait", { text: "Item 999" });
  });

  const CODE = 'def f(a):\n    if a:\n        return ("好", [1\n\ttab\n';

  await t.step("Monaco takes a text exactly", async () => {
    await show(`<div id=editor style="height:400px"></div>
      <script src=/node_modules/monaco-editor/min/vs/loader.js></script><script>
      require.config({ paths: { vs: "/node_modules/monaco-editor/min/vs" } });
      require(["vs/editor/editor.main"], () => window.made =
        monaco.editor.create(editor, { value: "x = 1\\n".repeat(80), language: "python" }))</script>`);
    await mcp.text("browser_wait", { expression: "window.made" });
    const type = (selector, text, more) => mcp.text("browser_type", { selector, text, ...more });
    const ref = refOf(await mcp.text("browser_snapshot"), 'editor "the lines in view"');
    assert.match(await type(ref, CODE), /^Typed \d+ characters into \w+\.$/);
    assert.equal(await valueOf("made.getValue()"), CODE);
    assert.match(await mcp.text("browser_snapshot"), /\]\n def f\(a\):\n {5}if a:\n/);
    await type(".view-lines", "  more(", { clear_first: false, ...PACED });
    assert.equal(await valueOf("made.getValue()"), `${CODE}  more(`);
    assert.doesNotMatch(await type("#editor", ""), /Warning/);
    assert.equal(await valueOf("made.getValue()"), "");
    await fill([{ selector: "#editor", value: "kept" }]);
    await evaluate("made.updateOptions({ readOnly: true })");
    assert.match(await mcp.error("browser_type", { selector: "#editor", text: "x" }), /may be read-only/);
    assert.equal(await valueOf("made.getValue()"), "kept");
  });

  await t.step("and so does CodeMirror", async () => {
    await showBundled(CODE_MIRROR);
    const text = CODE.repeat(200);
    assert.doesNotMatch(
      await mcp.text("browser_type", { selector: "[role=textbox]", text, ...PACED }),
      /Warning/,
    );
    assert.equal(await valueOf("view.state.doc.toString()"), text);
  });

  await t.step("and CodeMirror 5 and Ace", async () => {
    await show(`<div id=a style="height:200px">old</div><div id=b></div>
      <link rel=stylesheet href=/node_modules/codemirror5/lib/codemirror.css>
      <script src=/node_modules/codemirror5/lib/codemirror.js></script>
      <script src=/node_modules/ace-builds/src-min/ace.js></script>
      <script>editors = [ace.edit(a), CodeMirror(b, { value: "old" })]</script>`);
    for (const value of [CODE.repeat(200), ""]) {
      assert.equal(await fill([{ selector: "#a", value }, { selector: "#b", value }]), "Filled 2 fields.");
      assert.deepEqual(await valueOf("editors.map((editor) => editor.getValue())"), [value, value]);
    }
  });

  await t.step(
    "SortableJS drops an item in its target's place, or the reply says that it did not",
    async () => {
      const drag = (from, to, more) =>
        mcp.text("browser_hover", { selector: `text=${from}`, drag_to: `text=${to}`, ...more });
      const order = () => evaluate("list.innerText.replaceAll('\\n', ' ')");
      for (const forceFallback of [false, true]) {
        await show(`<ul id=list><li>Alpha<li>Bravo<li>Charlie<li>Delta<li>Echo</ul>
        <style>li { padding: 10px; border: 1px solid }</style>
        <script src=/node_modules/sortablejs/Sortable.min.js></script><script>
        Sortable.create(list, { animation: 150, forceFallback: ${forceFallback},
          onMove: ({ related }) => related.innerText !== "Echo" })</script>`);
        assert.equal(await drag("Alpha", "Delta"), "Dragged text=Alpha to text=Delta.");
        assert.equal(await order(), "Bravo Charlie Delta Alpha Echo");
        assert.equal(await drag("Delta", "Bravo", PACED), "Dragged text=Delta to text=Bravo.");
        assert.equal(await order(), "Delta Bravo Charlie Alpha Echo");
        assert.match(await drag("Delta", "Echo"), /text=Delta (did not land there|is back where it was)/);
      }
    },
  );
}, NEEDS_BROWSER);
