import assert from "node:assert/strict";
import { join } from "node:path";
import { eventually, test } from "../support/sandbox.js";
import { VUE_PACKAGES } from "../tools/browser/library_forms.js";
import { connect, FAST, NEEDS_BROWSER } from "../tools/browser/support.js";
import { serveShop, writeApp } from "../tools/browser/vite_shop.js";
import { FILES, PASSWORD, REFUSAL, TOKEN } from "./vue_orders.js";

function lineOf(file, text) {
  return FILES[file].split("\n").findLastIndex((line) => line.includes(text)) + 1;
}

test("a Vite, Vue and Element Plus app is debugged", async (box, t) => {
  writeApp(join(box.dir, "app"), FILES, VUE_PACKAGES);
  const { url, stop } = await serveShop(join(box.dir, "app"));
  box.defer(stop);
  const mcp = await connect(box);
  const replies = [];
  const call = async (tool, args) => (replies.push(await mcp.text(`browser_${tool}`, args)), replies.at(-1));
  const fill = (table, submit) =>
    call("fill_form", {
      fields: Object.entries(table).map(([label, value]) => ({
        selector: `text=${label}`,
        [Array.isArray(value) ? "values" : "value"]: value,
      })),
      submit,
    });
  const refused = (mark) =>
    new RegExp(
      `\nFailed request: #\\d+ POST \\S+/api/orders 422${mark}\n  ${
        RegExp.escape(REFUSAL)
      }\nAlert: Something went wrong$`,
    );

  await t.step("the login is made and saved, and no reply shows its secrets", async () => {
    await call("session_start", { url, ...FAST, timeout_ms: 120_000 });
    await call("wait", { text: "Password" });
    await fill({ User: "li", Password: PASSWORD }, "text=Log in");
    await call("wait", { text: "New order" });
    const listing = await call("network");
    assert.match(listing, /\nAlso loaded: \d+ scripts/);
    assert.doesNotMatch(listing, /\.vue|node_modules/);
    const login = await call("network", { request_id: listing.match(/#(\d+) POST/)[1] });
    assert.match(login, /\{"user":"li","password":"\*\*\*"\}[^]*\{"access_token":"\*\*\*"\}/);
    await call("session_stop", { save_login: "desk" });
    await call("session_start", { url, login: "desk", ...FAST });
    await call("wait", { text: "New order" });
  });

  await t.step("the form is filled in one call, and the click's reply has the API's error", async () => {
    for (let round = 0; round < 2; round++) {
      assert.equal(
        await fill({
          Urgent: true,
          Tags: ["Gift", "Cold"],
          Day: "2027-01-05",
          Region: "浙江/杭州",
          Shipping: "Air",
        }),
        `Filled 5 fields.
  text=Urgent = checked
  text=Tags = "Gift", "Cold"
  text=Day = "2027-01-05"
  text=Region = "浙江 / 杭州"
  text=Shipping = "Air"`,
      );
    }
    const clicked = await call("click", { selector: "text=Place order" });
    assert.match(clicked, refused(""));
    const sent = await call("network", { request_id: clicked.match(/#(\d+)/)[1] });
    assert.deepEqual(JSON.parse(sent.match(/Request body:\n(.*)/)[1]), {
      urgent: true,
      shipping: "air",
      tags: ["Gift", "Cold"],
      day: "2027-01-05",
      region: ["zj", "hz"],
    });
    assert.match(sent, /> x-auth-token: \*\*\*\n/);
  });

  await t.step("a mock reproduces it with an order that the API takes", async () => {
    assert.match(await fill({ Shipping: "Post" }, "text=Place order"), /\nAlert: Order placed$/);
    await call("route", { url: "/api/orders", status: 422, body: REFUSAL });
    assert.match(await call("click", { selector: "text=Place order" }), refused(" \\[mocked\\]"));
    await call("route", { remove: true });
    assert.match(
      await call("click", { selector: "text=Place order" }),
      /^Clicked [^\n]*\nAlert: Order placed$/,
    );
  });

  await t.step("an error and a style are traced into the .vue file", async () => {
    const file = "src/OrderForm.vue";
    assert.ok(
      (await call("click", { selector: "text=Estimate" })).includes(`${file}:${lineOf(file, "price.total")}`),
    );
    const stack = await call("console", { level: "error", filter: "total" });
    assert.match(stack, /frames in .*vue/);
    assert.doesNotMatch(stack, /chunk/);
    const styles = await call("styles", { selector: "h1", properties: ["color"] });
    assert.match(styles, new RegExp(`won: color: teal .*${file}:${lineOf(file, "color: teal")}\\)`));
    assert.match(styles, new RegExp(`lost: color: gray .*${file}:${lineOf(file, "color: gray")}\\)`));
  });

  await t.step("Vite's overlay comes first, even above a modal", async () => {
    assert.match(
      await call("click", { selector: "text=Help" }),
      /\nModal open: About orders They ship daily\.$/,
    );
    box.write({ "app/src/OrderForm.vue": FILES["src/OrderForm.vue"].replace("price.total", "price..total") });
    const place = `OrderForm.vue:${lineOf("src/OrderForm.vue", "price.total")}:`;
    const page = await eventually(async () => {
      const outline = await call("snapshot");
      return outline.includes("Dev server error") && outline;
    }, "the overlay");
    assert.match(
      page,
      new RegExp(`^Page .*\nDev server error:\n \\S+${place}\\d+\n[^]*\ndialog "About orders"`),
    );
    assert.doesNotMatch(page, /node_modules/);
    const missed = await mcp.error("browser_click", { selector: "[aria-label='Close this dialog']" });
    assert.match(
      missed,
      new RegExp(`is covered by <vite-error-overlay>[^]*\nDev server error: \\S+${place}`),
    );
  });

  for (const secret of [PASSWORD, TOKEN]) assert.ok(!replies.join().includes(secret), secret);
}, NEEDS_BROWSER);
