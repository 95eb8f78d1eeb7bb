import assert from "node:assert/strict";
import { startDisplay } from "../../support/machine.js";
import { test } from "../../support/sandbox.js";
import { assertNoBrowserLeft, connect, FAST, NEEDS_BROWSER, NEEDS_DISPLAY, refOf, site } from "./support.js";

/** A checkout whose order fails on the server, with its card field in a frame of another site. */
function brokenShop(box) {
  const received = {};
  const bank = site(box, {
    "/card": `<label>Card <input oninput="parent.postMessage(this.value, '*')"></label>`,
  }).replace("127.0.0.1", "localhost");
  const origin = site(box, {
    "/": `<title>Checkout</title><h1>Checkout</h1>
      <form id=order>
        <label>Name <input name=name></label>
        <label>Country <select name=country><option value=us>USA<option value=cn>中国</select></label>
        <label><input type=checkbox name=terms> Terms</label>
        <label>Receipt <input type=file name=receipt></label>
        <input type=hidden name=card><iframe src="${bank}/card"></iframe>
        <button>Order</button>
      </form>
      <script>
        onmessage = (event) => order.card.value = event.data;
        order.onsubmit = async (event) => {
          event.preventDefault();
          if (!confirm("Place the order?")) return;
          const reply = await fetch("/api/order", { method: "POST", body: new FormData(order) });
          console.error("order failed with", reply.status);
          await reply.text();
          document.body.append("Try again");
        };
      </script>`,
    "/api/order": async (request) => {
      const form = await request.formData();
      Object.assign(received, Object.fromEntries(form), { receipt: await form.get("receipt").text() });
      return Response.json({ error: "stock table is locked" }, { status: 500 });
    },
  });
  return { origin, received };
}

async function debugTheShop(box, start) {
  const { origin, received } = brokenShop(box);
  box.write({ "收据 1.txt": "paid" });
  const mcp = await connect(box);
  let calls = 0;
  const call = (tool, args) => (calls++, mcp.text(`browser_${tool}`, args));

  const started = await call("session_start", { url: origin, ...start });
  await call("wait", { selector: "input", frame_url_contains: "/card" });
  const page = await call("snapshot");
  const sent = await call("fill_form", {
    fields: [
      { selector: refOf(page, 'textbox "Card"'), value: "4242" },
      { selector: refOf(page, 'textbox "Name"'), value: "李雷 Li" },
      { selector: refOf(page, 'combobox "Country"'), value: "中国" },
      { selector: refOf(page, 'checkbox "Terms"'), value: true },
      { selector: refOf(page, 'button "Receipt"'), files: ["收据 1.txt"] },
    ],
    submit: refOf(page, 'button "Order"'),
  });
  assert.match(sent, /^Filled 5 fields and submitted\.\n( .*\n){5}Dialog open: confirm "Place the order\?"/);
  // A busy machine may deliver the consequences after the first reply, and then the next one has them.
  const caused = await call("dialog", { action: "accept" }) + await call("wait", { text: "Try again" });
  assert.match(caused, /Failed request: #\d+ POST \S+\/api\/order 500/);
  assert.match(caused, /Console error: order failed with 500/);
  const request = await call("network", { request_id: caused.match(/#(\d+) POST/)[1] });
  assert.match(request, /stock table is locked/);
  assert.match(await call("console", { level: "error" }), /error: order failed with 500/);
  assert.deepEqual(received, { name: "李雷 Li", country: "cn", terms: "on", receipt: "paid", card: "4242" });
  await call("session_stop");
  assert.ok(calls <= 10);
  await assertNoBrowserLeft(box);
  return started;
}

test("a broken checkout is debugged within ten calls, headless and unpaced", async (box) => {
  assert.match(await debugTheShop(box, FAST), /headless/);
}, NEEDS_BROWSER);

test("and with the defaults: visible and paced", async (box) => {
  await startDisplay(box);
  const started = await debugTheShop(box, {});
  assert.match(started, /\(chromium, visible\): "Checkout"/);
  assert.doesNotMatch(started, /Warning/);
}, NEEDS_DISPLAY);

test("separate CLI calls share a session, each under its own path policy", async (box) => {
  const { origin } = brokenShop(box);
  await connect(box);
  box.defer(() => box.cli(["host", "stop"]));
  box.write({ "secret.html": "<title>Plans</title>Launch on Monday" });
  const cli = async (code, ...words) => {
    const { stdout, stderr, ...done } = await box.cli(words);
    assert.equal(done.code, code, stdout + stderr);
    return stdout + stderr;
  };
  await cli(0, "browser-session-start", origin, "--headless", "--fast");
  const name = refOf(await cli(0, "browser-snapshot"), 'textbox "Name"');
  await cli(0, "browser-type", name, "韩梅梅");
  assert.equal(await cli(0, "browser-eval", "order.name.value"), "韩梅梅\n");
  assert.match(await cli(0, "browser-capture", "shots/page.png"), /^Saved shots\/page\.png \(1440x900/);
  assert.equal(box.read("shots/page.png", "latin1").slice(1, 4), "PNG");
  assert.match(await cli(1, "browser-click", "e9999"), /No element has the ref/);

  await cli(3, "browser-navigate", "secret.html", "--deny", "secret.html");
  await cli(0, "browser-navigate", "secret.html");
  assert.doesNotMatch(await cli(3, "browser-snapshot", "--deny", "secret.html"), /Monday/);
  assert.match(await cli(0, "browser-snapshot"), /Launch on Monday/);
  await cli(0, "browser-session-stop");
  await assertNoBrowserLeft(box);
}, NEEDS_BROWSER);
