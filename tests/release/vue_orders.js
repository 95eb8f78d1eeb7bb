// An order desk in Vite, Vue and Element Plus. Its API refuses urgent orders by air, and says why.
export const PASSWORD = "correct horse 9";
export const TOKEN = "tok-5f2c91d7e0";
export const REFUSAL = '{"error":"No air freight to 杭州 this week"}';

export const FILES = {
  "package.json": '{ "type": "module" }',
  "index.html": `<!doctype html><meta charset="utf-8"><title>Orders</title><link rel="icon" href="data:,">
<div id="app"></div><script type="module" src="/src/main.js"></script>`,
  "vite.config.js": `import vue from "@vitejs/plugin-vue";
import { json } from "node:stream/consumers";

async function answer(request) {
  const body = await json(request);
  if (request.url === "/login") {
    return body.password === "${PASSWORD}" ? [200, '{"access_token":"${TOKEN}"}'] : [401, "{}"];
  }
  if (request.headers["x-auth-token"] !== "${TOKEN}") return [401, "{}"];
  return body.urgent && body.shipping === "air" ? [422, '${REFUSAL}'] : [201, JSON.stringify(body)];
}

const api = (server) => void server.middlewares.use("/api", async (request, response) => {
  const [status, body] = await answer(request);
  response.writeHead(status, { "content-type": "application/json" }).end(body);
});

export default { plugins: [vue(), { name: "api", configureServer: api }] };
`,
  "src/main.js": `import { createApp } from "vue";
import ElementPlus from "element-plus";
import "element-plus/dist/index.css";
import App from "./App.vue";

createApp(App).use(ElementPlus).mount("#app");
`,
  "src/api.js": `export async function post(path, body) {
  const headers = { "X-Auth-Token": localStorage.token ?? "" };
  const response = await fetch("/api" + path, { method: "POST", headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error("Request failed");
  return response.json();
}
`,
  "src/App.vue": `<script setup>
import { reactive, ref } from "vue";
import { post } from "./api.js";
import OrderForm from "./OrderForm.vue";

const token = ref(localStorage.token);
const account = reactive({ user: "", password: "" });
const logIn = async () => token.value = localStorage.token = (await post("/login", account)).access_token;
</script>

<template>
  <OrderForm v-if="token" />
  <el-form v-else>
    <h1>Log in</h1>
    <el-form-item label="User"><el-input v-model="account.user" /></el-form-item>
    <el-form-item label="Password"><el-input v-model="account.password" type="password" /></el-form-item>
    <el-button @click="logIn">Log in</el-button>
  </el-form>
</template>
`,
  "src/OrderForm.vue": `<script setup>
import { reactive, ref } from "vue";
import { ElMessage } from "element-plus";
import { post } from "./api.js";

const order = reactive({ urgent: false, shipping: "post", tags: [] });
const regions = [{ value: "zj", label: "浙江", children: [{ value: "hz", label: "杭州" }] }];
const showsHelp = ref(false);

function place() {
  post("/orders", order).then(() => ElMessage.success("Order placed"), () => ElMessage.error("Something went wrong"));
}

function estimate() {
  return order.price.total;
}
</script>

<template>
  <el-form label-width="100px">
    <h1 class="title">New order</h1>
    <el-form-item label="Urgent"><el-switch v-model="order.urgent" /></el-form-item>
    <el-form-item label="Tags">
      <el-select v-model="order.tags" multiple><el-option value="Gift" /><el-option value="Cold" /></el-select>
    </el-form-item>
    <el-form-item label="Day"><el-date-picker v-model="order.day" value-format="YYYY-MM-DD" /></el-form-item>
    <el-form-item label="Region"><el-cascader v-model="order.region" :options="regions" filterable /></el-form-item>
    <el-form-item label="Shipping">
      <el-radio-group v-model="order.shipping">
        <el-radio value="post">Post</el-radio><el-radio value="air">Air</el-radio>
      </el-radio-group>
    </el-form-item>
    <el-button @click="place">Place order</el-button>
    <el-button @click="estimate">Estimate</el-button>
    <el-button @click="showsHelp = true">Help</el-button>
  </el-form>
  <el-drawer v-model="showsHelp" title="About orders">They ship daily.</el-drawer>
</template>

<style>
h1 { color: gray; }
</style>

<style scoped>
/* color: teal; */
.title {
  color: teal;
}
</style>
`,
};
