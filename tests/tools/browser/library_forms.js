// The same kinds of control from real component libraries. Each page keeps what the library reports in `values`.
import fs from "node:fs";
import { extname, join } from "node:path";
import { buildSync } from "esbuild";

export const VUE_PACKAGES = [
  "vite@8.4.6",
  "@vitejs/plugin-vue@6.1.2",
  "vue@3.5.48",
  "element-plus@2.14.9",
  "tom-select@2.7.0",
];

export const WIDGET_PACKAGES = [
  "antd@6.7.4",
  "react@19.3.1",
  "react-dom@19.3.1",
  "ag-grid-community@36.3.0",
  "monaco-editor@0.58.0",
  "codemirror@6.0.2",
  "codemirror5@npm:codemirror@5.65.21",
  "ace-builds@1.45.2",
  "sortablejs@1.15.7",
];

const REGIONS = JSON.stringify([
  {
    value: "zj",
    label: "浙江",
    children: [
      {
        value: "hz",
        label: "杭州",
        children: [{ value: "xh", label: "西湖" }, { value: "bj", label: "滨江" }],
      },
      { value: "nb", label: "宁波" },
    ],
  },
  { value: "js", label: "江苏", children: [{ value: "nj", label: "南京" }] },
]);
const TAGS = JSON.stringify(
  ["Gift", "Fragile", "Cold", "A / B"].map((label) => ({ label, value: label[0] })),
);

const row = (label, ...children) => ({ label, value: label.toLowerCase(), children });
export const FOODS = JSON.stringify([
  row("Fruit", row("Citrus", row("Lemon"), row("Lime")), { label: "Other", value: "other fruit" }),
  row("Veg", row("Leek"), { ...row("Kale"), disabled: true }, row("Other")),
]);

/** A page with this template. It can use `foods`, and `search`, which puts the names that match into `found`. */
export function elementPlusPage(template, values) {
  return `<link rel=stylesheet href=/node_modules/element-plus/dist/index.css>
<script src=/node_modules/vue/dist/vue.global.prod.js></script>
<script src=/node_modules/element-plus/dist/index.full.min.js></script>
<div id=app>${template}</div><script>
  window.values = Vue.reactive(${JSON.stringify(values)});
  Vue.createApp({
    data: () => ({ values, foods: ${FOODS}, found: [] }),
    methods: { search(text) { this.found = ["Ann", "Bob"].filter((name) => text && name.includes(text)) } },
  }).use(ElementPlus).mount("#app");
</script>`;
}

export const ELEMENT_PLUS = `<link rel=stylesheet href=/node_modules/element-plus/dist/index.css>
<script src=/node_modules/vue/dist/vue.global.prod.js></script>
<script src=/node_modules/element-plus/dist/index.full.min.js></script>
<div id=app><el-form ref=form :model=values label-width=100px style="width:600px">
  <el-form-item label=Customer prop=customer :rules="{ required: true, message: 'Name the customer' }">
    <el-input v-model=values.customer></el-input></el-form-item>
  <el-form-item label=Urgent><el-switch class=urgent v-model=values.urgent></el-switch></el-form-item>
  <el-switch class=bare v-model=values.bare></el-switch>
  <el-switch class=locked disabled></el-switch>
  <el-switch class=slow v-model=values.slow :before-change=later></el-switch>
  <el-form-item label=Tags><el-select class=tags v-model=values.tags multiple>
    <el-option v-for="tag in tags" v-bind=tag></el-option></el-select></el-form-item>
  <el-form-item label=Packing><el-select class=packing v-model=values.packing>
    <el-option v-for="tag in tags" v-bind=tag></el-option></el-select></el-form-item>
  <el-form-item label=Searched><el-select class=searched v-model=values.searched filterable>
    <el-option v-for="tag in tags" v-bind=tag></el-option></el-select></el-form-item>
  <el-form-item label=Day><el-date-picker v-model=values.day value-format=YYYY-MM-DD></el-date-picker></el-form-item>
  <el-form-item label=Period class=period>
    <el-date-picker v-model=values.period type=daterange value-format=YYYY-MM-DD></el-date-picker></el-form-item>
  <el-form-item label=Region class=region><el-cascader v-model=values.region :options=regions></el-cascader></el-form-item>
  <el-cascader class=stops v-model=values.stops :options=regions :props="{ multiple: true }"></el-cascader>
  <el-autocomplete v-model=values.note :fetch-suggestions="[{ value: 'Ring twice' }]"></el-autocomplete>
  <el-form-item label=Shipping><el-radio-group class=shipping v-model=values.shipping>
    <el-radio value=post>Post</el-radio><el-radio value=air>Air</el-radio><el-radio value=sea disabled>Sea</el-radio>
  </el-radio-group></el-form-item>
  <el-form-item label=Extras><el-checkbox-group class=extras v-model=values.extras>
    <el-checkbox value=card>Card</el-checkbox><el-checkbox value=bow>Bow</el-checkbox></el-checkbox-group></el-form-item>
  <el-form-item label=Count><el-input-number v-model=values.count :max=9></el-input-number></el-form-item>
  <el-form-item label=Code><el-input class=code disabled></el-input></el-form-item>
  <el-button @click=save>Save</el-button><el-button @click="isOpen = true">Edit</el-button>
  <el-button @click=remove>Remove</el-button>
</el-form>
<el-dialog v-model=isOpen title=Delivery>
  <el-date-picker class=inner v-model=values.inner value-format=YYYY-MM-DD></el-date-picker>
  <el-select class=innerTags v-model=values.innerTags multiple><el-option v-for="tag in tags" v-bind=tag></el-option></el-select>
</el-dialog></div>
<script>
  const { ElMessage, ElMessageBox } = ElementPlus;
  window.values = Vue.reactive({ urgent: false, bare: false, slow: false, tags: ["C"], shipping: "post", extras: ["card"] });
  Vue.createApp({
    data: () => ({ values, isOpen: false, tags: ${TAGS}, regions: ${REGIONS} }),
    methods: {
      save() { this.$refs.form.validate((isValid) => void (isValid && ElMessage.success("Order saved"))) },
      remove: () => ElMessageBox.confirm("This cannot be undone.", "Remove the order?").catch(() => {}),
      later: () => new Promise((resolve) => setTimeout(resolve, 300, true)),
    },
  }).use(ElementPlus).mount("#app");
</script>`;

export const TOM_SELECT = `<link rel=stylesheet href=/node_modules/tom-select/dist/css/tom-select.css>
<script src=/node_modules/tom-select/dist/js/tom-select.complete.min.js></script>
<label for=one>Packing</label><select id=one><option>Gift<option>Fragile<option>Cold</select>
<label for=many>Tags</label><select id=many multiple><option selected>Gift<option>Fragile<option>Cold</select>
<input id=after><script>for (const id of ["#one", "#many"]) new TomSelect(id)</script>`;

export const BOOTSTRAP = `<link rel=stylesheet href=/node_modules/bootstrap/dist/css/bootstrap.css>
<script src=/node_modules/bootstrap/dist/js/bootstrap.bundle.js></script>
<button id=go data-bs-toggle=modal data-bs-target=#ask>Go</button>
<div id=ask class="modal fade" tabindex=-1><div class=modal-dialog><div class=modal-content>Are you sure?</div></div></div>`;

export const ANT_DESIGN = `
  import { createRoot } from "react-dom/client";
  import { Button, Cascader, Checkbox, DatePicker, Form, Input, message, Modal, Radio, Select, Switch } from "antd";
  window.values = {};
  const item = (name, control, more) => <Form.Item name={name} label={name} {...more}>{control}</Form.Item>;
  createRoot(document.querySelector("div")).render(
    <Form style={{ width: 600 }} initialValues={{ tags: ["C"], shipping: "Post", extras: ["Card"] }}
      onValuesChange={(_, all) => values = { ...all, day: all.day?.format("YYYY-MM-DD"),
        period: all.period?.map((day) => day.format("YYYY-MM-DD")) }}
      onFinish={() => message.success("Order saved")}>
      {item("customer", <Input />, { rules: [{ required: true, message: "Name the customer" }] })}
      {item("urgent", <Switch />)}
      {item("tags", <Select mode="multiple" options={${TAGS}} />)}
      {item("day", <DatePicker />)}
      {item("period", <DatePicker.RangePicker />, { className: "period" })}
      {item("region", <Cascader options={${REGIONS}} />)}
      {item("stops", <Cascader multiple options={${REGIONS}} />)}
      {item("shipping", <Radio.Group options={["Post", "Air"]} />)}
      {item("extras", <Checkbox.Group options={["Card", "Bow"]} />)}
      <Button htmlType="submit">Save</Button>
      <Button onClick={() => Modal.confirm({ title: "Remove the order?", content: "This cannot be undone." })}>Remove</Button>
    </Form>);`;

export const ANT_DRAWER = `
  import { useState } from "react";
  import { createRoot } from "react-dom/client";
  import { Drawer } from "antd";
  function Page() {
    const [isOpen, setOpen] = useState(false);
    return <main><button id="go" onClick={() => setOpen(true)}>Go</button>
      <Drawer forceRender open={isOpen} title="Cart">Empty</Drawer></main>;
  }
  createRoot(document.querySelector("div")).render(<Page />);`;

export const ANT_PICKERS = `
  import { createRoot } from "react-dom/client";
  import { DatePicker, TimePicker, TreeSelect } from "antd";
  window.values = {};
  const tree = (id) => ({ id, treeData: ${FOODS}, style: { width: 300 }, onChange: (value) => values[id] = value });
  const picker = (id) => ({ id, onChange: (_, text) => values[id] = text || null });
  createRoot(document.querySelector("div")).render(<main>
    <p><TreeSelect {...tree("one")} /></p>
    <p><TreeSelect {...tree("many")} treeCheckable defaultValue={["lime"]} /></p>
    <p><DatePicker {...picker("day")} disabledDate={(day) => day.day() === 0} /></p>
    <p><DatePicker {...picker("year")} picker="year" /></p>
    <p><TimePicker {...picker("time")} format="h:mm A" /></p>
    <p><DatePicker.RangePicker {...picker("period")} /></p>
  </main>);`;

const TYPES = { ".js": "text/javascript", ".css": "text/css" };

function reply(body, name) {
  return new Response(body, { headers: { "content-type": TYPES[extname(name)] ?? "" } });
}

/** Pages for `site` that also serve the packages in this folder. */
export function withPackages(folder) {
  return new Proxy({}, {
    get: (own, path) =>
      path.startsWith("/node_modules/") && fs.existsSync(join(folder, path))
        ? reply(fs.readFileSync(join(folder, path)), path)
        : own[path],
  });
}

/** Bundles JSX with the packages in this folder, adds it to the pages, and gives the HTML that runs it. */
export function bundledPage(pages, folder, contents) {
  const stdin = { contents, resolveDir: folder, loader: "jsx" };
  const [{ text }] =
    buildSync({ stdin, bundle: true, minify: true, jsx: "automatic", write: false }).outputFiles;
  pages["/app.js"] = () => reply(text, "app.js");
  return "<div></div><script src=/app.js></script>";
}
