import assert from "node:assert/strict";
import { sourceLineOf } from "../../../tools/browser/_lib/styles/source_line.ts";
import { test } from "../../support/sandbox.js";
import { browse, NEEDS_BROWSER } from "./support.js";

function script(text) {
  return () => new Response(text, { headers: { "content-type": "text/javascript" } });
}

test("what a page shows, and which element is meant", async (box, t) => {
  const map = { version: 3, sources: ["../../@vue/runtime-core/index.js"], names: [], mappings: "AAAA" };
  const { mcp, show, evaluate } = await browse(box, {
    "/flash": "<p role=alert>Wrong password</p><p role=status>3 results</p>",
    "/inner": `<button onclick="this.nextSibling.append('Card declined')">Pay</button><p role=alert></p>`,
    "/node_modules/.vite/deps/chunk-AB12CD34.js": script(
      `call = (work) => work()\n//# sourceMappingURL=data:application/json;base64,${
        btoa(JSON.stringify(map))
      }`,
    ),
  });
  const click = (selector) => mcp.text("browser_click", { selector });

  await t.step("new text in a live region is given once, and so is a toast with no role", async () => {
    await show(
      `<div aria-live=polite id=log><p>Old</p></div><div class=toasts style="position:fixed;top:9em"></div>
      <p role=status id=unseen style="width:1px;height:1px;overflow:hidden"></p>
      <button id=a onclick="log.innerHTML += '<p>Saved'; unseen.append('For screen readers')">A</button>
      <button id=b onclick="document.querySelector('.toasts').append('库存不足')">B</button><button id=c>C</button>`,
    );
    assert.equal(await click("#a"), "Clicked #a.\nAlert: Saved");
    assert.equal(await click("#c"), "Clicked #c.");
    assert.equal(await click("#a"), "Clicked #a.\nAlert: Saved");
    assert.equal(await click("#b"), "Clicked #b.\nAlert: 库存不足");
  });

  await t.step("so is a toast that came and went between two calls", async () => {
    await evaluate(`void setTimeout(() => {
      log.innerText = "Timed out";
      setTimeout(() => (log.remove(), window.isOver = true), 600);
    }, 50)`).then(async (first) =>
      assert.match(
        `${first}\n${await mcp.text("browser_wait", { expression: "window.isOver" })}`,
        /\nAlert: Timed out$/m,
      )
    );
  });

  await t.step("and an alert on the next page or in a frame, and a modal", async () => {
    await show(`<iframe name=pay src=/inner></iframe><a href=/flash>Log in</a>
      <button onclick="ask.showModal()">Ask</button><dialog id=ask>Are you sure?</dialog>`);
    assert.match(
      await mcp.text("browser_click", { selector: "button", frame_name: "pay" }),
      /\nAlert: Card declined$/,
    );
    assert.equal(await click("button"), "Clicked button.\nModal open: Are you sure?");
    assert.equal(await mcp.text("browser_press_key", { key: "Escape" }), "Pressed Escape.");
    assert.match(await click("a"), /\/flash\nAlert: Wrong password$/);
  });

  await t.step("a modal that takes some frames to come into view is named at once", async () => {
    const drawer = "position:fixed;top:0;left:100%;width:300px;transition:translate .2s";
    const later = `<script>later = (work, frames = 8) =>
      frames ? requestAnimationFrame(() => later(work, frames - 1)) : work()</script>`;
    const pages = [
      `<p role=dialog id=it hidden style="${drawer}">Cart</p>
      <button onclick="it.hidden = false; later(() => it.style.translate = '-100%')">Go</button>`,
      `<div id=it style="${drawer};transition-delay:.1s"><p role=dialog>Cart</p></div>
      <button onclick="it.style.translate = '-100%'">Go</button>`,
      `<p role=dialog id=it hidden>Cart</p><div id=shade hidden style="position:fixed;inset:0"></div>
      <button onclick="shade.hidden = false; later(() => it.hidden = false)">Go</button>`,
    ];
    for (const page of pages) {
      await show(page + later);
      assert.equal(await click("button"), "Clicked button.\nModal open: Cart", page);
    }
  });

  await t.step("one out of view is not, and one that has just closed is named again", async () => {
    await show(`<p role=dialog id=far hidden style="position:fixed;left:100%">Later</p>
      <button id=a onclick="far.hidden = false">A</button>
      <button id=b onpointerdown="it.hidden = true" onclick="it.hidden = false">B</button>
      <p role=dialog id=it hidden>Cart</p>`);
    assert.equal(await click("#a"), "Clicked #a.");
    for (let round = 0; round < 2; round++) assert.equal(await click("#b"), "Clicked #b.\nModal open: Cart");
  });

  await t.step("text= takes the exact match, and a control before a heading", async () => {
    await show(`<body onclick="hit = event.target.id"><h1>Delete</h1>
      <button id=all>Delete all projects</button><button id=one>Delete</button>`);
    assert.equal(await click("text=Delete"), "Clicked text=Delete.");
    assert.equal(await evaluate("hit"), "one");
  });

  await t.step("a drawn switch is set once, and radios by their labels", async () => {
    await show(
      `<div onclick="on.ariaChecked = on.ariaChecked !== 'true'; return false" style="cursor:pointer">
      <input id=on type=checkbox role=switch aria-checked=false style="width:0;height:0;opacity:0"><span>◐</span></div>
      <label><input type=radio name=size value=s checked>Small</label><label><input type=radio name=size>Large</label>
      <div style="cursor:pointer"><b role=img aria-label=Star>*</b> "Top"</div>`,
    );
    const fields = [{ selector: "#on", value: true }, { selector: "[name=size]", value: "Large" }];
    for (let round = 0; round < 2; round++) {
      const filled = await mcp.text("browser_fill_form", { fields });
      assert.equal(filled, 'Filled 2 fields.\n  #on = checked\n  [name=size] = "Large"');
    }
    assert.doesNotMatch(await mcp.text("browser_snapshot"), /\\"/);
  });

  await t.step("a control that cannot work fails without the timeout", async () => {
    await show("<input readonly><button disabled>Go</button>");
    const fields = [{ selector: "input", value: "a" }];
    assert.match(await mcp.error("browser_fill_form", { fields }), /input is read-only\.\n/);
    assert.match(await mcp.error("browser_click", { selector: "button" }), /is disabled \(waited (?!30000)/);
  });

  await t.step("a chunk that Vite shares is named by its map", async () => {
    await show(`<script src=/node_modules/.vite/deps/chunk-AB12CD34.js></script>
      <button onclick="call(() => missing())">Go</button>`);
    await click("button");
    assert.match(await mcp.text("browser_console", { filter: "missing" }), /1 frame in @vue\/runtime-core/);
  });
}, NEEDS_BROWSER);

Deno.test("a declaration is found in a component's style block, or not at all", () => {
  const source =
    "<style>a { color: red }</style>\r\n<style lang=scss>\r\n$c: red;\r\nb {\r\n  color: $c;\r\n}</style>";
  const declaration = { name: "color", startLine: 0, startColumn: 4 };
  assert.equal(sourceLineOf(declaration, "b { color: red; }", source, 1), 5);
  assert.equal(sourceLineOf(declaration, "b { color: red; } i { color: red; }", source, 1), undefined);
});
